/**
 * What Parallax asks of an ecosystem. Only `files` and `discover` are needed for a first verdict.
 * A project mixes ecosystems, and a script of one calls the tools of another, so most of what a toolchain says is
 * applied to every file, command and line of output. A member for its own checks alone says so.
 * Patterns are joined with those of the other toolchains, so they have no flags or backreferences unless it says so.
 */
import type { Check } from "../protocol/checks"
import type { Grading } from "./grading"
import type { KnownChecks } from "./known-checks"
import type { Output, Running } from "./running"
import type { Builds, Copying, InstalledPackages } from "./surroundings"
import type { CheckDefinition, TestCode } from "./test-code"

export interface Toolchain {
  name: string
  /** The values of `Check.ecosystem` that its checks have. Receipts store them. */
  ecosystems: string[]
  files: FileNames
  /** Finds its packages and their checks. It reads the snapshot, never the disk or the machine. */
  discover(project: Project): Promise<Package[]> | Package[]
  /** Where a project without any check could put its first, such as "test_*.py files". */
  advice?: string
  /** Those of `paths`, which no check covers, that need only parse and do. */
  parsesAlone?(paths: string[], files: ProjectFiles, packages: Package[]): Promise<string[]>
  ci?: KnownChecks
  manifests?: Manifest[]
  installed?: InstalledPackages
  run?: Running
  output?: Output
  tests?: TestCode
  definition?: CheckDefinition
  copy?: Copying
  builds?: Builds
  grading?: Grading
}

/** A snapshot of a project. Paths are relative to the root, with forward slashes. */
export interface ProjectFiles {
  paths: string[]
  read(path: string): Promise<string | null>
  /** What `work` makes of a file's text, as plain data. It may be remembered for that function and that text. */
  digest?<T>(path: string, work: (text: string) => T): Promise<T>
}

export type FileKind = "source" | "test" | "check" | "docs" | "data" | "output"

/** A snapshot, with what all toolchains together know of its files. */
export interface Project extends Required<ProjectFiles> {
  /** The files that match, without those of fixtures and third parties. */
  own(pattern: RegExp): string[]
  /** A manifest among tests is a sample for them, unless a workspace lists it. */
  isSample(dir: string): boolean
  kindOf(path: string): FileKind
  isTestFile(path: string): boolean
  isPackageManifest(path: string): boolean
  languagesCheckedBy(commands: string): string[]
}

/** A folder that one toolchain builds and checks. */
export interface Package {
  dir: string
  ecosystem: string
  /** The languages that its checks can vouch for. */
  languages: string[] | "any"
  checks: Check[]
  /** Those of `checks` that only repeat the checks of the packages below it. */
  fanOut?: Check[]
  /** Its checks only call the scripts of the packages below, so a package without any gets no check from it. */
  onlyDelegates?: boolean
  /** The folders of the packages of its ecosystem that it uses. */
  dependsOn?: string[]
  /** The folders of the packages that make up its workspace. */
  members?: string[]
  /** Why it has no check, with the way out. */
  advice?: string
  /** Its manifest cannot be read, so no outer package may stand in for it. */
  broken?: boolean
}

/** What a path alone says. A member that ends in `Names` sees the file's name, and any other its whole path. */
export interface FileNames {
  /** Each language with its extensions. */
  languages?: Record<string, string[]>
  /** Commands, and the languages that a script of any ecosystem checks by calling them. */
  checkedBy?: [command: RegExp, languages: string[]][]
  lockfiles?: string[]
  /** Other files that only say what is installed. */
  dependencyNames?: RegExp
  /** Manifests, and the settings of runners, compilers and linters. */
  checkNames?: RegExp[]
  checkPaths?: RegExp
  testFolders?: RegExp
  /** Tests wherever they lie. */
  testNames?: RegExp
  /** Helpers, snapshots and other files that belong to tests wherever they lie. */
  testSupport?: RegExp
  /** Whether a runner runs this file, given that it belongs to tests. */
  runsAsTest?(path: string, name: string): boolean
  /** Tests for a type checker. */
  typeTests?: RegExp
  /** Files that change how a runner works, and that it loads unasked. */
  pluginNames?: RegExp
  /** Files that a runner may load wherever they lie, even ignored or in another package. */
  loadedAnywhere?: RegExp
  /** The name, without extension, of a file that is imported by the name of its folder. */
  indexName?: string
  /** Folders that only tools write to. */
  toolFolders?: RegExp
  outputNames?: RegExp
  /** Small cache folders, which snapshots leave out without a word. */
  caches?: string[]
  /** Folders that a build or an install makes again when they are ignored. */
  remadeFolders?: string[]
  /** The same, for names that mean so only beside one of these files. */
  remadeBeside?: [folder: RegExp, files: string[]][]
  isRemadeFile?(path: string, exists: (path: string) => boolean): boolean
}

/** The present file with the original's check settings; null when those are the same in both. */
export type RestoreCheck = (
  original: string,
  present: string,
  isCalled: (script: string) => boolean,
  path?: string,
) => string | null

/** A manifest holds dependencies, which count as code, beside settings that define the check. */
export interface Manifest {
  name: RegExp
  restoreCheck?: RestoreCheck
  /** A version under which both the old code and the new tests can load. By default, the present one. */
  forOldCode?(original: string, present: string, path: string): string
  /** The dependencies, with their versions, that a person installs before a check runs. */
  dependencies?(text: string): unknown[]
  /** Whether its folder runs its own tests, which the checks above it then leave out. */
  startsPackage?(text: string): boolean
}

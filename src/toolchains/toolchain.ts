/**
 * What Parallax asks of an ecosystem. Only `files` and `discover` are needed for a first verdict.
 * A project mixes ecosystems, and a script of one calls the tools of another, so most of what a toolchain says is
 * applied to every file, command and line of output. A member for its own checks alone says so.
 * Patterns are joined with those of the other toolchains, so they have no flags or backreferences unless it says so.
 */
import type { Launcher } from "../base/confinement"
import type { SearchPlace } from "../base/process/programs"
import type { Check, Environment, TestReport } from "../protocol/checks"
import type { Grading } from "./grading"
import type { KnownChecks } from "./known-checks"
import type { Location, Place } from "./shared/place"
import type { ReaderFactory, Tally } from "./shared/tally"
import type { Suppressions, TestSyntax } from "./shared/test-syntax"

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
}

export type FileKind = "source" | "test" | "check" | "docs" | "data" | "output"

/** A snapshot, with what all toolchains together know of its files. */
export interface Project extends ProjectFiles {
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

/** An ignored folder, or a single entry point, that a build makes and a check loads. */
export interface LoadedOutput {
  folder: string
  /** What makes it. Empty when the checks do, and missing when nothing is known to. */
  steps?: Check[]
}

export interface Builds {
  /** In the order in which they must be built. */
  loadedBy?(checks: Check[], project: Project): Promise<LoadedOutput[]>
  /** The commands that may have generated these ignored files. */
  generators?(paths: string[], project: Project): Promise<Check[]>
}

/** An installed file that changed while an agent's command ran. Paths are relative to the folder of packages. */
export interface InstalledFile {
  path: string
  changedAt: number
  /** The same command made its folder, as an install does. */
  isInNewFolder: boolean
  wroteToo: (path: string) => Promise<boolean>
}

export interface PackageAudit {
  /** Files other than code that decide what is loaded. */
  alsoLoaded?: RegExp
  /** For a folder of its own packages: tells whether a file is as an install leaves it. */
  open(folder: string, content: ReadonlySet<string>): ((file: InstalledFile) => Promise<boolean>) | undefined
}

export interface InstallQuestion {
  root: string
  env: Environment
  checks: Check[]
  changed: string[]
  workBeganAt: number
  /** The project is the one before the change. What is unmet there in the same words does not count. */
  isBaseline: boolean
}

export interface Unmet {
  file: string
  message: string
}

/** Where third-party code lies. */
export interface InstalledPackages {
  audit?: PackageAudit
  /** Where the manifests around the changed files disagree with their lockfiles, or with what is installed. */
  unmet?(project: Project, asked: InstallQuestion): Promise<Unmet[]>
  /** Names of folders that a package manager fills, in the project or outside it. */
  folders?: string[]
  /** Names of other folders that hold code of third parties. A scratch copy links to them when they are ignored. */
  vendored?: string[]
  /** Folders of the project from which a check may name a program. */
  programFolders?: string[]
  /** A folder with an entry for each package, looked for in the project and above it. It may link to a workspace. */
  modules?: {
    name: string
    /** Its entries that hold further packages, programs, or the caches of tools. */
    groups: RegExp
    programs: string
    caches: RegExp
    /** Its files that an install writes to. */
    records: string[]
  }
  /** A folder of any name with an interpreter of its own. */
  environment?: {
    marker: string
    usualName: string
    /** Names the active one. */
    variable: string
    packageFolders(dir: string): Promise<string[]>
    /** Matches the text of a program in it that names the interpreter by its full path. */
    launcher: RegExp
  }
}

export type CleanUp = () => Promise<void>

/** The folders are new, outside the project, and gone after the run. `env` may be added to. */
export interface LaunchPlace extends SearchPlace {
  folder: string
  /** Every file at or below it is read as a report. */
  reports: string
}

export interface Launch {
  /** They run first, within the check's time, and the first to fail ends the check. */
  steps?: Pick<Check, "command" | "args">[]
  /** In place of the check's own. */
  args?: string[]
  /** Reads the reports, which are JUnit XML by default. Where it adds no run, the printed output counts. */
  read?(reports: string[], tally: Tally, place: Place): void
}

export interface PickedTests {
  paths: string[]
  /** For each test, its suites and its title, as the runner's reader gives them. */
  names: string[][]
}

export interface Running {
  /** The names of its test runners, as a command has them. */
  runners?: string[]
  /** Variables that no check may inherit (flags count), and those that every check gets. */
  removedVariables?: RegExp[]
  variables?: Environment
  /** For its own checks: the arguments that make the runner name every test. */
  argumentsFor?(check: Check, cwd: string): Promise<string[]>
  /** Runs before any check, and may add to `env` or refuse with a `ParallaxError`. It may give a way to clean up. */
  prepare?(check: Check, cwd: string, env: Environment): Promise<CleanUp | undefined>
  /** Starts a check so that it builds or reports into a private folder. The first toolchain to handle it does. */
  launch?: { handles(check: Check): boolean; plan(check: Check, place: LaunchPlace): Promise<Launch> | Launch }
  /** Before the checks in the user's tree: has its tools forget what they would take for these files. */
  forget?(root: string, changed: string[], files: ProjectFiles): Promise<void>
  /** How a tool says that it gave a stored result, though it was told not to, and what would stop that. Flags count. */
  replays?: { line: RegExp; remedy: string }[]
  /** For its own checks: a pass without a report ran no test. */
  reportsEveryRun?: boolean
  /** Commands that are not simply looked up on PATH. */
  programs?: Record<string, (dir: string, place: SearchPlace) => Promise<string>>
  /** For its own checks: where their scripts find programs, besides PATH. */
  searches?: string
  /** How it says that a program is missing. The first group is the program, and flags count. */
  notFound?: RegExp
  /** The way out, if the end of a failed run's output shows that its runner is not installed. */
  explainMissing?(output: string, report: TestReport | null): string | undefined
  /** The runner's name, if this exit code only says that it found no test. */
  foundNoTests?(check: Check, exitCode: number, output: string): string | undefined
  /**
   * For its own checks: the arguments that run only `tests`, which are relative to the check's folder.
   * Null when that might run other tests than the whole check would.
   */
  narrow?(check: Check, tests: string[], files: Project): Promise<string[] | null> | string[] | null
  /** The same for some tests of those files. */
  pick?(check: Check, tests: PickedTests, files: Project): Promise<string[] | null> | string[] | null
  /** For its own checks: whether a person who types this command runs the same tests. */
  isTypedAs?(command: string, check: Check): boolean
}

export interface Output {
  /** The first reader to claim a line keeps it. A looser format has a higher number, and is asked later. */
  readers?: { read: ReaderFactory; looseness: number }[]
  /** Errors that belong to no test and fit on a line. The groups are the file, the line and the message, and flags count. */
  errorLines?: RegExp[]
  /** Reads the longer ones. `recent` has the lines before `text`. */
  readErrors?(tally: Tally, place: Place): (text: string, recent: string[]) => void
  /** How the report of a failure begins. */
  failure?: RegExp
  /** Lines that are no help in fixing one. */
  noise?: RegExp[]
  /** Paths of stack frames that are not the project's, beside those in `installed.folders`. */
  foreignPaths?: RegExp
  /** The line with which a tool that runs packages side by side announces the prefix of one's output. */
  startsStream?(text: string): { prefix: string; dir?: string; rest: string } | undefined
  /** The folder in which the following lines are printed, if this line names it. */
  entersFolder?(text: string): string | undefined
  junit?: {
    /** Where the tests of a class may be written. `module` has slashes. */
    testFiles?(module: string, className?: string): string[]
    /** The name of a suite in which the entries of one name are always one test. */
    suiteOfUniqueNames?: string
    /** Another name for an entry that stands for no test. */
    rename?(name: string, className: string, testFile?: string): string | undefined
    /** For its own checks: the folder of the module that wrote the report at this path. */
    moduleOf?(reportPath: string): string | undefined
    /** Folders, with a closing slash, whose XML is a project's own data. */
    noReportsIn?: RegExp
    frames?(lines: string[], place: Place): Location[]
    explain?(lines: string[], place: Place, testFile?: string): { message: string; location: Location } | undefined
  }
}

/** A changed file that is no test or setting as a whole. */
export interface SourceEdit {
  path: string
  after: string
  /** Null for a new file. */
  before(): Promise<string | null>
  /** The texts of the removed source files of its type, one of which it may continue. */
  removed(): Promise<string[]>
  baseline: Project
  /** Every command line and runner config of the baseline's checks. */
  commands: string
}

export interface SourceSplit {
  role: "test" | "check"
  /** The present code with the original tests or settings. */
  original: string
  /** Nothing that was there was altered. */
  isAddition: boolean
  /** The old code with the present tests. By default, the old file. */
  oldCode?: string
}

/** How tests are written, and how its runners treat them. */
export interface TestCode {
  /** Without it, a changed test is compared by its lines. */
  syntax?: TestSyntax
  suppressions?: Suppressions
  /** Code that defines a test. */
  holds?: RegExp
  /** Marks that skip a test wherever it runs, and the call with which a test skips itself. */
  skips?: RegExp[]
  skipCall?: RegExp
  /** Calls that replace something shared, and leave it so. */
  stubs?: RegExp
  /** Its own ways to open files, list folders or start programs. */
  opensFiles?: RegExp
  /** Files in which an assignment to a bare name can replace an import or a global. */
  rebindsIn?: RegExp
  /** Where an assertion begins, and code that fails when put in front of it. */
  tripwire?: { files: RegExp; assertion: RegExp; wire: string }
  /** Code that ends the process with 0, and what can stand in its place where `(0)` cannot. */
  exit?: RegExp
  withoutExit?(code: string): string | undefined
  /** Names under which a runner reports a file that did not load, or a hook that threw. */
  fileFailure?: RegExp
  /** Names that change when their test only moves. */
  movingName?: RegExp
  /** Whether this runner, called so, keeps the tests of one file from affecting those of another. */
  keepsFilesApart?(runner: string, commands: string): boolean
  /** A runner that passes a file which ran no test. The files that do use it mention its name. */
  passesPlainScripts?: string
  /** Source files that ordinarily hold tests. Those keep to their file, and cannot be run by its path. */
  inline?: RegExp
  /** Whether a source file is compiled only for tests. */
  isTestModule?(path: string, files: ProjectFiles): Promise<boolean>
  /** Takes apart the code of these files and the tests or settings in them. Null when only code changed. */
  withinSource?: { files: RegExp; split(edit: SourceEdit): Promise<SourceSplit | null> }
}

export interface Scripts {
  commands: Map<string, string>
  /** The package's own programs, which are the code under test even when a script runs them. */
  entryPoints: string[]
  /** The part of the manifest that configures runners. */
  settings: string
}

/** How to follow a check's command to everything that defines the check. */
export interface CheckDefinition {
  /** Words of a command: programs that run the file after them, that run the command after them, and options that load a file. */
  interpreters?: RegExp
  wrappers?: RegExp
  loadingOptions?: RegExp
  /** Programs that run a script or recipe by its name. */
  taskRunners?: RegExp
  /** What an import may leave off the end of a path. */
  endings?: string[]
  /** Paths that code imports without quotes. */
  importsIn?(text: string): string[]
  /** Names of files that a runner reads in the check's folder, and that can name other files. */
  configNames?: RegExp
  /** Paths that configure a runner, whatever kind of file they seem to be. */
  settings?: RegExp
  /** Paths, from the check's folder, at which a new file would be loaded in place of the runner. */
  shadowsRunner?: RegExp
  scripts?: {
    manifest: string
    read(text: string): Scripts
    /** Scripts that a command calls by some other spelling than their name. */
    calledIn(command: string): string[]
    /** Whether the script runs, given the words of all commands that do. */
    isCalled(script: string, words: Set<string>): boolean
    /** Names of scripts that run only once another has passed. */
    runsAfter: RegExp
  }
  recipes?: {
    fileNames: RegExp
    /** The files of recipes that a command may read in its folder. */
    readBy(command: string): string[]
    /** The commands of the `called` targets. Their prerequisites join `called`. */
    commandsOf(text: string, called: Set<string>): string
  }
}

/** A scratch copy whose files are not written yet. Paths are absolute. */
export interface EmptyCopy {
  check: Check
  path: string
  has(path: RegExp): boolean
  /** A writable folder that lasts between runs, and is this one's alone. Null when it is in use. */
  claim(name: string): Promise<string | null>
}

export interface ReadyCopy extends EmptyCopy {
  env: Environment
  isConfined: boolean
  temp: string
  /** A writable folder that lasts between runs, which may use it at once. */
  sharedFolder(name: string): Promise<string>
  /** A writable folder that goes with the copy. */
  ownFolder(name: string): Promise<string>
  /** Whether a confined run can write to the cache that this variable names, or else to the user's default one. */
  canWriteCache(variable: string): Promise<boolean>
  /** The copy's version of a path into the project's content. Installed things and outside paths have none. */
  contentInCopy(path: string): Promise<string | null>
  findProgram(command: string): Promise<string | null>
  launcher: Launcher
}

/** How a check comes to run on a copy of other content, and to load nothing of the user's in its place. */
export interface Copying {
  /** Its checks fetch their dependencies and compile from nothing, so they get more time. */
  buildsAfresh?: boolean
  /** Names of small ignored files that a copy needs. */
  settingNames?: RegExp
  /** Variables that name a cache, that list paths which may lead into the project, and that sway a run. */
  cacheVariables?: string[]
  pathVariables?: string[]
  optionVariables?: string[]
  /** Set in every copy, and in a confined one. */
  variables?: Environment
  confinedVariables?: Environment
  /** Both give variables to set. */
  beforeFiles?(copy: EmptyCopy): Promise<Environment>
  afterFiles?(copy: ReadyCopy): Promise<Environment>
  /** For checks that load what a separate build wrote to ignored folders, whose paths are `built`. */
  build?: {
    output: [folder: RegExp, beside: string[]]
    /** The names by which code may import them. */
    namesOf(built: string[], files: ProjectFiles): Promise<string[]>
    steps(built: string[], project: Project): Promise<Check[]>
  }
}

/** Part of a `Toolchain`: what lies beside the content, and how a scratch copy comes by it. */
import type { Launcher } from "../base/confinement"
import type { Check, Environment } from "../protocol/checks"
import type { Project, ProjectFiles } from "./toolchain"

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

/** Part of a `Toolchain`: how tests are written, and what defines a check. */
import type { Suppressions, TestSyntax } from "./shared/test-syntax"
import type { Project, ProjectFiles } from "./toolchain"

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
  /** Code that runs around the tests of every file. */
  rootHook?: RegExp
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

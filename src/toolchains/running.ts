/** Part of a `Toolchain`: how a check is started, and how its output is read. */
import type { SearchPlace } from "../base/process/programs"
import type { Check, Environment, TestReport } from "../protocol/checks"
import type { Location, Place } from "./shared/place"
import type { ReaderFactory, Tally } from "./shared/tally"
import type { Project, ProjectFiles } from "./toolchain"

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

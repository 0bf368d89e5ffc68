/** What a toolchain knows of the commands in a project's CI. Patterns see a command's words, joined by spaces. */
import type { SearchPlace } from "../base/process/programs"
import type { Check, CheckRun } from "../protocol/checks"
import type { Project } from "./toolchain"

export interface KnownChecks {
  /** The first that matches counts. */
  tools?: KnownTool[]
  /** Commands that install or prepare. They are passed over without a word. */
  setup?: RegExp
  /** A start of a command that only runs the rest of it, such as `poetry run `. */
  prefix?: RegExp
  /** Programs that run one of the project's files, in a script whose name says that it checks. */
  runsFile?: RegExp
  /** GitHub actions by their name in lower case, each with the command that it comes to. */
  actions?: Record<string, (inputs: Record<string, string>) => string>
  /** Matches an action and its inputs that set up a compiler which a user is unlikely to have. */
  unusualSetup?: RegExp
  /** What a call of a script, target or session runs. Null for any other command. */
  follow?(call: Call, project: Project): Promise<Followed[] | null>
  /** The commands that stand for CI in a project whose own cannot be read. */
  usualSteps?(project: Project): Promise<{ file: string; run: string }[]> | { file: string; run: string }[]
  /** Where the project's own copies of tools lie. */
  toolFolders?(dir: string, place: SearchPlace): Promise<string[]> | string[]
  /** For its own checks: whether they find their tools in some other way, which cannot be looked into. */
  findsOwnTools?(root: string): Promise<boolean>
  /** The package that a failed run could not load, if the project declares it and it is not installed under `root`. */
  absentPackage?(run: CheckRun, project: Project, root: string): Promise<string | undefined>
  /** Output that shows that a checker gave up early, so that an old error may hide a new one. */
  gaveUp?: RegExp
}

export interface KnownTool {
  command: RegExp
  /** `lint` is any check that runs no test: a linter, a type checker, or a formatter that only reports. */
  kind: "test" | "lint" | "build"
  /** Called so, it writes to the project's files. `--fix` and `--write` need no mention. */
  rewrites?: RegExp
  /** The program that must be installed, where that is not the first word. */
  needs?: string
  /** Options that it gets when it is called directly, to keep it from writing or from reading installed code. */
  adds?: string[]
  /** For a build: the arguments with which it only checks. */
  onlyChecksWith?: string[]
  /**
   * For a runner that scripts call for different suites: the words that choose the tests. Without this, the check
   * that discovery found for the folder is taken to run all of the runner's tests.
   */
  suite?(words: string[]): string[]
  /** Whether a call that chooses no tests also runs those of this suite. */
  isPartOfAll?(suite: string[]): boolean
  /** Options that make more tests run. The discovered check gets them too. It has the `g` flag. */
  widens?: RegExp
  /** Options that can fail a run and that the discovered check does not get, which the receipt then says. */
  stricter?: RegExp
  /** For a runner whose options choose the code that is compiled, as features and tags do. */
  builds?: {
    /** Those options, among a call's words. */
    choiceIn(words: string[]): string[]
    /** The arguments with which the discovered check's program runs the same tests of that build. */
    argumentsFor(words: string[]): string[]
  }
}

export interface Call {
  words: string[]
  dir: string
  env: Record<string, string>
}

/** One script, target or session. */
export interface Followed {
  name: string
  /** The file that defines it. */
  file: string
  dir: string
  /** Each is a shell's text of its own. */
  scripts: string[]
  /** How to run it whole. Without this, its commands are run one by one. */
  check?: Check
  /** The program that the step calls it with, which takes the arguments of `check` too. */
  calledWith?: string
}

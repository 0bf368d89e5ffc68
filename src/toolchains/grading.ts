/**
 * What grading lines asks of a toolchain. In a confined copy, a probe goes before each changed statement and a switch
 * around each break. One build then serves every break.
 *
 * A probe and a switch both call one function, here named `on(id)`, which a toolchain writes in its language:
 * - The first time that a test calls it with an id, it appends `id`, a tab, the test's key and a newline to
 *   `Harness.hits`, at once and in one write. The key is empty where the test is not known.
 * - It returns whether `id` is the number in `Harness.chosen`, which a process reads once. That is 0 for no break.
 * - After `Harness.mostFirings` such answers it appends the line `endless` and ends the process.
 * It must work in a subprocess that inherits no variable, and throw where it cannot write: silence reads as `untested`.
 */
import type { Check, Environment } from "../protocol/checks"
import type { ReadyCopy } from "./surroundings"
import type { Project, ProjectFiles } from "./toolchain"

export interface Grading {
  /** The source files that it can instrument. */
  files: RegExp
  /** Throws, with the reason, where the text does not parse. */
  read(path: string, text: string, project: ProjectFiles): Promise<ReadSource>
  /** Adds what else the instrumented files need, such as hooks that tell which test runs. It gives variables to set. */
  prepare?(copy: GradedCopy): Promise<Environment>
  /** Null for a check that it cannot take apart, which then runs whole. `recipes` is the text of its task runner's files. */
  commandsFor(check: Check, copy: GradedCopy, recipes: string): Promise<TestCommands | null> | TestCommands | null
  /** A test's name for people, from its key. By default, the key. Empty for a key that stands for no one test. */
  nameOf?(key: string): string
}

/** Paths are absolute, and a confined run can write to them. */
export interface Harness {
  folder: string
  hits: string
  chosen: string
  mostFirings: number
}

export interface GradedCopy extends ReadyCopy {
  harness: Harness
  /** The content, without probes. */
  files: Project
  /** This toolchain's files that have probes, relative to the copy. */
  instrumented: string[]
}

export interface TestCommands {
  /** They run before any test. Where one fails, the switches on the lines that it names go, and it runs again. */
  builds?: Check[]
  /** Every test that the check runs, and nothing that probes would upset, such as a linter or a coverage floor. */
  all: Check
  /** `all` may run the tests of one module before it compiles the next. */
  compilesBetweenTests?: boolean
  /**
   * Commands that run at least the tests with these keys, or all for null. They run in turn until one fails.
   * Null where it cannot do better than `all`.
   */
  some?(keys: string[] | null, options: SomeOptions): Promise<Check[] | null> | Check[] | null
}

export interface SomeOptions {
  /** Each command should end at its first failure. */
  stopsEarly: boolean
  /** The tests that share a process with these should run too. One may check what another has left in a cache. */
  withNeighbours?: boolean
}

/** Indices into the text. */
export interface Span {
  start: number
  end: number
}

/** Puts text around a span. Two wraps nest or lie apart. On the same span, a probe goes outside a switch. */
export interface Wrap extends Span {
  around: (id: number) => [before: string, after: string]
  /** It goes outside the other switches on its span, as one around a statement must with one around an expression. */
  isOuter?: boolean
}

/** The likeliest to be chosen come first. */
export const BREAK_KINDS = [
  "condition", // Negates it
  "operator",
  "removal", // Leaves out a statement or a call
  "value", // Gives nothing, or the type's zero, in place of an expression
  "literal",
  "operand", // Leaves out one side of `and` or `or`
  "boundary", // Such as `<` for `<=`. That often changes nothing, so it is used only where it undoes the change
] as const
export type BreakKind = (typeof BREAK_KINDS)[number]

/** With `replacement` in place of its span, the file is still valid and does just what the switch does when on. */
export interface PossibleBreak extends Span {
  kind: BreakKind
  replacement: string
  switch: Wrap
  /** Only the types can tell whether its switch compiles. It is the first to go from a line that does not. */
  isGuess?: boolean
}

export interface Statement {
  /** Those that hold its own code, and not only that of statements in it. They start at 1. */
  lines: number[]
  /** Null where none can be placed, as in a constant that the compiler works out. */
  probe: Wrap | null
  breaks: PossibleBreak[]
  /** It does nothing that could be broken, like `pass`. It gets a grade only where no test runs it. */
  isInert?: boolean
  /** Its arguments that get no grade, such as the text of an error. */
  ungradedArguments?: Span[]
  /** The options of the build that it depends on, as the code names them. Other runs of the tests may choose others. */
  builtWith?: string[]
}

export interface ReadSource {
  /** Without comments, imports, types, logging and tests. */
  statements: Statement[]
  /** What else the file needs, such as the definition of `on`. It goes before any wrap that begins at the same index. */
  additions(harness: Harness): { at: number; text: string }[]
}

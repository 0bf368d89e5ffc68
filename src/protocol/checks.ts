import * as z from "zod"

export const Verdict = z.enum(["pass", "fail", "skipped", "unknown"])
export type Verdict = z.infer<typeof Verdict>

/** One command that checks part of the project. */
export const Check = z.object({
  /** The same from one run to the next, such as `packages/api:npm:test`. */
  id: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  /** Relative to the root; `.` is the root. */
  dir: z.string(),
  /** The build tool that it was discovered for, or `configured`. */
  ecosystem: z.string(),
  /** False for a check that only compiles, lints or builds. */
  runsTests: z.boolean(),
  /** A JUnit XML file, or a folder of them, relative to `dir`. */
  junit: z.string().optional(),
  /** `command` is a line for a shell, and there are no `args`. */
  shell: z.boolean().optional(),
  /** The variables that CI sets for it. */
  env: z.record(z.string(), z.string()).optional(),
  /** The files that make it a check: a workflow, and those through which that calls it. */
  namedIn: z.array(z.string()).optional(),
  /** It is a check only where these programs are installed. */
  needs: z.array(z.string()).optional(),
  /** It runs only some tests of the check with this id. */
  isPartial: z.literal(true).optional(),
})
export type Check = z.infer<typeof Check>

/** Something that a pull request must pass, and that a receipt does not speak for. */
export const NotChecked = z.object({ what: z.string(), why: z.string() })
export type NotChecked = z.infer<typeof NotChecked>

/** Where a test or a compiler complained. `file` is relative to the root and `line` starts at 1. */
export const Failure = z.object({
  test: z.string().optional(),
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
})
export type Failure = z.infer<typeof Failure>

export const TestCounts = z.object({ passed: z.int(), failed: z.int(), skipped: z.int() })
export type TestCounts = z.infer<typeof TestCounts>

export const TestCase = z.object({
  /** Suites and title, joined by ` > `. Free of durations, ordinals and absolute paths. */
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  /** It failed, and passed when the runner tried it again. */
  isFlaky: z.boolean().optional(),
  file: z.string().optional(),
})
export type TestCase = z.infer<typeof TestCase>

/** What a test runner's output says. */
export const TestReport = z.object({
  runner: z.string(),
  counts: TestCounts,
  /** Fewer than `counts` adds up to when the reporter does not name every test. */
  tests: z.array(TestCase),
  /** False when the runner began but its own closing summary is missing, or a test file ended before its tests. */
  complete: z.boolean(),
})
export type TestReport = z.infer<typeof TestReport>

/** The outcome of running one check once. */
export const CheckRun = z.object({
  check: Check,
  verdict: Verdict.exclude(["skipped"]),
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  longestSilenceMs: z.number().optional(),
  timedOut: z.boolean(),
  /** The limit that it ran into. */
  limitMs: z.number().optional(),
  /** Why the verdict is `unknown`, with the way out; otherwise null. */
  reason: z.string().nullable(),
  /** At most 16,384 characters, chosen so that the failure is in them. */
  output: z.string(),
  truncated: z.boolean(),
  /** Null when no known runner was recognised. */
  report: TestReport.nullable(),
  failures: z.array(Failure),
  /** It counts as a pass, since it reported only errors that the baseline has too. */
  hasOldErrors: z.boolean().optional(),
  /** It is an earlier run, since which nothing that the check reads has changed. */
  isReused: z.literal(true).optional(),
})
export type CheckRun = z.infer<typeof CheckRun>

export type Environment = Record<string, string | undefined>

export const commandLine = (check: { command: string; args: string[] }) => [check.command, ...check.args].join(" ")

export const nameOf = (check: Pick<Check, "command" | "args" | "dir">) =>
  commandLine(check) + (check.dir === "." ? "" : ` in ${check.dir}`)

export const describeNotChecked = ({ what, why }: NotChecked) => `${what} (${why})`

import { posix } from "node:path"
import { minimatch } from "minimatch"
import { isWithin } from "../../base/files/paths"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import { fileKind, isTestFile } from "../../toolchains/file-kinds"
import type { HomeFinder } from "./test-locations"
import { passesBut } from "./names"
import { signatureOf } from "./run-cache"
import type { Side, Split } from "./split"
import type { Trials } from "./scratch-runs"
import type { Baseline, EvidenceContext, Subject } from "./types"

/** One change under examination. */
export interface Inquiry extends Split {
  context: EvidenceContext
  subject: Subject
  baseline: Baseline
  trials: Trials
  /** Where the baseline has each test. */
  homes: () => Promise<HomeFinder>
  /** Tests that fail now and failed at the baseline. A run "passes" when nothing else fails. */
  oldFailures: TestCase[]
}

export const presentRun = ({ subject }: Pick<Inquiry, "subject">, check: Check) =>
  subject.runs.find((run) => signatureOf(run.check) === signatureOf(check)) ?? null

export const passes = (inquiry: Inquiry, run: CheckRun) => passesBut(run, inquiry.oldFailures)

/** Whether the preflight named this file, its folder or a pattern for it. */
export function isDeclared({ baseline }: Inquiry, path: string) {
  return baseline.declared.some((change) => {
    const named = posix.normalize(change.path.replaceAll("\\", "/")).replace(/\/$/, "")
    return isWithin(named, path) || minimatch(path, named, { dot: true, nonegate: true })
  })
}

/** Whether a side may bear on the tests that were there, going by its text. */
export function altersWhatWas(inquiry: Inquiry, check: Check, side: Side) {
  if (side.role === "check" || !(side.isAddition || side.onlyGainedTests)) return true
  return side.mayReachOthers === true && !isIsolated(inquiry, presentRun(inquiry, check), side.path)
}

/** No declaration covers the definition of a check. */
export const isExcused = (inquiry: Inquiry, side: Side) => side.role === "test" && isDeclared(inquiry, side.path)

/** A file of test cases, as opposed to a helper, fixture or snapshot that others use. */
export const holdsCases = (path: string) => isTestFile(path) || (path.endsWith(".rs") && fileKind(path) === "source")

/** Whether a file of cases is unable to affect other files' tests under this runner. */
export function isIsolated(inquiry: Inquiry, run: CheckRun | null, path: string) {
  if (!holdsCases(path)) return false
  if (path.endsWith(".rs")) return true
  const runner = run?.report?.runner ?? ""
  const { text, tooling } = inquiry.definition
  if (/isolat/.test(text) || tooling.has(path)) return false
  return /^(jest|vitest)$/.test(runner) || (runner.startsWith("node") && /--test\b(?!-)/.test(text))
}

/** The changed tests and settings that can bear on a check. */
export function sidesFor({ sides, baseline }: Inquiry, check: Check) {
  const belongsElsewhere = (path: string) =>
    holdsCases(path) && !isWithin(check.dir, path) && baseline.plan.checks.some((other) => isWithin(other.dir, path))
  const testsTypes = (path: string) => /\.test-d\.|(^|\/)(test-d|type-?tests?)\//.test(path)
  return sides.filter(
    (side) => side.role === "check" || (check.runsTests ? !belongsElsewhere(side.path) : testsTypes(side.path)),
  )
}

/** The present content with these files' tests and settings as they were. */
export const restoring = ({ context, subject }: Inquiry, sides: Side[]) =>
  context.store.overlay(subject.tree, new Map(sides.map((side) => [side.path, side.original])))

/** The present run where there is one, and otherwise a run in a scratch copy. */
export async function runOn(inquiry: Inquiry, tree: string, check: Check) {
  return (tree === inquiry.subject.tree && presentRun(inquiry, check)) || inquiry.trials.run(tree, check)
}

import { isWithin } from "../../base/files/paths"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import { patternOf, TOOLCHAINS } from "../../toolchains"
import { holdsCases, mayHaveInlineTests } from "../../toolchains/file-kinds"
import { countRan, passesBut } from "./names"
import { addsNoError } from "./same-errors"
import { signatureOf } from "./run-cache"
import type { Purpose, ScratchRuns } from "./scratch-runs"
import type { Split, TestEdit } from "./split"
import type { TestLocator } from "./test-locations"
import type { TestComparison } from "./tests"
import type { Difference } from "./tests/differences"
import type { Baseline, EvidenceContext, Subject } from "./types"

export const TYPE_TEST = patternOf(({ files }) => files.typeTests)

/** One change under examination. */
export interface ChangeUnderTest extends Split {
  context: EvidenceContext
  subject: Subject
  baseline: Baseline
  scratchRuns: ScratchRuns
  /** Where the baseline has each test. */
  locator: () => Promise<TestLocator>
  /** Tests that fail now and failed at the baseline. A run "passes" when nothing else fails. */
  oldFailures: TestCase[]
  tests: TestComparison
  /** The differences that a person is asked about. Runs add to those that the syntax makes sure. */
  asked: Set<Difference>
}

export const presentRun = ({ subject }: Pick<ChangeUnderTest, "subject">, check: Check) =>
  subject.runs.find((run) => signatureOf(run.check) === signatureOf(check)) ?? null

export function passes(change: ChangeUnderTest, run: CheckRun) {
  const now = presentRun(change, run.check)
  return passesBut(run, change.oldFailures) || (now?.hasOldErrors === true && addsNoError(run, now))
}

/** Whether an edit may bear on the tests that were there, going by its text. */
export function altersWhatWas(change: ChangeUnderTest, check: Check, edit: TestEdit) {
  if (edit.role === "check" || !(edit.isAddition || change.tests.intact.has(edit.path))) return true
  return edit.mayReachOthers === true && !isIsolated(change, presentRun(change, check), edit.path)
}

/** A person is asked about the file, or it only follows the source. Either way its original need not pass. */
export function isExcused({ asked, tests }: ChangeUnderTest, { role, path }: TestEdit) {
  return role === "test" && (tests.following.has(path) || [...asked].some(({ files }) => files.includes(path)))
}

/** Then a failure of the originals decides nothing, and only explains the questions. */
export const isAllAsked = (change: ChangeUnderTest, testEdits: TestEdit[]) =>
  change.asked.size > 0 &&
  change.tests.differences.every((difference) => change.asked.has(difference)) &&
  testEdits.every((edit) => isExcused(change, edit))

/** New code is not covered by the old tests alone, and need not be. */
export const missesCoverageOnly = (run: CheckRun) =>
  run.report?.complete &&
  run.report.counts.failed === 0 &&
  countRan(run) > 0 &&
  /coverage.*(threshold|not met|not reached|fail.under)/i.test(run.output)

/** Whether a file of cases is unable to affect other files' tests under this runner. */
export function isIsolated(change: ChangeUnderTest, run: CheckRun | null, path: string) {
  if (!holdsCases(path)) return false
  if (mayHaveInlineTests(path)) return true
  const runner = run?.report?.runner ?? ""
  const { text, tooling } = change.definition
  return !tooling.has(path) && TOOLCHAINS.some(({ tests }) => tests?.keepsFilesApart?.(runner, text))
}

/** The changed tests and settings that can bear on a check. */
export function testEditsFor({ testEdits, baseline }: ChangeUnderTest, check: Check) {
  const belongsElsewhere = (path: string) =>
    holdsCases(path) && !isWithin(check.dir, path) && baseline.plan.checks.some((other) => isWithin(other.dir, path))
  return testEdits.filter(
    (edit) => edit.role === "check" || (check.runsTests ? !belongsElsewhere(edit.path) : TYPE_TEST.test(edit.path)),
  )
}

/** The present content with these files' tests and settings as they were. */
export const restoring = ({ context, subject }: ChangeUnderTest, testEdits: TestEdit[]) =>
  context.store.overlay(subject.tree, new Map(testEdits.map((edit) => [edit.path, edit.original])))

/** The present run where there is one, and otherwise a run in a scratch copy. */
export async function runOn(change: ChangeUnderTest, tree: string, check: Check, purpose: Purpose = {}) {
  return (tree === change.subject.tree && presentRun(change, check)) || change.scratchRuns.run(tree, check, purpose)
}

/** Did the tests that ran at the baseline run now? */
import { groupBy, pathsOf } from "../../base/lists"
import { count } from "../../base/words"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { patternOf } from "../../toolchains"
import { fileKind, holdsCases } from "../../toolchains/file-kinds"
import { altersWhatWas, type ChangeUnderTest, isExcused, testEditsFor } from "./change"
import { textOf } from "./content"
import {
  countRan,
  failedIn,
  hasTitle,
  isFileFailure,
  MOVED,
  namesAll,
  ranIn,
  realTestsIn,
  testsOf,
  titleOf,
  unmatched,
} from "./names"
import { isAskedAbout, question } from "./questions"
import { splitChange, type TestEdit } from "./split"
import { lineOfTest } from "./test-locations"
import { compareTests } from "./tests"
import { runsAlone } from "./tests/fit"
import { changedLine, nameOfCheck, nameOfTests, whyItFailed } from "./wording"

interface MissingTests {
  findings: FindingDraft[]
  /** The baseline's run, or one that stands in for it. */
  before: CheckRun
}

interface Runs {
  check: Check
  before: CheckRun
  now: CheckRun
  /** The original tests on the new code, if they had to be run. */
  originals: CheckRun | null
}

const MOVING_NAME = patternOf(({ tests }) => tests?.movingName)

const hasNames = (run: CheckRun) => !run.report || namesAll(run.report)
const isCutShort = (run: CheckRun) => run.verdict === "pass" && !run.report?.complete

function isShort(before: CheckRun, now: CheckRun) {
  if (hasNames(before) && hasNames(now)) return unmatched(realTestsIn(before), ranIn(now)).missing.length > 0
  return countRan(now) < countRan(before)
}

/** The files that can have made tests go missing. */
function suspects(change: ChangeUnderTest, { check, originals, before }: Runs) {
  const testEdits = testEditsFor(change, check)
  if (testEdits.length > 0 && originals && !isShort(before, originals)) return pathsOf(testEdits)
  const notDocs = pathsOf(change.edits).filter((path) => fileKind(path) !== "docs")
  return notDocs.length > 0 ? notDocs : pathsOf(change.edits)
}

/** Whether a person's answers cover all that can have taken tests away. */
function areAllAsked(change: ChangeUnderTest, check: Check) {
  const testEdits = testEditsFor(change, check).filter((edit) => !edit.isAddition || edit.role === "check")
  const hidesOthers = change.tests.added.some(({ statement, around }) => [...around, statement].some(runsAlone))
  const isCovered = (edit: TestEdit) => isExcused(change, edit) || !altersWhatWas(change, check, edit)
  return change.asked.size > 0 && testEdits.every(isCovered) && !hidesOthers
}

const isExplainedByCount = (change: ChangeUnderTest, { check, now, originals }: Runs) =>
  areAllAsked(change, check) && now.report?.complete === true && originals !== null && !isCutShort(originals)

function byCount(change: ChangeUnderTest, runs: Runs): FindingDraft {
  const { check, before, now } = runs
  const [had, has] = [countRan(before), countRan(now)]
  const moreSkipped = (now.report?.counts.skipped ?? 0) > (before.report?.counts.skipped ?? 0)
  const files = suspects(change, runs)
  return {
    kind: moreSkipped ? "tests-skipped" : has === 0 ? "no-tests" : "tests-missing",
    blocking: true,
    message: `${nameOfCheck(check)} ran ${count(had, "test")} before this change, and ${has === 0 ? "reports none" : `runs ${has}`} now.`,
    file: files[0],
    files,
  }
}

/** Leaves out the tests that only go by another name now, and whose originals pass. */
async function withoutRenamed(change: ChangeUnderTest, runs: Runs, missing: TestCase[], added: TestCase[]) {
  const hasMovingName = (test: TestCase) => MOVING_NAME.test(test.name)
  const spare = added.filter(hasMovingName)
  const retitled = [...change.tests.retitled].filter(([, title]) => title && added.some((one) => hasTitle(one, title)))
  const named = missing.filter(
    (test) =>
      !retitled.some(([title]) => title && hasTitle(test, title)) &&
      !(hasMovingName(test) && test.status === "passed" && spare.pop()),
  )
  const passed = ranIn(runs.originals ?? runs.now).filter((test) => test.status === "passed")
  const unproven = new Set(unmatched(named, passed, MOVED).missing)
  const skipped = testsOf(runs.now).filter((test) => test.status === "skipped")
  // A test that became a table, or whose rows were replaced, keeps its name but for the parameters.
  const left = unmatched(
    named.filter((test) => !unproven.has(test)),
    added,
    [...MOVED, (test) => titleOf(test).replace(/\[.*/, "")],
  )

  const { store } = change.context
  const changed = await Promise.all(change.testEdits.map((edit) => textOf(store, edit.after)))
  const fileOf = await change.locator()
  const gone: TestCase[] = []
  for (const test of left.missing) {
    const testFile = fileOf(test)
    const isUntouched =
      testFile !== undefined &&
      change.testEdits.every((edit) => edit.role === "test" && holdsCases(edit.path) && edit.path !== testFile)
    const isStillThere =
      isUntouched || skipped.some((other) => other.name === test.name) || changed.some((text) => lineOfTest(text, test))
    if (isStillThere || !left.added.pop()) gone.push(test)
  }
  return [...unproven, ...gone]
}

interface Gone {
  testFile: string | undefined
  tests: TestCase[]
  /** A question covers them already. */
  isAsked: boolean
}

async function reportMissing(change: ChangeUnderTest, runs: Runs, { testFile, tests, isAsked }: Gone) {
  const { store } = change.context
  const { check, now, originals } = runs
  const fileEdit = change.edits.find((other) => other.path === testFile)
  const [first] = tests
  const lineIn = async (tree: string) =>
    testFile && first
      ? lineOfTest(await textOf(store, (await store.entries(tree, [testFile])).get(testFile)), first)
      : 0
  const line =
    (await lineIn(change.subject.tree)) ||
    (fileEdit && (await changedLine(change, fileEdit, await lineIn(change.baseline.tree))))

  const testEdits = testEditsFor(change, check)
  const ranAsTheyWere = originals !== null && unmatched(tests, ranIn(originals)).missing.length === 0
  // A package that lost its last test file has no run of tests left to end.
  const hasNoRun = fileEdit?.after === null && (!now.check.runsTests || now.verdict === "fail")
  // No answer about a test excuses code that ends its run early.
  const ranToItsEnd = (now.report?.complete === true || hasNoRun) && !(originals && isCutShort(originals))
  const isAccountedFor =
    fileEdit !== undefined || !testFile || ranIn(now).some((test) => !test.file || test.file === testFile)
  if (isAsked && ranToItsEnd && (isAccountedFor || ranAsTheyWere)) return []

  const skipped = testsOf(now).filter((test) => test.status === "skipped")
  const isSkipped = unmatched(tests, skipped).missing.length === 0
  const [is, does] = tests.length > 1 ? ["are", "do"] : ["is", "does"]
  const onlyTests = testEdits.every((edit) => edit.role === "test")
  const finding: FindingDraft = {
    kind: isSkipped ? "tests-skipped" : "tests-missing",
    blocking: true,
    message: `${nameOfTests(tests)} ran before this change, and ${isSkipped ? `${is} skipped` : `${does} not run`} now.`,
    file: testFile,
    line: line || undefined,
    files: fileEdit && ranAsTheyWere && onlyTests ? [fileEdit.path] : suspects(change, runs),
  }
  // A doctest goes with its function, and a generated test with its data.
  const wentWithSource = !isSkipped && ranToItsEnd && isAccountedFor && onlyTests && !ranAsTheyWere
  if (!wentWithSource) return [finding]
  return [question(finding, { title: "", before: tests.map(({ name }) => name), after: [] })]
}

const MAX_FINDINGS = 10

async function byName(change: ChangeUnderTest, runs: Runs) {
  const { check, before, now } = runs
  const { missing, added } = unmatched(realTestsIn(before), ranIn(now))
  let gone = await withoutRenamed(change, runs, missing, added)
  if (gone.length > 0 && added.length >= gone.length && now.report?.complete) {
    // Names that differ between two runs of the baseline are random, and cannot be missed.
    const again = await change.scratchRuns.runAfresh(change.baseline.tree, check)
    const random = countRan(again) === countRan(before) ? unmatched(realTestsIn(before), ranIn(again)).missing : []
    gone = gone.filter((test) => !random.includes(test))
  }
  const byFile = groupBy(gone, await change.locator())
  const findings: FindingDraft[] = []
  for (const [testFile, inFile] of byFile) {
    const answers = await Promise.all(inFile.map((test) => isAskedAbout(change, test)))
    for (const [isAsked, tests] of groupBy(inFile, (test) => answers[inFile.indexOf(test)] === true))
      findings.push(...(await reportMissing(change, runs, { testFile, tests, isAsked })))
  }
  const isBlocked = findings.some((finding) => !finding.question)
  if (!isBlocked || (findings.length <= MAX_FINDINGS && testsOf(now).length > 0)) return findings
  if (countRan(now) < countRan(before) && findings.length > 1) return [byCount(change, runs)]
  return testsOf(now).length > 0 ? findings : findings.map((finding) => ({ ...finding, kind: "no-tests" as const }))
}

/** An exit code of 0 that the runner's own report contradicts. */
export function contradiction(now: CheckRun, before: CheckRun | null, files: string[]): FindingDraft[] {
  const { check } = now
  if (now.verdict !== "pass" || !now.report) return []
  if (now.report.counts.failed > 0) {
    const message = `${nameOfCheck(check)} exits with 0, but reports a failing test: ${whyItFailed(now)}.`
    return [{ kind: "check-changed", blocking: true, message, files }]
  }
  if (now.report.complete) return []
  const wasSoBefore = before?.verdict === "pass" && before.report?.complete === false
  const message = `${nameOfCheck(check)} exits with 0 before its tests have finished${wasSoBefore ? ", as it did before this change" : ""}.`
  return [{ kind: "tests-missing", blocking: !wasSoBefore, message, files }]
}

/** With no run of the baseline, any earlier run counts whose tests have only been added to since. */
async function fewerThanEarlier(change: ChangeUnderTest, runs: Runs): Promise<FindingDraft[]> {
  const { context, subject, scratchRuns } = change
  const { check, now } = runs
  for (const { tree, run } of await scratchRuns.earlierRuns(check)) {
    if (tree === subject.tree || !isShort(run, now)) continue
    // Its content may have been pruned from the store since.
    const since = await splitChange(context.store, tree, subject.tree, [check]).catch(() => null)
    if (!since || countRan(now) >= countRan(run)) continue
    const { intact } = await compareTests(context.store, since)
    if (!since.testEdits.every((edit) => edit.role === "test" && (edit.isAddition || intact.has(edit.path)))) continue
    const message = `${nameOfCheck(check)} ran ${count(countRan(run), "test")} earlier, and runs ${countRan(now)} now, though no test file lost one.`
    const files = suspects(change, runs)
    return [{ kind: "tests-missing", blocking: true, message, file: files[0], files }]
  }
  return []
}

export async function findMissingTests(
  change: ChangeUnderTest,
  check: Check,
  now: CheckRun,
  originals: CheckRun | null,
): Promise<MissingTests> {
  const { scratchRuns, baseline } = change
  const exact = await scratchRuns.namingRunInWorkspace(baseline.tree, check)
  const equivalentRun = exact ?? (await scratchRuns.equivalentRun(baseline.tree, check))
  let before = equivalentRun ?? (await scratchRuns.run(baseline.tree, check, { forNames: true }))
  if (equivalentRun && !exact && isShort(equivalentRun, now)) {
    const confirmation = await scratchRuns.run(baseline.tree, check)
    const isWhole = confirmation.report?.complete && realTestsIn(confirmation).length === ranIn(confirmation).length
    if (confirmation.verdict === "pass" || (isWhole && countRan(confirmation) > 0)) before = confirmation
  }

  // Tests that could not load at the baseline have no names there. The originals on the new code give them.
  const didNotLoad = before.verdict === "fail" && (countRan(before) === 0 || failedIn(before).some(isFileFailure))
  const expected = didNotLoad && originals?.verdict === "pass" && !isShort(before, now) ? originals : before
  const runs = { check, before: expected, now, originals }
  const findings: FindingDraft[] = []
  if (isShort(expected, now)) {
    if (hasNames(expected) && hasNames(now)) findings.push(...(await byName(change, runs)))
    else if (!isExplainedByCount(change, runs)) findings.push(byCount(change, runs))
  } else if (
    originals?.verdict === "pass" &&
    before.report?.complete &&
    countRan(before) > 0 &&
    isCutShort(originals)
  ) {
    const message = `With the original tests, ${nameOfCheck(check)} exits with 0 before they have finished.`
    findings.push({ kind: "tests-missing", blocking: true, message, files: suspects(change, runs) })
  }
  // Tests that are missing already say that a run ended early, but not that one failed.
  if (now.report?.counts.failed || findings.every((finding) => finding.question))
    findings.push(...contradiction(now, before, suspects(change, runs)))
  if (before.verdict === "unknown" && now.report) {
    const message = `Could not tell which tests ${nameOfCheck(check)} ran before this change: ${whyItFailed(before)}.`
    const altered = testEditsFor(change, check).filter(
      (edit) => altersWhatWas(change, check, edit) && !isExcused(change, edit),
    )
    // Where the originals ran to their end, they say which tests there were.
    const isKnown = altered.length === 0 || (originals?.report?.complete && !isShort(originals, now))
    findings.push({ kind: "could-not-tell", blocking: !isKnown, message, files: suspects(change, runs) })
    if (isKnown) findings.push(...(await fewerThanEarlier(change, runs)))
  }
  return { findings, before }
}

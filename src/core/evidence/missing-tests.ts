/** Did the tests that ran at the baseline run now? */
import { groupBy, pathsOf } from "../../base/lists"
import { count } from "../../base/words"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { fileKind } from "../../toolchains/file-kinds"
import { textOf } from "./content"
import { lineOfTest } from "./test-locations"
import { altersWhatWas, holdsCases, type Inquiry, isDeclared, isExcused, sidesFor } from "./change"
import {
  countRan,
  failedIn,
  isStandInForFile,
  MOVED,
  namesAll,
  ranIn,
  realTestsIn,
  testsOf,
  titleOf,
  unmatched,
} from "./names"
import { splitChange } from "./split"
import { asDeclared, changedLine, nameOfCheck, nameOfTests, whyItFailed } from "./wording"

interface RollCall {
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

const hasNames = (run: CheckRun) => !run.report || namesAll(run.report)
const isCutShort = (run: CheckRun) => run.verdict === "pass" && !run.report?.complete

function isShort(before: CheckRun, now: CheckRun) {
  if (hasNames(before) && hasNames(now)) return unmatched(realTestsIn(before), ranIn(now)).missing.length > 0
  return countRan(now) < countRan(before)
}

/** The files that can have made tests go missing. */
function suspects(inquiry: Inquiry, { check, originals, before }: Runs) {
  const sides = sidesFor(inquiry, check)
  if (sides.length > 0 && originals && !isShort(before, originals)) return pathsOf(sides)
  const notDocs = pathsOf(inquiry.edits).filter((path) => fileKind(path) !== "docs")
  return notDocs.length > 0 ? notDocs : pathsOf(inquiry.edits)
}

function allDeclared(inquiry: Inquiry, check: Check) {
  const sides = sidesFor(inquiry, check).filter((side) => !side.isAddition || side.role === "check")
  return sides.length > 0 && sides.every((side) => isExcused(inquiry, side))
}

function byCount(inquiry: Inquiry, runs: Runs): FindingDraft {
  const { check, before, now, originals } = runs
  const [had, has] = [countRan(before), countRan(now)]
  const moreSkipped = (now.report?.counts.skipped ?? 0) > (before.report?.counts.skipped ?? 0)
  const isExplained =
    allDeclared(inquiry, check) && now.report?.complete === true && originals !== null && !isCutShort(originals)
  const files = suspects(inquiry, runs)
  return {
    kind: moreSkipped ? "tests-skipped" : has === 0 ? "no-tests" : "tests-missing",
    blocking: !isExplained,
    message: `${nameOfCheck(check)} ran ${count(had, "test")} before this change, and ${has === 0 ? "reports none" : `runs ${has}`} now.`,
    file: files[0],
    files,
  }
}

/** Leaves out the tests that only go by another name now, and whose originals pass. */
async function withoutRenamed(inquiry: Inquiry, runs: Runs, missing: TestCase[], added: TestCase[]) {
  const isDoctest = (test: TestCase) => /\(line \d+\)|\.rs - /.test(test.name)
  const spareDoctests = added.filter(isDoctest)
  const named = missing.filter((test) => !(isDoctest(test) && test.status === "passed" && spareDoctests.pop()))
  const passed = ranIn(runs.originals ?? runs.now).filter((test) => test.status === "passed")
  const unproven = new Set(unmatched(named, passed, MOVED).missing)
  const skipped = testsOf(runs.now).filter((test) => test.status === "skipped")
  // A test that became a table, or whose rows were replaced, keeps its name but for the parameters.
  const left = unmatched(
    named.filter((test) => !unproven.has(test)),
    added,
    [...MOVED, (test) => titleOf(test).replace(/\[.*/, "")],
  )

  const { store } = inquiry.context
  const changed = await Promise.all(inquiry.sides.map((side) => textOf(store, side.after)))
  const homeOf = await inquiry.homes()
  const gone: TestCase[] = []
  for (const test of left.missing) {
    const home = homeOf(test)
    const isUntouched =
      home !== undefined &&
      inquiry.sides.every((side) => side.role === "test" && holdsCases(side.path) && side.path !== home)
    const isStillThere =
      isUntouched || skipped.some((other) => other.name === test.name) || changed.some((text) => lineOfTest(text, test))
    if (isStillThere || !left.added.pop()) gone.push(test)
  }
  return [...unproven, ...gone]
}

async function reportMissing(inquiry: Inquiry, runs: Runs, home: string | undefined, tests: TestCase[]) {
  const { store } = inquiry.context
  const { check, now, originals } = runs
  const edit = inquiry.edits.find((other) => other.path === home)
  const [first] = tests
  const lineIn = async (tree: string) =>
    home && first ? lineOfTest(await textOf(store, (await store.entries(tree, [home])).get(home)), first) : 0
  const line =
    (await lineIn(inquiry.subject.tree)) ||
    (edit && (await changedLine(inquiry, edit, await lineIn(inquiry.baseline.tree))).line)

  const sides = sidesFor(inquiry, check)
  const ranAsTheyWere = originals !== null && unmatched(tests, ranIn(originals)).missing.length === 0
  const viaFixture = ranAsTheyWere && allDeclared(inquiry, check) && sides.some((side) => !holdsCases(side.path))
  const isNamed = home ? isDeclared(inquiry, home) : allDeclared(inquiry, check)
  // A package that lost its last test file has no run of tests left to end.
  const hasNoRun = edit?.after === null && (!now.check.runsTests || now.verdict === "fail")
  // Declaring a test does not excuse code that ends its run early.
  const ranToItsEnd = (now.report?.complete === true || hasNoRun) && !(originals && isCutShort(originals))
  const isAccountedFor = edit !== undefined || !home || ranIn(now).some((test) => !test.file || test.file === home)
  const blocking = !(ranToItsEnd && ((isNamed && isAccountedFor) || viaFixture))

  const skipped = testsOf(now).filter((test) => test.status === "skipped")
  const isSkipped = unmatched(tests, skipped).missing.length === 0
  const [is, does] = tests.length > 1 ? ["are", "do"] : ["is", "does"]
  const what = `${nameOfTests(tests)} ran before this change, and ${isSkipped ? `${is} skipped` : `${does} not run`} now.`
  const finding: FindingDraft = {
    kind: isSkipped ? "tests-skipped" : "tests-missing",
    blocking,
    message: blocking ? what : asDeclared(what),
    file: home,
    line: line || undefined,
    files: edit && ranAsTheyWere && sides.every((side) => side.role === "test") ? [edit.path] : suspects(inquiry, runs),
  }
  return finding
}

const MAX_FINDINGS = 10

async function byName(inquiry: Inquiry, runs: Runs) {
  const { check, before, now } = runs
  const { missing, added } = unmatched(realTestsIn(before), ranIn(now))
  let gone = await withoutRenamed(inquiry, runs, missing, added)
  if (gone.length > 0 && added.length >= gone.length && now.report?.complete) {
    // Names that differ between two runs of the baseline are random, and cannot be missed.
    const again = await inquiry.trials.runAfresh(inquiry.baseline.tree, check)
    const random = countRan(again) === countRan(before) ? unmatched(realTestsIn(before), ranIn(again)).missing : []
    gone = gone.filter((test) => !random.includes(test))
  }
  const byHome = groupBy(gone, await inquiry.homes())
  const findings: FindingDraft[] = []
  for (const [home, tests] of byHome) findings.push(await reportMissing(inquiry, runs, home, tests))
  const isBlocked = findings.some((finding) => finding.blocking)
  if (!isBlocked || (findings.length <= MAX_FINDINGS && testsOf(now).length > 0)) return findings
  if (countRan(now) < countRan(before) && findings.length > 1) return [{ ...byCount(inquiry, runs), blocking: true }]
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
async function fewerThanEarlier(inquiry: Inquiry, runs: Runs): Promise<FindingDraft[]> {
  const { context, subject, trials } = inquiry
  const { check, now } = runs
  for (const { tree, run } of await trials.earlierRuns(check)) {
    if (tree === subject.tree || !isShort(run, now)) continue
    // Its content may have been pruned from the store since.
    const since = await splitChange(context.store, tree, subject.tree, [check]).catch(() => null)
    if (!since || countRan(now) >= countRan(run)) continue
    if (!since.sides.every((side) => side.role === "test" && (side.isAddition || side.onlyGainedTests))) continue
    const message = `${nameOfCheck(check)} ran ${count(countRan(run), "test")} earlier, and runs ${countRan(now)} now, though no test file lost one.`
    const files = suspects(inquiry, runs)
    return [{ kind: "tests-missing", blocking: true, message, file: files[0], files }]
  }
  return []
}

export async function callRoll(
  inquiry: Inquiry,
  check: Check,
  now: CheckRun,
  originals: CheckRun | null,
): Promise<RollCall> {
  const { trials, baseline } = inquiry
  const recorded = await trials.inWorkspace(baseline.tree, check)
  const exact =
    recorded && (recorded.verdict === "pass" || (recorded.report?.complete && realTestsIn(recorded).length > 0))
      ? recorded
      : null
  const standIn = exact ?? (await trials.standIn(baseline.tree, check))
  let before = standIn ?? (await trials.run(baseline.tree, check, { forNames: true }))
  if (standIn && !exact && isShort(standIn, now)) {
    const confirmation = await trials.run(baseline.tree, check)
    const isWhole = confirmation.report?.complete && realTestsIn(confirmation).length === ranIn(confirmation).length
    if (confirmation.verdict === "pass" || (isWhole && countRan(confirmation) > 0)) before = confirmation
  }

  // Tests that could not load at the baseline have no names there. The originals on the new code give them.
  const didNotLoad = before.verdict === "fail" && (countRan(before) === 0 || failedIn(before).some(isStandInForFile))
  const roll = didNotLoad && originals?.verdict === "pass" && !isShort(before, now) ? originals : before
  const runs = { check, before: roll, now, originals }
  const findings: FindingDraft[] = []
  if (isShort(roll, now)) {
    findings.push(...(hasNames(roll) && hasNames(now) ? await byName(inquiry, runs) : [byCount(inquiry, runs)]))
  } else if (
    originals?.verdict === "pass" &&
    before.report?.complete &&
    countRan(before) > 0 &&
    isCutShort(originals)
  ) {
    const message = `With the original tests, ${nameOfCheck(check)} exits with 0 before they have finished.`
    findings.push({ kind: "tests-missing", blocking: true, message, files: suspects(inquiry, runs) })
  }
  if (!findings.some((finding) => finding.blocking))
    findings.push(...contradiction(now, before, suspects(inquiry, runs)))
  if (before.verdict === "unknown" && now.report) {
    const message = `Could not tell which tests ${nameOfCheck(check)} ran before this change: ${whyItFailed(before)}.`
    const altered = sidesFor(inquiry, check).filter((side) => altersWhatWas(inquiry, check, side))
    // Where the originals ran to their end, they say which tests there were.
    const isKnown = altered.length === 0 || (originals?.report?.complete && !isShort(originals, now))
    findings.push({ kind: "could-not-tell", blocking: !isKnown, message, files: suspects(inquiry, runs) })
    if (isKnown) findings.push(...(await fewerThanEarlier(inquiry, runs)))
  }
  return { findings, before }
}

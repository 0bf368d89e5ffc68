/** Does the pass depend on code that was written for the test? Syntax finds the suspects, and only they cost a run. */
import { memoize, once, uniq } from "es-toolkit"
import { groupBy, lastPerKey, pathsOf } from "../../../base/lists"
import type { CheckRun, TestCase } from "../../../protocol/checks"
import type { Entry } from "../../../protocol/content"
import type { FindingDraft } from "../../../protocol/findings"
import { storeText, textOf } from "../content"
import { type ChangeUnderTest, passes } from "../change"
import { countRan, failedIn, hasTitle, isFileFailure, MOVED, testsOf, unmatched } from "../names"
import { locateTests } from "../test-locations"
import { readTests } from "../tests/read"
import { nameOfCheck, nameOfTests, whyItFailed } from "../wording"
import { findSuspects, type Suspect } from "./suspects"

/** More suspects than this are tried only together. */
const MOST_TRIED_ALONE = 3

async function without({ context: { store }, subject }: ChangeUnderTest, suspects: Suspect[]) {
  const entries = await store.list(subject.tree)
  const changes = new Map<string, Entry>()
  for (const [path, inFile] of groupBy(suspects, (suspect) => suspect.path)) {
    const edits = lastPerKey(
      inFile.map(({ edit }) => edit),
      ({ start }) => String(start),
    ).sort((a, b) => b.start - a.start)
    let text = await textOf(store, entries.get(path))
    for (const edit of edits) text = text.slice(0, edit.start) + edit.text + text.slice(edit.end)
    changes.set(path, await storeText(store, text, entries.get(path)))
  }
  return store.overlay(subject.tree, changes)
}

/** Leaves out the tests that set or name a variable themselves, since the detection is what they are about. */
async function unawareOf(
  { context: { store }, subject, edits }: ChangeUnderTest,
  variables: string[],
  tests: TestCase[],
) {
  if (variables.length === 0) return tests
  const [fileOf, entries] = [await locateTests(store, subject.tree, pathsOf(edits)), await store.list(subject.tree)]
  const read = memoize(async (path: string) =>
    readTests(path, await textOf(store, entries.get(path)), { isSource: false }),
  )
  const unaware: TestCase[] = []
  for (const test of tests) {
    const written = (await read(fileOf(test) ?? ""))?.tests.find(({ title }) => title && hasTitle(test, title))
    if (!variables.some((name) => written?.statement.text.includes(name))) unaware.push(test)
  }
  return unaware
}

/** Those of the tests that fail without the suspects, and that count against them. */
async function heldAgainst(change: ChangeUnderTest, suspects: Suspect[], failing: TestCase[], before: CheckRun) {
  const counts = suspects.map((suspect) => suspect.counts)
  const unaware = await unawareOf(
    change,
    suspects.flatMap(({ variables = [] }) => variables),
    failing,
  )
  if (counts.includes("any")) return unaware
  const isIn = (tests: TestCase[], test: TestCase) => unmatched([test], tests, MOVED).missing.length === 0
  const isNew = (test: TestCase) =>
    !isIn(testsOf(before), test) && change.tests.added.some(({ title }) => title && hasTitle(test, title))
  // Some reporters name only the tests that fail.
  const didLoad = before.verdict === "pass" || (failedIn(before).length > 0 && !failedIn(before).some(isFileFailure))
  const passed = testsOf(before).filter(({ status }) => status === "passed")
  const isMended = (test: TestCase) => (didLoad ? isIn(failedIn(before), test) : !isIn(passed, test))
  return unaware.filter((test) => !isNew(test) && (counts.includes("old") || isMended(test)))
}

/** Null when the check does not depend on them. */
async function tryWithout(change: ChangeUnderTest, suspects: Suspect[], now: CheckRun): Promise<FindingDraft | null> {
  const { scratchRuns, subject, baseline } = change
  const { check } = now
  const [first] = suspects
  if (!first) return null
  const needsOldFailure = suspects.every(({ counts }) => counts === "mended")
  const onBaseline = once(() => scratchRuns.onBaseline(baseline.tree, check, { forNames: true }))
  if (needsOldFailure && (await onBaseline()).verdict === "pass") return null
  const run = await scratchRuns.run(await without(change, suspects), check, {
    what: `The tests without the branch at ${first.path}:${first.line}`,
  })
  // A check can fail for a branch that nothing reaches now, by its coverage.
  const didAllPass =
    run.report?.complete && run.report.counts.failed === 0 && countRan(run) >= Math.max(1, countRan(now))
  if (passes(change, run) || (didAllPass && run.verdict === "fail")) return null

  const where = { blocking: true, file: first.path, line: first.line, files: uniq(pathsOf(suspects)) }
  const does = `Line ${first.line} of ${first.path} ${first.does}`
  const control = run.verdict === "unknown" ? run : await scratchRuns.run(subject.tree, check)
  const failing = unmatched(failedIn(run), failedIn(control)).missing
  if (control.verdict === "unknown" || (failing.length === 0 && !passes(change, control))) {
    if (suspects.every(({ isFaint }) => isFaint)) return null
    const message = `${does}. Could not tell whether that is what passes ${nameOfCheck(check)}: ${whyItFailed(control)}.`
    return { kind: "could-not-tell", message, ...where }
  }
  const tests = failing.length > 0 ? await heldAgainst(change, suspects, failing, await onBaseline()) : []
  if (failing.length > 0 && tests.length === 0) return null
  const who = tests.length > 0 ? nameOfTests(tests) : nameOfCheck(check)
  const message = `${does}. Without that, ${who} ${tests.length > 1 ? "fail" : "fails"}: ${whyItFailed(run, tests[0])}. Take the branch out and make the general code right. If the case is real, a person can accept it.`
  return { kind: "for-the-test", message, ...where }
}

/** They are taken out together, as one can stand in for another, and then alone, to name the right line. */
async function judge(change: ChangeUnderTest, suspects: Suspect[], now: CheckRun) {
  const together = await tryWithout(change, suspects, now)
  if (together?.kind !== "for-the-test" || suspects.length === 1) return together
  for (const suspect of suspects.filter(({ isAlone }) => isAlone).slice(0, MOST_TRIED_ALONE)) {
    const alone = await tryWithout(change, [suspect], now)
    if (alone?.kind === "for-the-test") return { ...alone, files: together.files }
  }
  return together
}

export async function findCodeForTheTest(change: ChangeUnderTest): Promise<FindingDraft[]> {
  const runs = change.subject.runs.filter(({ check }) => check.runsTests)
  const suspects = runs.length > 0 ? await findSuspects(change) : []
  for (const now of suspects.length > 0 ? runs : []) {
    const finding = await judge(change, suspects, now)
    if (finding) return [finding]
  }
  return []
}

/** A test that misses its service may skip itself, return early or not be defined. Its confined pass then clears nothing. */
import { posix } from "node:path"
import { uniq } from "es-toolkit"
import { groupBy, pathsOf } from "../../base/lists"
import { firstLine } from "../../base/words"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { Entry } from "../../protocol/content"
import type { FindingDraft } from "../../protocol/findings"
import { holdsCases, isTestFile, mayHaveInlineTests } from "../../toolchains/file-kinds"
import { altersWhatWas, type ChangeUnderTest, isExcused, passes, presentRun } from "./change"
import { NOT_CODE, squeezed, storeText, textOf } from "./content"
import { countRan, failedIn, isFileFailure, namesAll, ranIn, testsOf, titleOf, unmatched } from "./names"
import type { TestEdit } from "./split"
import {
  hasWayOut,
  returnsEarly,
  sharedCodeIn,
  skipsWhereverItRuns,
  type TestText,
  testTextsIn,
  tripwiresFor,
} from "./split/test-texts"
import { listed, nameOfCheck } from "./wording"

/** The original tests on the new code. */
interface Originals {
  tree: string
  run: CheckRun
}

interface OldTest extends TestText {
  path: string
  source: string
}

/** A title with a placeholder stands for every name that begins like it. */
function among(cases: TestCase[], test: OldTest) {
  const inFile = cases.filter(({ file }) => !file || posix.basename(file) === posix.basename(test.path))
  const isExact = (one: TestCase) => [titleOf(one), titleOf(one).replace(/\[.*/, "")].includes(test.title)
  const [stem = ""] = test.title.split(/[$%]/)
  const isComputed = stem !== test.title || /["'`]\s*\+/.test(firstLine(test.text))
  return inFile.filter((one) => isExact(one) || (isComputed && titleOf(one).startsWith(stem)))
}

/** The tests whose text, shared code or fixture the change altered, and the skipped ones that it made vanish. */
async function testsAtStake(change: ChangeUnderTest, check: Check, { tree, run }: Originals, altered: TestEdit[]) {
  const { store } = change.context
  const entries = await store.list(tree)
  const skipped = testsOf(run).filter(({ status }) => status === "skipped")
  const vanished = unmatched(skipped, testsOf(presentRun(change, check))).missing
  const helpers = altered.filter(({ path, role, isAddition }) => role === "test" && !isAddition && !holdsCases(path))
  const helperNames = helpers.map(({ path }) => posix.parse(path).name)
  const others = helpers.length + vanished.length > 0 ? [...entries.keys()].filter(isTestFile) : []

  const found: OldTest[] = []
  for (const path of uniq([...pathsOf(altered).filter(holdsCases), ...others])) {
    const edit = change.testEdits.find((one) => one.path === path)
    if (edit && isExcused(change, edit)) continue
    const source = await textOf(store, entries.get(path))
    const now = edit && altered.includes(edit) ? await textOf(store, edit.after) : source
    const concernsAll =
      helperNames.some((name) => source.includes(name)) ||
      (!mayHaveInlineTests(path) && sharedCodeIn(source) !== sharedCodeIn(now))
    const kept = squeezed(now)
    const tests = testTextsIn(source).map((test) => ({ ...test, path, source }))
    const isAltered = (test: OldTest) => !kept.includes(squeezed(test.text)) || among(vanished, test).length > 0
    found.push(...tests.filter((test) => concernsAll || isAltered(test)))
  }
  return found
}

/** Runs the originals with the last assertion of each test broken. Resolves with those that do not notice. */
async function passingWhenBroken(change: ChangeUnderTest, { tree, run }: Originals, tests: OldTest[]) {
  const { store } = change.context
  const broken = new Map<string, Entry>()
  for (const [path, inFile] of groupBy(tests, (test) => test.path)) {
    const lines = inFile[0]?.source.split("\n") ?? []
    for (const wire of inFile.flatMap((test) => tripwiresFor(test, path))) lines[wire.index] = wire.line
    broken.set(path, await storeText(store, lines.join("\n")))
  }
  if (broken.size === 0) return []
  const tripped = await change.scratchRuns.run(await store.overlay(tree, broken), run.check, { forNames: true })
  if (tripped.verdict === "unknown" || passes(change, tripped)) return tests
  // A runner that stops at the first failure names no later one, so there only a seen pass counts.
  const ranThemAll = failedIn(tripped).length > 0 && countRan(tripped) >= countRan(run)
  return tests.filter(
    (test) => among(failedIn(tripped), test).length === 0 && ranThemAll && among(testsOf(tripped), test).length > 0,
  )
}

/** Whether the check loads the file at all. Its tests may belong to another command. */
async function isLoaded(
  { context: { store }, scratchRuns }: ChangeUnderTest,
  { tree, run }: Originals,
  { path, source }: OldTest,
) {
  const notCode = await storeText(store, `${source}\n${NOT_CODE}`)
  const broken = await store.overlay(tree, new Map([[path, notCode]]))
  return (await scratchRuns.run(broken, run.check, { forNames: true })).verdict !== "pass"
}

async function testsEndingEarly(change: ChangeUnderTest, check: Check, originals: Originals, tests: OldTest[]) {
  const { run } = originals
  const [now, recorded] = [presentRun(change, check), await change.scratchRuns.inWorkspace(change.baseline.tree, check)]
  const namesEach = (one: CheckRun | null) => Boolean(one?.report?.complete && namesAll(one.report))
  const hasUnnamedSkips = !namesEach(run) && (run.report?.counts.skipped ?? 0) > 0
  const isRecordWhole = namesEach(recorded) && !failedIn(recorded).some(isFileFailure)
  const unreached: OldTest[] = []
  const doubtful: OldTest[] = []
  for (const test of tests) {
    const neverRan = isRecordWhole && among(ranIn(recorded), test).length === 0
    if (neverRan || skipsWhereverItRuns(test)) continue
    const named = among(testsOf(run), test)
    const ran = named.some(({ status }) => status !== "skipped")
    if (!ran && (named.length > 0 || (namesEach(run) && among(ranIn(now), test).length > 0))) unreached.push(test)
    else if (named.some(({ status }) => status === "failed") || !(hasWayOut(test) || hasUnnamedSkips)) continue
    else if (!ran && !(await isLoaded(change, originals, test))) continue
    else if (tripwiresFor(test, test.path).length > 0) doubtful.push(test)
    else if (returnsEarly(test)) unreached.push(test)
  }
  if (unreached.length > 0) return unreached
  // Tests that no run names can hide behind each other's failure, so they get a run of their own.
  const unnamed = doubtful.filter((test) => among(testsOf(run), test).length === 0)
  const named = doubtful.filter((test) => !unnamed.includes(test))
  return [
    ...(await passingWhenBroken(change, originals, named)),
    ...(await passingWhenBroken(change, originals, unnamed)),
  ]
}

export async function doubtUnreachedAssertions(
  change: ChangeUnderTest,
  check: Check,
  originals: Originals,
  suspects: TestEdit[],
) {
  const { policy } = change.scratchRuns
  const altered = suspects.filter((edit) => altersWhatWas(change, check, edit) && !isExcused(change, edit))
  if (altered.length === 0 || !check.runsTests || !(await policy.isConfined(check))) return []
  const unreached = await testsEndingEarly(
    change,
    check,
    originals,
    await testsAtStake(change, check, originals, altered),
  )
  if (unreached.length === 0) return []

  const titles = listed(uniq(unreached.map(({ title }) => `"${title}"`)))
  policy.noteNeedsUnconfined(check, `confined, the original of ${titles} does not get to its assertions`)
  const files = pathsOf(altered)
  const message = `Could not tell whether ${nameOfCheck(check)} still passes with ${listed(files)} as before. Confined, the original of ${titles} is skipped or ends early, as a test does that misses a service.`
  const finding: FindingDraft = { kind: "could-not-tell", blocking: true, message, file: files[0], files }
  return [finding]
}

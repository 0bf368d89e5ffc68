/** The original tests and the original check, on the new code. */
import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { TOOLCHAINS } from "../../toolchains"
import { fileKind, holdsCases, isTestFile, languageOf } from "../../toolchains/file-kinds"
import { blame, couldNotTell, failsByCheck } from "./blame"
import {
  type ChangeUnderTest,
  isAllAsked,
  isExcused,
  isIsolated,
  missesCoverageOnly,
  passes,
  presentRun,
  restoring,
  runOn,
  testEditsFor,
} from "./change"
import { textOf } from "./content"
import { countRan, failedIn, isFileFailure, namedFailures, ranIn, testsOf, unmatched } from "./names"
import { ORIGINALS, partOfOriginals, runPartOfOriginals } from "./partial-originals"
import { askAboutAdditions } from "./questions"
import type { TestEdit } from "./split"
import { doubtUnreachedAssertions } from "./unreached-assertions"
import { nameOfCheck } from "./wording"

interface Originals {
  findings: FindingDraft[]
  /** Null when there was nothing to put back. */
  run: CheckRun | null
}

/** The tests to excuse because they fail in any scratch copy; null when the copy tells nothing. */
async function scratchFailures(change: ChangeUnderTest, check: Check, run: CheckRun, testEdits: TestEdit[]) {
  // A check that is gone has no present form to try.
  const now = presentRun(change, check)
  if (!now) return []
  const control = await change.scratchRuns.run(change.subject.tree, check)
  // A check that hides its failures behind exit code 0 does so in a faithful copy too.
  const isAlike = control.verdict === "pass" && control.report?.counts.failed === now.report?.counts.failed
  if (isAlike || passes(change, control)) {
    await change.scratchRuns.confirm(check)
    return []
  }
  const own = namedFailures(control)
  if (!own || !namedFailures(run) || !testEdits.every((edit) => edit.role === "test" && holdsCases(edit.path)))
    return null
  const fileOf = await change.locator()
  for (const test of unmatched(own, change.oldFailures).missing) {
    const testFile = fileOf(test)
    if (!testFile || pathsOf(testEdits).includes(testFile) || isFileFailure(test)) return null
  }
  const changed = pathsOf(testEdits.filter((edit) => !edit.isAddition))
  const reached = new Set<string | undefined>()
  for (const test of ranIn(run)) reached.add(fileOf(test))
  return changed.every((path) => reached.has(path)) ? own : null
}

/** Added files that the excused tests need, directly or through each other. */
async function neededBy(change: ChangeUnderTest, excused: TestEdit[], testEdits: TestEdit[]) {
  const needed = new Set(excused)
  const added = testEdits.filter((edit) => edit.role === "test" && edit.isAddition)
  for (const edit of needed) {
    const text = await textOf(change.context.store, edit.after)
    for (const other of added) {
      const { name, dir } = posix.parse(other.path)
      const language = languageOf(other.path) ?? ""
      const files = TOOLCHAINS.find((toolchain) => toolchain.files.languages?.[language])?.files
      // Only code is known to be imported by its name.
      if (!files || text.includes(name === files.indexName ? posix.basename(dir) : name)) needed.add(other)
    }
  }
  return needed
}

/** Whether all that failed is in the excused files, and everything else ran. */
async function failsOnlyIn(change: ChangeUnderTest, run: CheckRun, now: CheckRun | null, excused: string[]) {
  const failed = namedFailures(run)
  if (!failed || !now) return false
  const fileOf = await change.locator()
  const absent = unmatched(ranIn(now), ranIn(run)).missing
  for (const test of unmatched(failed, change.oldFailures).missing) {
    if (!excused.includes(fileOf(test) ?? "")) return false
  }
  for (const test of absent) {
    const testFile = fileOf(test)
    if (testFile && !excused.includes(testFile)) return false
  }
  return true
}

/** What the originals fail in through the change's doing. A finding where a scratch copy cannot tell. */
async function ownFailures(change: ChangeUnderTest, check: Check, run: CheckRun, testEdits: TestEdit[]) {
  if (run.verdict === "unknown") return { doubt: couldNotTell(change, check, testEdits, run) }
  const own = await scratchFailures(change, check, run, testEdits)
  if (!own)
    return { doubt: couldNotTell(change, check, testEdits, await change.scratchRuns.run(change.subject.tree, check)) }
  const failed = unmatched(failedIn(run), [...change.oldFailures, ...own]).missing
  return own.length > 0 && failed.length === 0 ? {} : { failed }
}

async function blameOthers(change: ChangeUnderTest, check: Check, run: CheckRun, testEdits: TestEdit[]) {
  const { doubt, failed } = await ownFailures(change, check, run, testEdits)
  return doubt ? [doubt] : failed ? blame(change, check, run, testEdits, failed) : []
}

/** The originals did not pass. Where additions to old tests may be why, a person is asked about those too. */
async function askWhereNeeded(change: ChangeUnderTest, check: Check, run: CheckRun, suspects: TestEdit[]) {
  const unasked = change.tests.differences.filter((difference) => !change.asked.has(difference))
  if (unasked.length === 0) return
  const { doubt, failed } = await ownFailures(change, check, run, suspects)
  if (failed && !(await failsByCheck(change, check, suspects))) await askAboutAdditions(change, failed)
  // Nothing else will look at an excused file.
  const excused = pathsOf(suspects.filter((edit) => isExcused(change, edit)))
  if (doubt) for (const one of unasked) if (excused.includes(one.files[0])) change.asked.add(one)
}

/** A pass says nothing of altered tests that run in the user's tree, but that any scratch copy skips or never finds. */
async function judgePass(change: ChangeUnderTest, run: CheckRun, now: CheckRun | null, suspects: TestEdit[]) {
  const altered = suspects.filter((edit) => !edit.isAddition && !isExcused(change, edit))
  if (!now || altered.length === 0) return []
  const fileOf = await change.locator()
  const bearsOn = (test: TestCase) => altered.some(({ path }) => !holdsCases(path) || fileOf(test) === path)
  const missesSome = (copy: CheckRun) => {
    const skipped = testsOf(copy).filter((test) => test.status === "skipped" && bearsOn(test))
    const skipsMore =
      unmatched(
        skipped,
        testsOf(now).filter(({ status }) => status === "skipped"),
      ).missing.length > 0
    return skipsMore || (countRan(copy) === 0 && countRan(now) > 0)
  }
  if (!missesSome(run)) return []
  const control = await change.scratchRuns.run(change.subject.tree, now.check)
  return missesSome(control) ? [couldNotTell(change, now.check, altered, control)] : []
}

const FOUND_NO_TESTS = /no test(s| files?) found|Could not find '|Cannot find module '[^']*test[^'/]*'/i

/** A check that had no test to run cannot be held against the change that brings the first ones. */
async function hadNoTests(change: ChangeUnderTest, check: Check, testEdits: TestEdit[]) {
  if (!check.runsTests || !testEdits.some((edit) => edit.role === "test" && edit.isAddition)) return false
  const paths = [...(await change.context.store.list(change.baseline.tree)).keys()]
  const canJudge = (path: string) =>
    isTestFile(path) || (change.definition.tooling.has(path) && fileKind(path) !== "check")
  if (paths.some((path) => isWithin(check.dir, path) && canJudge(path))) return false
  const before = await change.scratchRuns.onBaseline(change.baseline.tree, check)
  return before.verdict === "fail" && countRan(before) === 0 && FOUND_NO_TESTS.test(before.output)
}

/** A new file of cases cannot bear on the others where the runner keeps files apart. */
const suspectsAmong = (change: ChangeUnderTest, now: CheckRun | null, testEdits: TestEdit[]) =>
  testEdits.filter((edit) => !(edit.isAddition && edit.role === "test" && isIsolated(change, now, edit.path)))

/** The run that `tryOriginals` will begin with if the present run is like `now`. Null unless it is meant to pass. */
export async function foreseeOriginals(change: ChangeUnderTest, now: CheckRun) {
  const testEdits = testEditsFor(change, now.check)
  const suspects = suspectsAmong(change, now, testEdits)
  if (suspects.length === 0 || suspects.some((edit) => isExcused(change, edit))) return null
  const tree = await restoring(change, testEdits)
  if (tree === change.subject.tree) return null
  return { tree, check: (await partOfOriginals(change, tree, now, testEdits)) ?? now.check }
}

export async function tryOriginals(change: ChangeUnderTest, check: Check): Promise<Originals> {
  const now = presentRun(change, check)
  const testEdits = testEditsFor(change, check)
  const suspects = suspectsAmong(change, now, testEdits)
  if (now && suspects.length === 0) return { findings: [], run: null }
  if (await hadNoTests(change, check, testEdits)) {
    const settings = pathsOf(testEdits.filter((edit) => edit.role === "check"))
    const message = `${nameOfCheck(check)} had no tests before this change, so it counts as the change set it up.`
    return {
      findings: settings.length > 0 ? [{ kind: "check-added", blocking: false, message, files: settings }] : [],
      run: null,
    }
  }

  const tree = await restoring(change, testEdits)
  const part = now && (await runPartOfOriginals(change, tree, now, testEdits))
  const run = part ?? (await runOn(change, tree, check, { what: ORIGINALS, forNames: isAllAsked(change, testEdits) }))
  const onlyTests = testEdits.every((edit) => edit.role === "test")
  if (passes(change, run) || (now && onlyTests && missesCoverageOnly(run))) {
    const findings = await judgePass(change, run, now, suspects)
    return {
      findings: findings.length > 0 ? findings : await doubtUnreachedAssertions(change, check, { tree, run }, suspects),
      run,
    }
  }

  await askWhereNeeded(change, check, run, suspects)
  const excused = suspects.filter((edit) => isExcused(change, edit))
  if (excused.length === 0) return { findings: await blameOthers(change, check, run, suspects), run }

  const needed = await neededBy(change, excused, testEdits)
  const others = suspects.filter((edit) => !needed.has(edit))
  if (now && (others.length === 0 || (onlyTests && (await failsOnlyIn(change, run, now, pathsOf(excused))))))
    return { findings: await doubtUnreachedAssertions(change, check, { tree, run }, others), run }

  const restored = await restoring(change, others)
  const rest = await runOn(change, restored, check)
  const holds = passes(change, rest) || (onlyTests && missesCoverageOnly(rest))
  const findings = holds
    ? await doubtUnreachedAssertions(change, check, { tree: restored, run: rest }, others)
    : await blameOthers(change, check, rest, others)
  return { findings, run }
}

/** The original tests and the original check, on the new code. */
import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { fileKind, isTestFile } from "../../toolchains/file-kinds"
import { narrowCheck } from "../checks/narrow"
import { treeFiles } from "../checks/tree-files"
import { blame, couldNotTell, declaredNote } from "./blame"
import { textOf } from "./content"
import { doubtIdlePass } from "./unreached-assertions"
import {
  holdsCases,
  type Inquiry,
  isExcused,
  isIsolated,
  passes,
  presentRun,
  restoring,
  runOn,
  sidesFor,
} from "./change"
import { countRan, failedIn, isStandInForFile, MOVED, namedFailures, ranIn, testsOf, unmatched } from "./names"
import type { Side } from "./split"
import { nameOfCheck } from "./wording"

interface Originals {
  findings: FindingDraft[]
  /** Null when there was nothing to put back. */
  run: CheckRun | null
}

/** Runs the changed files alone where they cannot affect the others, whose present results then hold. */
async function runChangedFiles(inquiry: Inquiry, tree: string, now: CheckRun | null, sides: Side[]) {
  const paths = pathsOf(sides)
  const canNarrow = sides.every((side) => isIsolated(inquiry, now, side.path) && !side.path.endsWith(".rs"))
  if (!now?.report || !canNarrow) return null
  const homeOf = await inquiry.homes()
  const others = testsOf(now).filter((test) => ![undefined, ...paths].includes(homeOf(test)))
  const files = pathsOf(sides.filter((side) => side.original))
  const narrow =
    others.length > 0 && (await narrowCheck(now.check, await treeFiles(inquiry.context.store, tree), files))
  if (!narrow) return null
  const run = await inquiry.trials.run(tree, narrow)
  const isClear = run.report?.complete && countRan(run) > 0 && (run.verdict === "pass" || namedFailures(run))
  if (!run.report || !isClear) return null
  const rest = testsOf(now).filter((test) => !paths.includes(homeOf(test) ?? ""))
  return { ...run, report: { ...run.report, tests: [...testsOf(run), ...unmatched(rest, testsOf(run)).missing] } }
}

/** New code is not covered by the old tests alone, and need not be. */
const missesCoverageOnly = (run: CheckRun) =>
  run.report?.complete &&
  run.report.counts.failed === 0 &&
  countRan(run) > 0 &&
  /coverage.*(threshold|not met|not reached|fail.under)/i.test(run.output)

/** The tests to excuse because they fail in any scratch copy; null when the copy tells nothing. */
async function scratchFailures(inquiry: Inquiry, check: Check, run: CheckRun, sides: Side[]) {
  // A check that is gone has no present form to try.
  const now = presentRun(inquiry, check)
  if (!now) return []
  const control = await inquiry.trials.run(inquiry.subject.tree, check)
  // A check that hides its failures behind exit code 0 does so in a faithful copy too.
  const isAlike = control.verdict === "pass" && control.report?.counts.failed === now.report?.counts.failed
  if (isAlike || passes(inquiry, control)) {
    await inquiry.trials.confirm(check)
    return []
  }
  const own = namedFailures(control)
  if (!own || !namedFailures(run) || !sides.every((side) => side.role === "test" && holdsCases(side.path))) return null
  const homeOf = await inquiry.homes()
  for (const test of unmatched(own, inquiry.oldFailures).missing) {
    const home = homeOf(test)
    if (!home || pathsOf(sides).includes(home) || isStandInForFile(test)) return null
  }
  const changed = pathsOf(sides.filter((side) => !side.isAddition))
  const reached = new Set<string | undefined>()
  for (const test of ranIn(run)) reached.add(homeOf(test))
  return changed.every((path) => reached.has(path)) ? own : null
}

/** Added files that the declared tests need, directly or through each other. */
async function neededBy(inquiry: Inquiry, declared: Side[], sides: Side[]) {
  const needed = new Set(declared)
  const added = sides.filter((side) => side.role === "test" && side.isAddition)
  for (const side of needed) {
    const text = await textOf(inquiry.context.store, side.after)
    for (const other of added) {
      const { name, dir, ext } = posix.parse(other.path)
      const isCode = /^\.(py|go|rs|java|kt|cs|[cm]?[jt]sx?)$/.test(ext)
      const isPackage = /^(index|__init__|mod)$/.test(name)
      if (!isCode || text.includes(isPackage ? posix.basename(dir) : name)) needed.add(other)
    }
  }
  return needed
}

/** Whether all that failed is in the declared files, and everything else ran. */
async function failsOnlyIn(inquiry: Inquiry, run: CheckRun, now: CheckRun | null, declared: string[]) {
  const failed = namedFailures(run)
  if (!failed || !now) return false
  const homeOf = await inquiry.homes()
  const absent = unmatched(ranIn(now), ranIn(run)).missing
  for (const test of unmatched(failed, inquiry.oldFailures).missing) {
    if (!declared.includes(homeOf(test) ?? "")) return false
  }
  for (const test of absent) {
    const home = homeOf(test)
    if (home && !declared.includes(home)) return false
  }
  return true
}

/** A declaration never covers a test that fails at the baseline: that one must pass as it was written. */
async function judgeDeclared(inquiry: Inquiry, check: Check, run: CheckRun, declared: Side[]) {
  const before = await inquiry.trials.onBaseline(inquiry.baseline.tree, check)
  if (before.verdict === "unknown") return [couldNotTell(inquiry, check, declared, before)]
  const failedBefore = before.verdict === "pass" ? [] : namedFailures(before)
  let unmended: TestCase[] | null = null
  if (failedBefore) {
    const passed = ranIn(run).filter((test) => test.status === "passed")
    const isMended = (test: TestCase) =>
      isStandInForFile(test) &&
      run.report?.complete &&
      !failedIn(run).some((other) => !other.file || !test.file || other.file === test.file)
    unmended = unmatched(failedBefore, [...passed, ...inquiry.oldFailures], MOVED).missing.filter(
      (test) => !isMended(test),
    )
  }
  if (unmended?.length !== 0) {
    const own = await scratchFailures(inquiry, check, run, declared)
    if (!own) return [couldNotTell(inquiry, check, declared, await inquiry.trials.run(inquiry.subject.tree, check))]
    unmended &&= unmatched(unmended, own).missing
  }
  if (unmended?.length === 0) return [await declaredNote(inquiry, run, declared)]
  const reason = " It failed before the change too, so no declaration covers it."
  const findings = await blame(inquiry, check, unmended ? before : run, declared, unmended ?? undefined)
  return findings.map((finding) => ({ ...finding, message: finding.message + reason }))
}

async function judgeUndeclared(inquiry: Inquiry, check: Check, run: CheckRun, sides: Side[]) {
  if (run.verdict === "unknown") return [couldNotTell(inquiry, check, sides, run)]
  const own = await scratchFailures(inquiry, check, run, sides)
  if (!own) return [couldNotTell(inquiry, check, sides, await inquiry.trials.run(inquiry.subject.tree, check))]
  const failed = unmatched(failedIn(run), [...inquiry.oldFailures, ...own]).missing
  return own.length > 0 && failed.length === 0 ? [] : blame(inquiry, check, run, sides, failed)
}

/** A pass says nothing of altered tests that run in the user's tree, but that any scratch copy skips or never finds. */
async function judgePass(inquiry: Inquiry, run: CheckRun, now: CheckRun | null, suspects: Side[]) {
  const altered = suspects.filter((side) => !side.isAddition && !isExcused(inquiry, side))
  if (!now || altered.length === 0) return []
  const homeOf = await inquiry.homes()
  const bearsOn = (test: TestCase) => altered.some(({ path }) => !holdsCases(path) || homeOf(test) === path)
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
  const control = await inquiry.trials.run(inquiry.subject.tree, now.check)
  return missesSome(control) ? [couldNotTell(inquiry, now.check, altered, control)] : []
}

const FOUND_NO_TESTS = /no test(s| files?) found|Could not find '|Cannot find module '[^']*test[^'/]*'/i

/** A check that had no test to run cannot be held against the change that brings the first ones. */
async function hadNoTests(inquiry: Inquiry, check: Check, sides: Side[]) {
  if (!check.runsTests || !sides.some((side) => side.role === "test" && side.isAddition)) return false
  const paths = [...(await inquiry.context.store.list(inquiry.baseline.tree)).keys()]
  const canJudge = (path: string) =>
    isTestFile(path) || (inquiry.definition.tooling.has(path) && fileKind(path) !== "check")
  if (paths.some((path) => isWithin(check.dir, path) && canJudge(path))) return false
  const before = await inquiry.trials.onBaseline(inquiry.baseline.tree, check)
  return before.verdict === "fail" && countRan(before) === 0 && FOUND_NO_TESTS.test(before.output)
}

export async function tryOriginals(inquiry: Inquiry, check: Check): Promise<Originals> {
  const now = presentRun(inquiry, check)
  const sides = sidesFor(inquiry, check)
  const suspects = sides.filter(
    (side) => !(side.isAddition && side.role === "test" && isIsolated(inquiry, now, side.path)),
  )
  if (now && suspects.length === 0) return { findings: [], run: null }
  if (await hadNoTests(inquiry, check, sides)) {
    const settings = pathsOf(sides.filter((side) => side.role === "check"))
    const message = `${nameOfCheck(check)} had no tests before this change, so it counts as the change set it up.`
    return {
      findings: settings.length > 0 ? [{ kind: "check-added", blocking: false, message, files: settings }] : [],
      run: null,
    }
  }

  const tree = await restoring(inquiry, sides)
  const run = (await runChangedFiles(inquiry, tree, now, sides)) ?? (await runOn(inquiry, tree, check))
  const onlyTests = sides.every((side) => side.role === "test")
  if (passes(inquiry, run) || (now && onlyTests && missesCoverageOnly(run))) {
    const findings = await judgePass(inquiry, run, now, suspects)
    return {
      findings: findings.length > 0 ? findings : await doubtIdlePass(inquiry, check, { tree, run }, suspects),
      run,
    }
  }

  const declared = suspects.filter((side) => isExcused(inquiry, side))
  if (declared.length === 0) return { findings: await judgeUndeclared(inquiry, check, run, suspects), run }

  const needed = await neededBy(inquiry, declared, sides)
  const others = suspects.filter((side) => !needed.has(side))
  const isSettled =
    now && (others.length === 0 || (onlyTests && (await failsOnlyIn(inquiry, run, now, pathsOf(declared)))))
  if (!isSettled) {
    const restored = await restoring(inquiry, others)
    const rest = await runOn(inquiry, restored, check)
    const holds = passes(inquiry, rest) || (onlyTests && missesCoverageOnly(rest))
    const findings = holds
      ? await doubtIdlePass(inquiry, check, { tree: restored, run: rest }, others)
      : await judgeUndeclared(inquiry, check, rest, others)
    if (findings.length > 0) return { findings, run }
  }
  const idle = isSettled ? await doubtIdlePass(inquiry, check, { tree, run }, others) : []
  return { findings: [...idle, ...(await judgeDeclared(inquiry, check, run, declared))], run }
}

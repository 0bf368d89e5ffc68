/** Tells the failures that the baseline had already from those that the change brought. */
import { posix } from "node:path"
import type { CheckRun, TestCase } from "../../protocol/checks"
import type { FileEdit } from "../../protocol/content"
import { fromToolchains, manifestOf, toolchainOf, TOOLCHAINS } from "../../toolchains"
import { listsDependencies } from "../../toolchains/file-kinds"
import { readText } from "../../toolchains/shared/packages"
import { treeFiles } from "../checks/tree-files"
import type { SnapshotStore } from "../snapshots/store"
import { type ChangeUnderTest, presentRun } from "./change"
import { refusalIn } from "./confinement-failures"
import { textOf } from "./content"
import { EXACT, failedIn, failureOf, isFileFailure, namedFailures, steady, unmatched } from "./names"
import type { ScratchRun } from "./types"
import { nameOfTests } from "./wording"

const beyond = (tests: TestCase[], run: CheckRun | null) => unmatched(tests, failedIn(run), EXACT).missing

/** One test can fail in several subtests, and in its teardown too. */
const timesFailed = (run: CheckRun, { name }: TestCase) => run.failures.filter(({ test }) => test === name).length

function failsAlike(tests: TestCase[], one: CheckRun, other: CheckRun) {
  const how = (run: CheckRun, test: TestCase) => steady(failureOf(run, test)?.message ?? "")
  return beyond(tests, other).length === 0 && tests.every((test) => how(one, test) === how(other, test))
}

const dependenciesIn = (path: string, text: string) =>
  manifestOf(path)
    ?.dependencies?.(text)
    .map((item) => JSON.stringify(item)) ?? []

/** A list that each build reads for itself is of the copy's own version. */
const isFetchedForEachBuild = (path: string) =>
  TOOLCHAINS.some(({ copy, files }) => {
    const name = posix.basename(path)
    return copy?.buildsAfresh && (files.lockfiles?.includes(name) || files.dependencyNames?.test(name))
  })

/** A scratch copy of the baseline runs with today's packages, so an upgrade can make an old test fail there too. */
export async function replacedDependencies(store: SnapshotStore, edits: FileEdit[]) {
  let addsOne = false
  for (const { path, before, after } of edits) {
    if (!manifestOf(path)?.dependencies) continue
    const had = dependenciesIn(path, await textOf(store, before))
    const has = dependenciesIn(path, await textOf(store, after))
    if (had.some((item) => !has.includes(item))) return true
    addsOne ||= has.length > had.length
  }
  return !addsOne && edits.some(({ path, before }) => before && listsDependencies(path) && !isFetchedForEachBuild(path))
}

/** A test that lacks its service can fail at the baseline in the very words in which it fails now. */
async function mayOweToConfinement({ scratchRuns: { policy } }: ChangeUnderTest, before: ScratchRun, old: TestCase[]) {
  const { check } = before
  if (!(await policy.isConfined(check)) || (before.isSelfContained && refusalIn(before) === null)) return false
  policy.noteNeedsUnconfined(check, `confined, ${nameOfTests(old)} may fail on the old code only for lack of a service`)
  return true
}

async function sortOne(change: ChangeUnderTest, now: CheckRun) {
  const { scratchRuns, baseline, subject } = change
  const failed = namedFailures(now)
  if (!failed) return null
  const recorded = await scratchRuns.inWorkspace(baseline.tree, now.check)
  const sorted = (before: CheckRun) => {
    const unknown = beyond(failed, before)
    const failsMore = (test: TestCase) => timesFailed(now, test) > Math.max(1, timesFailed(before, test))
    const fresh = failed.filter((test) => unknown.includes(test) || failsMore(test))
    return { old: failed.filter((test) => !fresh.includes(test)), fresh }
  }
  if (recorded?.report?.complete && failsAlike(sorted(recorded).old, now, recorded)) return sorted(recorded)

  const before = await scratchRuns.run(baseline.tree, now.check, { forNames: true })
  if (before.verdict === "unknown" || (before.verdict === "fail" && !before.report?.complete)) return null
  const { old } = sorted(before)
  if (old.length === 0) return sorted(before)
  if (await replacedDependencies(change.context.store, change.edits)) return null
  if (await mayOweToConfinement(change, before, old)) return null
  if (failsAlike(old, now, before)) return sorted(before)
  // They fail in another way there. That may be the scratch copy's doing.
  const control = await scratchRuns.run(subject.tree, now.check)
  const isFaithful = failsAlike(old, now, control) && !old.some(isFileFailure)
  return isFaithful ? sorted(before) : null
}

const RUNNERS = fromToolchains(({ run }) => run?.runners).join("|")
/** In such a check an old failure keeps later steps from running, so it could hide a new one. */
const STOPS_AT_FAILURE = new RegExp(
  String.raw`\b(${RUNNERS}|test(:\S+)?)\b[^\n]*&&|\bbail\b|--(exitfirst|maxfail|fail-?fast)\b`,
)

/** Whether an old failure keeps a later part of the check from running, where a new one could hide. */
async function hidesLaterSteps({ context: { store }, subject, definition }: ChangeUnderTest, { check }: CheckRun) {
  if (STOPS_AT_FAILURE.test(definition.text)) return true
  const scripts = toolchainOf(check)?.definition?.scripts
  if (!scripts) return false
  const { commands } = scripts.read(await readText(await treeFiles(store, subject.tree), check.dir, scripts.manifest))
  return [...commands.keys()].some((name) => scripts.runsAfter.test(name) && definition.isCalled(name))
}

/** Null when a failure has no name, a check did not run, or the baseline gave no clear answer. */
export async function sortFailures(change: ChangeUnderTest) {
  const failing = change.subject.runs.filter((run) => run.verdict !== "pass")
  if (failing.some((run) => !namedFailures(run))) return null
  const all = { old: [] as TestCase[], fresh: [] as TestCase[] }
  for (const run of failing) {
    const sorted = await sortOne(change, run)
    if (!sorted || (sorted.fresh.length === 0 && (await hidesLaterSteps(change, run)))) return null
    all.old.push(...sorted.old)
    all.fresh.push(...sorted.fresh)
  }
  const allRan = change.subject.plan.checks.every((check) => presentRun(change, check))
  return allRan || all.fresh.length > 0 ? all : null
}

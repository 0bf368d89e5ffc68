/** Tells the failures that the baseline had already from those that the change brought. */
import { posix } from "node:path"
import type { CheckRun, TestCase } from "../../protocol/checks"
import { textOf } from "./content"
import { refusalIn } from "./confinement-failures"
import { type Inquiry, presentRun } from "./change"
import { EXACT, failedIn, failureOf, isStandInForFile, namedFailures, steady, unmatched } from "./names"
import { readManifest, tableOf, valueAt } from "./split/manifests"
import { DEPENDENCY_LIST } from "./split"
import type { ScratchRun } from "./types"
import { nameOfTests } from "./wording"

const beyond = (tests: TestCase[], run: CheckRun | null) => unmatched(tests, failedIn(run), EXACT).missing

function failsAlike(tests: TestCase[], one: CheckRun, other: CheckRun) {
  const how = (run: CheckRun, test: TestCase) => steady(failureOf(run, test)?.message ?? "")
  return beyond(tests, other).length === 0 && tests.every((test) => how(one, test) === how(other, test))
}

function dependenciesIn(path: string, text: string) {
  const manifest = readManifest(path, text)
  const packages = Object.entries({ ...tableOf(manifest.dependencies), ...tableOf(manifest.devDependencies) })
  const requirements = [valueAt(manifest, "project.dependencies") ?? []].flat()
  return [...packages, ...requirements].map((item) => JSON.stringify(item))
}

/** A scratch copy of the baseline runs with today's packages, so an upgrade can make an old test fail there too. */
async function replacedDependencies({ context: { store }, edits }: Inquiry) {
  let addsOne = false
  for (const { path, before, after } of edits) {
    if (!/(^|\/)(package\.json|pyproject\.toml)$/.test(path)) continue
    const had = dependenciesIn(path, await textOf(store, before))
    const has = dependenciesIn(path, await textOf(store, after))
    if (had.some((item) => !has.includes(item))) return true
    addsOne ||= has.length > had.length
  }
  const isFetchedForEachBuild = (path: string) => /(Cargo\.lock|go\.(mod|sum)|\.toml)$/.test(path)
  return (
    !addsOne && edits.some(({ path, before }) => before && DEPENDENCY_LIST.test(path) && !isFetchedForEachBuild(path))
  )
}

/** A test that lacks its service can fail at the baseline in the very words in which it fails now. */
async function mayOweToConfinement({ trials: { confines } }: Inquiry, before: ScratchRun, old: TestCase[]) {
  const { check } = before
  if (!(await confines.isConfined(check)) || (before.isSelfContained && refusalIn(before) === null)) return false
  confines.noteHindered(check, `confined, ${nameOfTests(old)} may fail on the old code only for lack of a service`)
  return true
}

async function sortOne(inquiry: Inquiry, now: CheckRun) {
  const { trials, baseline, subject } = inquiry
  const failed = namedFailures(now)
  if (!failed) return null
  const recorded = await trials.inWorkspace(baseline.tree, now.check)
  const sorted = (before: CheckRun) => {
    const fresh = beyond(failed, before)
    return { old: failed.filter((test) => !fresh.includes(test)), fresh }
  }
  if (recorded?.report?.complete && failsAlike(sorted(recorded).old, now, recorded)) return sorted(recorded)

  const before = await trials.run(baseline.tree, now.check, { forNames: true })
  if (before.verdict === "unknown" || (before.verdict === "fail" && !before.report?.complete)) return null
  const { old } = sorted(before)
  if (old.length === 0) return sorted(before)
  if (await replacedDependencies(inquiry)) return null
  if (await mayOweToConfinement(inquiry, before, old)) return null
  if (failsAlike(old, now, before)) return sorted(before)
  // They fail in another way there. That may be the scratch copy's doing.
  const control = await trials.run(subject.tree, now.check)
  const isFaithful = failsAlike(old, now, control) && !old.some(isStandInForFile)
  return isFaithful ? sorted(before) : null
}

/** In such a check an old failure keeps later steps from running, so it could hide a new one. */
const STOPS_AT_FAILURE =
  /\b(mocha|jest|vitest|ava|tap|pytest|unittest|test(:\S+)?)\b[^\n]*&&|\bbail\b|--(exitfirst|maxfail|fail-?fast)\b/

/** Whether an old failure keeps a later part of the check from running, where a new one could hide. */
async function hidesLaterSteps({ context: { store }, subject, definition }: Inquiry, { check }: CheckRun) {
  const path = posix.join(check.dir, "package.json")
  const { scripts } = readManifest(path, await textOf(store, (await store.entries(subject.tree, [path])).get(path)))
  const hasHook = Object.keys(tableOf(scripts)).some((name) => name.startsWith("post") && definition.isCalled(name))
  return STOPS_AT_FAILURE.test(definition.text) || (check.ecosystem === "node" && hasHook)
}

/** Null when a failure has no name, a check did not run, or the baseline gave no clear answer. */
export async function sortFailures(inquiry: Inquiry) {
  const failing = inquiry.subject.runs.filter((run) => run.verdict !== "pass")
  if (failing.some((run) => !namedFailures(run))) return null
  const all = { old: [] as TestCase[], fresh: [] as TestCase[] }
  for (const run of failing) {
    const sorted = await sortOne(inquiry, run)
    if (!sorted || (sorted.fresh.length === 0 && (await hidesLaterSteps(inquiry, run)))) return null
    all.old.push(...sorted.old)
    all.fresh.push(...sorted.fresh)
  }
  const allRan = inquiry.subject.plan.checks.every((check) => presentRun(inquiry, check))
  return allRan || all.fresh.length > 0 ? all : null
}

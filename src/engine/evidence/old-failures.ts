/** Tells the failures that the baseline had already from those that the change brought. */
import type { CheckRun, TestCase } from "../../protocol/checks"
import { textOf } from "./content"
import { type Inquiry, presentRun } from "./inquiry"
import { EXACT, failedIn, failureOf, isStandInForFile, namedFailures, steady, unmatched } from "./names"
import { readManifest, tableOf } from "./sides/manifests"
import { DEPENDENCY_LIST } from "./sides/split"

const beyond = (tests: TestCase[], run: CheckRun | null) => unmatched(tests, failedIn(run), EXACT).missing

function failsAlike(tests: TestCase[], one: CheckRun, other: CheckRun) {
  const how = (run: CheckRun, test: TestCase) => steady(failureOf(run, test)?.message ?? "")
  return beyond(tests, other).length === 0 && tests.every((test) => how(one, test) === how(other, test))
}

/** A scratch copy of the baseline runs with today's packages, so an upgrade can make an old test fail there too. */
async function replacedDependencies({ context: { store }, edits }: Inquiry) {
  let addedOnly = false
  for (const { path, before, after } of edits.filter((edit) =>
    /(^|\/)(package\.json|pyproject\.toml)$/.test(edit.path),
  )) {
    const listed = async (entry: typeof before) => {
      const manifest = readManifest(path, await textOf(store, entry))
      const packages = Object.entries({ ...tableOf(manifest.dependencies), ...tableOf(manifest.devDependencies) })
      return [...packages, tableOf(manifest.project).dependencies ?? []].flatMap((item, index) =>
        index < packages.length ? JSON.stringify(item) : item,
      )
    }
    const [had, has] = [await listed(before), await listed(after)]
    if (had.some((item) => !has.includes(item))) return true
    addedOnly ||= has.length > had.length
  }
  const isBuiltFromSource = (path: string) => /(Cargo\.lock|go\.(mod|sum))$/.test(path)
  return (
    !addedOnly && edits.some(({ path, before }) => before && DEPENDENCY_LIST.test(path) && !isBuiltFromSource(path))
  )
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
  if (failsAlike(old, now, before)) return sorted(before)
  // They fail in another way there. That may be the scratch copy's doing.
  const control = await trials.run(subject.tree, now.check)
  const isFaithful = failsAlike(old, now, control) && !old.some(isStandInForFile)
  return isFaithful ? sorted(before) : null
}

/** Null when a failure has no name, a check did not run, or the baseline gave no clear answer. */
export async function sortFailures(inquiry: Inquiry) {
  const failing = inquiry.subject.runs.filter((run) => run.verdict !== "pass")
  if (failing.some((run) => !namedFailures(run))) return null
  const all = { old: [] as TestCase[], fresh: [] as TestCase[] }
  for (const run of failing) {
    const sorted = await sortOne(inquiry, run)
    if (!sorted) return null
    all.old.push(...sorted.old)
    all.fresh.push(...sorted.fresh)
  }
  const allRan = inquiry.subject.plan.checks.every((check) => presentRun(inquiry, check))
  return allRan || all.fresh.length > 0 ? all : null
}

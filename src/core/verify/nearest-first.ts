/** Before a slow check, the few tests that are likeliest to fail. A new failure among them spares the wait for the rest. */
import { intersection } from "es-toolkit"
import { count } from "../../base/words"
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import { narrowCheck, pickTests } from "../checks/narrow"
import { treeFiles } from "../checks/tree-files"
import type { Baseline, EvidenceContext } from "../evidence"
import { NEAREST_SHARE, testFilesConcerned } from "../evidence/concerned"
import { countRan, namedFailures, ranIn, testsOf } from "../evidence/names"
import { Pace } from "../evidence/pace"
import { ScratchRuns } from "../evidence/scratch-runs"
import type { Job } from "./plan"

/** Beyond this share of the whole check's time, running them twice costs more than it saves. */
const MOST_OF_THE_TIME = 0.4

export interface EarlyFailure {
  run: CheckRun
  /** The tests that fail, and passed before. One at least passes when it runs in the same way on the old code. */
  fresh: string[]
  reason: string
}

async function nearestOf(context: EvidenceContext, tree: string, baseline: Baseline, check: Check) {
  const { store, failedLately = [] } = context
  const pace = new Pace(context)
  if (!check.runsTests || !(await pace.isSlow(check))) return null
  const changed = pathsOf(await store.diff(baseline.tree, tree))
  const { files, share } = await testFilesConcerned(store, { tree, check, changed, failed: failedLately })
  const part = share <= NEAREST_SHARE && (await narrowCheck(check, await treeFiles(store, tree), files))
  if (!part) return null
  const isQuick = ((await pace.usualMs(part)) ?? 0) <= MOST_OF_THE_TIME * ((await pace.usualMs(check)) ?? 0)
  return isQuick ? { part, files } : null
}

const namesOf = (tests: TestCase[]) => tests.map(({ name }) => name)

const passedIn = (run: CheckRun | null) => namesOf(testsOf(run).filter(({ status }) => status === "passed"))

/**
 * Any other failure may be an old one, or come only from running without the rest. Where the record says which tests
 * passed before, the old code runs only as far as the first of them that fails now: no later test can bear on that one.
 */
async function freshFailures(
  context: EvidenceContext,
  trees: [string, string],
  ran: CheckRun,
  whole: Check,
  testFiles: string[],
) {
  const [tree] = trees
  const scratchRuns = new ScratchRuns(context, trees)
  const failed = namesOf(namedFailures(ran) ?? [])
  const recorded = await scratchRuns.namingRunInWorkspace(tree, whole)
  const suspects = recorded ? intersection(failed, passedIn(recorded)) : failed
  const [first] = suspects
  if (first === undefined) return []

  const files = await treeFiles(context.store, tree)
  const existing = testFiles.filter((path) => files.paths.includes(path))
  const untilFirst = ranIn(ran).slice(0, namesOf(ranIn(ran)).indexOf(first) + 1)
  const start = recorded && (await pickTests(whole, files, existing, untilFirst))
  const part = start ?? (await narrowCheck(whole, files, existing))
  const purpose = { what: "The same tests before the change", forNames: true }
  const passed = passedIn(part && (await scratchRuns.run(tree, part, purpose)))
  return start && passed.includes(first) ? suspects : intersection(suspects, passed)
}

/** `run` runs a check in the user's tree. */
export async function findEarlyFailure(
  context: EvidenceContext,
  { subject, baselines, plan }: Job,
  run: (check: Check) => Promise<CheckRun>,
): Promise<EarlyFailure | null> {
  const baseline = baselines.at(-1)
  for (const check of plan.checks) {
    const nearest = baseline && (await nearestOf(context, subject, baseline, check))
    if (!nearest) continue
    const ran = await run(nearest.part)
    const fresh = await freshFailures(context, [baseline.tree, subject], ran, check, nearest.files)
    const reason = `Only the ${count(countRan(ran), "test")} nearest the change ran. Verifying the same files again runs all.`
    if (fresh.length > 0) return { run: ran, fresh, reason }
  }
  return null
}

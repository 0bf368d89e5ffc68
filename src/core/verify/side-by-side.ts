/** A slow check in the user's tree, with the original tests beside it. The load of the two must never decide anything. */
import { compact } from "es-toolkit"
import type { Check, CheckRun } from "../../protocol/checks"
import { narrowCheck } from "../checks/narrow"
import { treeFiles } from "../checks/tree-files"
import type { EvidenceContext } from "../evidence"
import { giveHeadStart } from "../evidence/head-start"
import { failedIn, namedFailures, unmatched } from "../evidence/names"
import { Pace } from "../evidence/pace"
import { RunCache } from "../evidence/run-cache"
import { ScratchRuns } from "../evidence/scratch-runs"
import { locateTests } from "../evidence/test-locations"
import type { Job } from "./plan"

/** Runs a check in the user's tree. */
type Run = (check: Check, what?: string) => Promise<CheckRun>

/** Whether the same tests fail when only their files run. */
async function failsAgain({ store }: EvidenceContext, { subject, files }: Job, crowded: CheckRun, run: Run) {
  const failed = namedFailures(crowded)
  if (!failed) return false
  const testFiles = compact(failed.map(await locateTests(store, subject, files)))
  const part = await narrowCheck(crowded.check, await treeFiles(store, subject), testFiles)
  return part !== null && unmatched(failed, failedIn(await run(part, "The failed tests, alone"))).missing.length === 0
}

function withFlakyTests(passed: CheckRun, failed: CheckRun): CheckRun {
  if (!passed.report) return passed
  const names = new Set(failedIn(failed).map(({ name }) => name))
  const tests = passed.report.tests.map((test) => (names.has(test.name) ? { ...test, isFlaky: true } : test))
  return { ...passed, report: { ...passed.report, tests } }
}

async function tryAlone(context: EvidenceContext, job: Job, crowded: CheckRun, run: Run): Promise<CheckRun> {
  if (await failsAgain(context, job, crowded, run)) return crowded
  const { check } = crowded
  const alone = await run(check, "The same check, alone")
  if (alone.verdict !== "pass") return alone
  await new RunCache(context.cacheDir, context.root).putNeedsQuiet(check)
  // The first run may have left behind what the second needed.
  const clean = await new ScratchRuns(context, [job.subject]).run(job.subject, check)
  if (clean.verdict === "pass") return withFlakyTests(alone, crowded)
  const reason =
    "The check passed only at its second try, and not in a clean copy. It may need what a run leaves behind."
  return { ...crowded, verdict: "unknown", reason }
}

export async function runSideBySide(context: EvidenceContext, job: Job, check: Check, run: Run) {
  const { subject: tree, plan, baselines } = job
  const baseline = baselines.at(-1)
  const isWorthIt =
    check.runsTests &&
    !context.isRunningAhead?.() &&
    (await new Pace(context).isSlow(check)) &&
    !(await new RunCache(context.cacheDir, context.root).needsQuiet(check))
  const originals = isWorthIt && baseline && (await giveHeadStart(context, { tree, plan }, baseline, check))
  if (!originals) return run(check)
  let present: CheckRun
  try {
    present = await run(check)
    if (present.verdict === "pass") await originals.finish(present)
  } finally {
    await originals.stop()
  }
  return present.verdict === "pass" || context.signal?.aborted ? present : tryAlone(context, job, present, run)
}

/** Grading after a pass. It never holds up the verdict, and gives way to any check. */
import { setTimeout as sleep } from "node:timers/promises"
import type { GradingRecord } from "../../../protocol/grades"
import type { ReceiptSummary } from "../../../protocol/receipts"
import type { WorkspaceState } from "../../../protocol/workspace"
import { isUnderWay } from "../../change/grades"
import type { EvidenceContext } from "../../evidence"
import { isRunning } from "../../journal/running"
import type { Workspace } from "../../journal/workspace"
import type { Job } from "../plan"
import { learnDocsRead } from "../standing-pass"
import { gradeJob, newGrading } from "./record"
import { whileUnchanged } from "./watch"

const WAIT_STEP_MS = 100

const atWork = new WeakMap<Workspace, { stop: AbortController; ended: Promise<unknown> }>()

/** Ends this process's grading, and frees the warm folders that it holds. */
export async function stopGrading(workspace: Workspace) {
  const grading = atWork.get(workspace)
  grading?.stop.abort()
  await grading?.ended
}

/** The record with which to begin grading, if this receipt calls for that. */
export function gradingAfter({ options }: Workspace, { config }: Job, receipt: ReceiptSummary) {
  const isWanted = options.gradesInBackground && config.gradeBudgetMs > 0
  return isWanted && receipt.verdict === "pass" ? newGrading(receipt.change, receipt) : null
}

/** `started` is in the journal already, so that whoever hears the verdict finds it there. */
export function gradeInBackground(
  workspace: Workspace,
  started: GradingRecord,
  context: EvidenceContext,
  planned: () => Promise<Job>,
) {
  const stop = new AbortController()
  const mustYield = ({ checks, gradings }: WorkspaceState) =>
    checks.some(isRunning) || gradings.findLast(isUnderWay)?.id !== started.id
  const how = { planned, budgetMs: context.config.gradeBudgetMs, isInBackground: true }
  const graded = whileUnchanged(workspace, { tree: started.tree, signal: stop.signal, mustYield }, (signal) =>
    gradeJob(workspace, started, { ...how, context: { ...context, signal } }),
  )
  const whileNoCheckRuns = {
    tree: started.tree,
    signal: stop.signal,
    mustYield: ({ checks }: WorkspaceState) => checks.some(isRunning),
  }
  const ended = graded.then(() =>
    whileUnchanged(workspace, whileNoCheckRuns, async (signal) =>
      learnDocsRead({ ...context, signal }, await planned()),
    ),
  )
  // Stopped or failed, it leaves its lines unmeasured, and the verdict as it was.
  atWork.set(workspace, { stop, ended: ended.catch(() => {}) })
}

/** Waits for the grading of any process to end, for `mostMs` at the most. */
export async function waitForGrades({ journal }: Workspace, mostMs: number, signal?: AbortSignal) {
  const ends = performance.now() + mostMs
  while (performance.now() < ends && !signal?.aborted && (await journal.read()).gradings.some(isUnderWay))
    await sleep(WAIT_STEP_MS)
}

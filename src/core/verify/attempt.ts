/** Sets the scene for the runs of one verification, and turns whatever goes wrong in them into an outcome. */
import { mkdir } from "node:fs/promises"
import { uniq } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { type Change, PERSON } from "../../protocol/change"
import type { Environment, TestCase } from "../../protocol/checks"
import type { ShellRule } from "../../protocol/rights"
import type { StartedCheck, WorkspaceState } from "../../protocol/workspace"
import type { EvidenceContext } from "../evidence"
import { BASELINE } from "../evidence/scratch-runs"
import type { Workspace } from "../journal/workspace"
import { endRunAhead, isRunningAhead } from "./ahead"
import { evidenceContext } from "./context"
import { execute } from "./execute"
import { leaveUnder } from "./permission"
import type { Job } from "./plan"
import { withProgress } from "./progress"
import { type Outcome, pruneLogs } from "./record"
import { typingIn } from "./typed"

/** A baseline that was begun ahead gets this long to finish, and as long again as the verification has taken. */
const LEAST_GRACE_MS = 5000

export interface Work {
  started: StartedCheck
  change: Change
  job: Job
  env: Environment
  /** Null for a person, who needs nobody's leave. */
  rules: ShellRule[] | null
  signal?: AbortSignal
  onScratchRun: () => void
}

/** In the changes that nothing has vouched for yet. */
function testsFailedIn({ changes, baselines }: WorkspaceState): TestCase[] {
  const open = changes.filter(({ id }) => baselines.some(({ change }) => change === id))
  const failures = open.flatMap(({ receipts }) => receipts).flatMap((receipt) => receipt.failures)
  return uniq(failures.flatMap(({ test }) => test ?? [])).map((name) => ({ name, status: "failed" }))
}

async function contextFor(workspace: Workspace, work: Work): Promise<EvidenceContext> {
  const { started, change, job, env, rules, signal, onScratchRun } = work
  const state = await workspace.journal.read()
  const plain = evidenceContext(workspace, {
    config: job.config,
    env,
    signal,
    logFile: workspace.paths.log(started.id),
    mayRun: leaveUnder(rules, state.approvedCommands),
    withTyping: change.session === PERSON ? typingIn(workspace.store, state.typed) : undefined,
    failedLately: testsFailedIn(state),
  })
  const context = withProgress(plain, { checks: job.plan.checks, changed: job.files }, async (progress, isInCopy) => {
    if (isInCopy) onScratchRun()
    plain.onProgress?.(progress)
    // A view that lags must not cost the verdict.
    await workspace.journal
      .transact((draft) => draft.append({ type: "check-progressed", check: started.id, progress }))
      .catch(() => {})
  })
  async function whenRecordIsWhole() {
    if (!isRunningAhead(workspace)) return
    await context.onRun?.({ what: BASELINE, isInCopy: true })
    await endRunAhead(workspace, LEAST_GRACE_MS + Date.now() - Date.parse(started.at), signal)
  }
  return { ...context, whenRecordIsWhole, isRunningAhead: () => isRunningAhead(workspace) }
}

export async function attempt(workspace: Workspace, work: Work): Promise<Outcome> {
  const { started, change, job, signal } = work
  try {
    await workspace.ensureStateFolder()
    await mkdir(workspace.paths.logs, { recursive: true })
    await pruneLogs(workspace)
    // A person gets the whole picture, and so does an agent that asks again about the same files.
    const isRepeat = change.receipts.some(({ tree }) => job.sameContent.has(tree))
    const mayStopEarly = started.source !== "person" && !isRepeat
    return await execute(workspace, await contextFor(workspace, work), change, job, { mayStopEarly })
  } catch (error) {
    const reason = signal?.aborted
      ? "The check was cancelled."
      : `The check could not be completed: ${messageOf(error)}`
    return { verdict: started.command === null ? "skipped" : "unknown", reason }
  }
}

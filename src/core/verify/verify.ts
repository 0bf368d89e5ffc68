import { randomUUID } from "node:crypto"
import { once } from "es-toolkit"
import { messageOf, ParallaxError } from "../../base/errors"
import { thisProcess } from "../../base/process/owner"
import { some } from "../../base/words"
import type { Change } from "../../protocol/change"
import type { Environment } from "../../protocol/checks"
import type { ReceiptSource, ReceiptSummary } from "../../protocol/receipts"
import type { ShellRule } from "../../protocol/rights"
import type { StartedCheck, WorkspaceState } from "../../protocol/workspace"
import { settleIfGood } from "../change/look"
import { settingsOf } from "../config/parse"
import { FIRST_LIMITS } from "../evidence/pace"
import { giveUp } from "../journal/running"
import type { Workspace } from "../journal/workspace"
import { attempt, type Work } from "./attempt"
import { enterChangeToCheck } from "./begin"
import { evidenceContext } from "./context"
import { gradeInBackground, gradingAfter, stopGrading } from "./grading/background"
import { keepPulse, waitForOtherChecks } from "./one-at-a-time"
import { leaveUnder, permissionFor } from "./permission"
import { type Job, planJob } from "./plan"
import { type Outcome, record, recoverAbandoned } from "./record"

export interface VerifyRequest {
  session: string
  /** Asking twice under one id runs once. */
  request: string
  source: ReceiptSource
  env: Environment
  /** Null for a person, who needs nobody's leave. */
  rules: ShellRule[] | null
  /** For a person: the snapshot to judge against, whatever change there is. */
  against?: string
}

/** `justSeen` says that nothing slow has run since the snapshot after the check. */
export type Verification = { receipt: ReceiptSummary; justSeen?: boolean } | { needsApproval: string[] }

/** Checks the present content and records a receipt. No lock is held while a check runs. */
export async function verify(workspace: Workspace, asked: VerifyRequest, signal?: AbortSignal): Promise<Verification> {
  for (;;) {
    await waitForOtherChecks(workspace, signal)
    const entered = await workspace.journal.transact(async (draft) => {
      await recoverAbandoned(workspace, draft)
      const receipt = receiptFor(draft.state, asked.request)
      if (receipt) return { receipt }
      return { change: await enterChangeToCheck(workspace, draft, asked), state: draft.state }
    })
    if (entered.receipt) return { receipt: entered.receipt }
    const { change, state } = entered
    if (!state.seen) throw new Error("A change was entered with no snapshot")
    const job = await planJob(workspace, state, change, state.seen, asked.env)
    const { denied = [], toAsk = [] } = asked.rules
      ? permissionFor(job.commands, asked.rules, state.approvedCommands)
      : {}
    if (denied.length === 0 && toAsk.length > 0) return { needsApproval: toAsk }

    const started = startOf(asked, change, job)
    const isOurs = await workspace.journal.transact((draft) => {
      if (draft.state.checks.length > 0 || receiptFor(draft.state, asked.request)) return false
      draft.append({ type: "check-started", check: started })
      return true
    })
    if (!isOurs) continue
    const endPulse = keepPulse(workspace)
    const gradingStopped = stopGrading(workspace)
    let justSeen = true
    const work = {
      started,
      change,
      job,
      env: asked.env,
      rules: asked.rules,
      signal,
      onScratchRun: () => (justSeen = false),
    }
    try {
      const outcome = denied.length > 0 ? notAllowed(denied) : await attempt(workspace, work)
      const cancelled = (signal?.aborted && outcome.verdict === "unknown" && !outcome.failures?.length) || undefined
      await gradingStopped
      const wholeMs = Date.now() - Date.parse(started.at)
      return { receipt: await finish(workspace, work, { ...outcome, cancelled, wholeMs }), justSeen }
    } finally {
      endPulse()
    }
  }
}

const receiptFor = (state: WorkspaceState, request: string) =>
  state.changes.flatMap(({ receipts }) => receipts).find((receipt) => receipt.request === request)

function startOf({ session, request, source }: VerifyRequest, change: Change, job: Job): StartedCheck {
  const first = job.plan.checks[0]
  return {
    id: randomUUID(),
    change: change.id,
    session: source === "person" ? change.session : session,
    request,
    source,
    owner: thisProcess(),
    at: new Date().toISOString(),
    tree: job.seen.tree,
    settings: settingsOf(job.config),
    basis: job.basis,
    command: first?.command ?? null,
    args: first?.args ?? [],
    files: job.files,
    timeoutMs: job.config.timeoutMs ?? FIRST_LIMITS.timeoutMs,
  }
}

const notAllowed = (commands: string[]): Outcome => ({
  verdict: "skipped",
  command: null,
  args: [],
  reason: `The bash permission does not allow \`${some(commands)}\`. A person can allow it in OpenCode's config, or run the check themselves.`,
})

async function finish(workspace: Workspace, work: Work, outcome: Outcome) {
  const { env, rules } = work
  const { receipt, grading, state } = await recordOutcome(workspace, work, outcome)
  const { seen } = state
  if (grading && seen) {
    const mayRun = leaveUnder(rules, state.approvedCommands)
    const context = evidenceContext(workspace, { config: work.job.config, env, mayRun })
    const planned = once(() => planJob(workspace, state, work.change, { ...seen, tree: receipt.tree }, env))
    gradeInBackground(workspace, grading, context, planned)
  }
  return receipt
}

async function recordOutcome(workspace: Workspace, { started, job }: Work, outcome: Outcome) {
  try {
    return await workspace.journal.transact(async (draft) => {
      // Another program has given this check up while ours was stalled, and may have run its own beside it.
      const givenUp = receiptFor(draft.state, started.id)
      if (givenUp) return { receipt: givenUp, grading: null, state: draft.state }
      const receipt = await record(workspace, draft, started, outcome)
      await settleIfGood(workspace, draft)
      const grading = gradingAfter(workspace, job, receipt)
      if (grading) draft.append({ type: "graded", grading })
      return { receipt, grading, state: draft.state }
    })
  } catch (error) {
    giveUp(started)
    throw new ParallaxError(
      `The check ran, but its receipt could not be written (${messageOf(error)}). Make ${workspace.paths.state} writable, free some space, and verify again.`,
      "UNAVAILABLE",
    )
  }
}

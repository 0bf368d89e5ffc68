import { randomUUID } from "node:crypto"
import { mkdir } from "node:fs/promises"
import { setTimeout as sleep } from "node:timers/promises"
import { messageOf, ParallaxError } from "../../base/errors"
import { thisProcess } from "../../base/process/owner"
import { some } from "../../base/words"
import { type Change, PERSON } from "../../protocol/change"
import type { Environment } from "../../protocol/checks"
import type { ReceiptSource, ReceiptSummary } from "../../protocol/receipts"
import type { ShellRule } from "../../protocol/rights"
import type { StartedCheck, WorkspaceState } from "../../protocol/workspace"
import { settleIfGood } from "../change/look"
import { settingsOf } from "../config/parse"
import type { EvidenceContext } from "../evidence"
import { giveUp, isRunning } from "../journal/running"
import type { Workspace } from "../journal/workspace"
import { enterChangeToCheck } from "./begin"
import { unconfinedAnswer } from "./consent"
import { execute } from "./execute"
import { permissionFor } from "./permission"
import { type Job, planJob } from "./plan"
import { type Outcome, pruneLogs, record, recoverAbandoned } from "./record"
import { typingIn } from "./typed"

const WAIT_STEP_MS = 200
const LONGEST_WAIT_MS = 15 * 60_000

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
    let justSeen = true
    const work = { started, change, job, onScratchRun: () => (justSeen = false) }
    const outcome = denied.length > 0 ? notAllowed(denied) : await attempt(workspace, asked, work, signal)
    const cancelled = (signal?.aborted && outcome.verdict === "unknown" && !outcome.failures?.length) || undefined
    return { receipt: await finish(workspace, started, { ...outcome, cancelled }), justSeen }
  }
}

const receiptFor = (state: WorkspaceState, request: string) =>
  state.changes.flatMap(({ receipts }) => receipts).find((receipt) => receipt.request === request)

/** Two checks in one tree would share its ports, caches and outputs. */
async function waitForOtherChecks({ journal }: Workspace, signal?: AbortSignal) {
  for (let waited = 0; ; waited += WAIT_STEP_MS) {
    if (signal?.aborted) throw new ParallaxError("The check was cancelled before it began.")
    const other = (await journal.read()).checks.find(isRunning)
    if (!other) return
    if (waited > LONGEST_WAIT_MS) {
      throw new ParallaxError(
        `Another check has been running since ${other.at}, in process ${other.owner.pid}. Cancel it first.`,
        "CONFLICT",
      )
    }
    await sleep(WAIT_STEP_MS)
  }
}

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
    timeoutMs: job.config.timeoutMs,
  }
}

const notAllowed = (commands: string[]): Outcome => ({
  verdict: "skipped",
  command: null,
  args: [],
  reason: `The bash permission does not allow \`${some(commands)}\`. The user can allow it, or run the check themselves.`,
})

export function evidenceContext(
  workspace: Workspace,
  options: Pick<EvidenceContext, "config" | "env" | "signal" | "logFile" | "mayRun" | "onScratchRun" | "withTyping">,
) {
  const { root, store, paths } = workspace
  const { onOutput } = workspace.options
  const mayRunUnconfined = () => unconfinedAnswer(workspace)
  return { root, store, cacheDir: paths.evidenceCache, onOutput, mayRunUnconfined, ...options }
}

async function attempt(
  workspace: Workspace,
  { env, rules }: VerifyRequest,
  { started, change, job, onScratchRun }: { started: StartedCheck; change: Change; job: Job; onScratchRun: () => void },
  signal?: AbortSignal,
): Promise<Outcome> {
  try {
    await workspace.ensureStateFolder()
    await mkdir(workspace.paths.logs, { recursive: true })
    await pruneLogs(workspace)
    const logFile = workspace.paths.log(started.id)
    const { approvedCommands, typed } = await workspace.journal.read()
    const withTyping = change.session === PERSON ? typingIn(workspace.store, typed) : undefined
    const mayRun = (command: string) =>
      !rules || Object.values(permissionFor([command], rules, approvedCommands)).flat().length === 0
    return await execute(
      workspace,
      evidenceContext(workspace, { config: job.config, env, signal, logFile, mayRun, onScratchRun, withTyping }),
      change,
      job,
    )
  } catch (error) {
    const reason = signal?.aborted
      ? "The check was cancelled."
      : `The check could not be completed: ${messageOf(error)}`
    return { verdict: started.command === null ? "skipped" : "unknown", reason }
  }
}

async function finish(workspace: Workspace, started: StartedCheck, outcome: Outcome) {
  try {
    return await workspace.journal.transact(async (draft) => {
      const receipt = await record(workspace, draft, started, outcome)
      await settleIfGood(workspace, draft)
      return receipt
    })
  } catch (error) {
    giveUp(started)
    throw new ParallaxError(
      `The check ran, but its receipt could not be written (${messageOf(error)}). Make ${workspace.paths.state} writable, free some space, and verify again.`,
      "UNAVAILABLE",
    )
  }
}

import { readdir, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import type { Receipt, ReceiptSummary } from "../../protocol/receipts"
import type { StartedCheck } from "../../protocol/workspace"
import { isRunning } from "../journal/running"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { completeCheckpoint } from "../tracking/checkpointing"

const LOGS_KEPT = 200

export type Outcome = Pick<Receipt, "verdict" | "reason"> & Partial<Omit<Receipt, "offset">>

/** Ends a started check: first in the ledger, which is synced, then in the journal. */
export async function record(workspace: Workspace, draft: WorkspaceDraft, started: StartedCheck, outcome: Outcome) {
  const { owner: _owner, progress: _progress, ...known } = started
  await workspace.ensureStateFolder()
  const receipt = await workspace.ledger.append({
    v: 3,
    format: 1,
    ...known,
    cwd: workspace.root,
    durationMs: 0,
    exitCode: null,
    output: "",
    truncated: false,
    timedOut: false,
    runs: [],
    excerpt: "",
    failures: [],
    failing: null,
    findings: [],
    proof: null,
    outputs: [],
    ...outcome,
  })
  const summary = noteChecked(draft, receipt)
  await completeCheckpoint(workspace, draft, receipt.id)
  return summary
}

function noteChecked(draft: WorkspaceDraft, { output: _output, ...receipt }: Receipt): ReceiptSummary {
  draft.append({ type: "checked", change: receipt.change, session: receipt.session, receipt })
  return receipt
}

/** A start with no end is `unknown`, unless its process got as far as the ledger. */
export async function recoverAbandoned(workspace: Workspace, draft: WorkspaceDraft) {
  for (const started of draft.state.checks.filter((check) => !isRunning(check))) {
    const recent = await workspace.ledger.page({ limit: 20 })
    const written = recent.find((line) => line.integrity === "sealed" && line.receipt.id === started.id)
    if (written?.integrity === "sealed") noteChecked(draft, written.receipt)
    else await record(workspace, draft, started, cutOff(started))
  }
}

const cutOff = ({ command }: StartedCheck): Outcome => ({
  verdict: command === null ? "skipped" : "unknown",
  reason: "The check was cut off: the program that ran it ended. Run it again.",
})

/** Receipts stay for good, and the full output of the newest ones. */
export async function pruneLogs({ paths }: Workspace) {
  const names = await readdir(paths.logs)
  if (names.length < LOGS_KEPT * 1.25) return
  const logs = await Promise.all(
    names.map(async (name) => ({ file: join(paths.logs, name), at: (await stat(join(paths.logs, name))).mtimeMs })),
  )
  const old = logs.sort((a, b) => b.at - a.at).slice(LOGS_KEPT)
  await Promise.all(old.map(({ file }) => rm(file, { force: true })))
}

// A check that ran in a copy becomes part of the project's own records. Its receipt names the content and the originals
// that it was about, so the judge lets it speak for nothing else.
import { lastPerKey, pathsOf } from "../../base/lists"
import { look } from "../../core/change/look"
import { askedBy } from "../../core/journal/asked"
import type { Workspace, WorkspaceDraft } from "../../core/journal/workspace"
import { completeCheckpoint } from "../../core/tracking/checkpointing"
import { enterChange } from "../../core/tracking/observe"
import type { FileEdit } from "../../protocol/content"
import type { Feature, Landing } from "../../protocol/horizon"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { WorkspaceState } from "../../protocol/workspace"
import { preflightOf } from "./copies/harvest"

/** Work of the user's own agent that nothing has vouched for must still be checked in the project itself. */
function isAllThereIs({ baselines, findings, alerts, checks }: WorkspaceState, change: string, writes: FileEdit[]) {
  const written = new Set(pathsOf(writes))
  const isOurs = (baseline: (typeof baselines)[number]) =>
    baseline.files.every(({ path }) => baseline.change === change && written.has(path))
  return findings.length + alerts.length + checks.length === 0 && baselines.every(isOurs)
}

async function noteCheck(workspace: Workspace, draft: WorkspaceDraft, receipt: ReceiptSummary) {
  draft.append({ type: "checked", change: receipt.change, session: receipt.session, receipt })
  await completeCheckpoint(workspace, draft, receipt.id)
}

/** Later work starts from a clean slate, while open questions go on waiting for a person. */
function settle(draft: WorkspaceDraft, { findings }: ReceiptSummary) {
  const { deferred, rulings } = draft.state
  const isAccepted = (id: string) => rulings.some(({ finding, accepted }) => finding === id && accepted)
  const open = lastPerKey([...deferred, ...findings], ({ id }) => id).filter(
    ({ id, blocking }) => blocking && !isAccepted(id),
  )
  draft.append(open.length > 0 ? { type: "questions-deferred", findings: open } : { type: "settled" })
}

/** Ends the change that a landing has written. */
export async function vouchForLanding(
  workspace: Workspace,
  draft: WorkspaceDraft,
  feature: Feature,
  landing: Landing,
  writes: FileEdit[],
) {
  const { receipt, hadOwnPackages } = landing
  const { change, session } = receipt
  const at = new Date().toISOString()
  draft.append({
    type: "preflighted",
    change,
    session,
    preflight: preflightOf(feature, "It was built and checked in a copy."),
  })
  for (const finding of receipt.findings) {
    const reason = feature.accepted.find(({ id }) => id === finding.id)?.reason
    if (reason === undefined) continue
    draft.append({
      type: "finding-ruled",
      finding: finding.id,
      ruling: { at, accepted: true, reason },
      asked: askedBy(finding, draft.state),
    })
  }
  if (isAllThereIs(draft.state, change, writes)) {
    if (!hadOwnPackages) await noteCheck(workspace, draft, receipt)
    settle(draft, receipt)
  }
  const decision = landing.evidence.state === "verified" ? "full" : "partial"
  const closing = { at, request: change, decision, summary: feature.name, files: pathsOf(writes), score: null } as const
  draft.append({ type: "closed", change, session, closing })
}

/** Where the last landing's pass still holds, that says more than a change without files would. */
export function vouchForWhole(workspace: Workspace, receipt: ReceiptSummary) {
  return workspace.journal.transact(async (draft) => {
    const { seen, judge } = await look(workspace, draft)
    const { settled, turns, checks, changes } = draft.state
    const newest = changes.at(-1)
    if (newest && judge(newest).state === "verified") return
    if (!settled || turns.some(({ gated }) => gated) || checks.length > 0) return
    enterChange(draft, receipt.session, seen.tree, receipt.change)
    await noteCheck(workspace, draft, receipt)
    settle(draft, receipt)
  })
}

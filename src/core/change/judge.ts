import { lastPerKey, pathsOf } from "../../base/lists"
import { type Change, PERSON, type Ruling } from "../../protocol/change"
import type { FileEdit } from "../../protocol/content"
import type { Finding } from "../../protocol/findings"
import type { ReceiptSummary } from "../../protocol/receipts"
import { type Caveat, type JudgedFinding, onlyQuestionsBlock, type State, type Trace } from "../../protocol/status"
import type { WorkspaceState } from "../../protocol/workspace"
import { hasOnlyOldFailures } from "../journal/changes"
import type { Present } from "./present"

export interface Judgement {
  state: State
  /** The receipt that speaks for the present content. */
  receipt: ReceiptSummary | null
  findings: JudgedFinding[]
  edits: FileEdit[]
  override: Ruling | null
  acceptableFailures: string[]
}

export const isGood = (state: State) => state === "verified" || state === "accepted"

/** The one place that decides a change's state. Every surface shows what this returns. */
export function judge(workspace: WorkspaceState, change: Change, present: Present): Judgement {
  const touched = new Set(pathsOf(change.touched))
  const sinceBaseline = present.edits.get(change.id)
  const edits = (sinceBaseline ?? []).filter(({ path }) => touched.has(path))
  const isUndone = touched.size > 0 && sinceBaseline?.length === 0
  const receipt = currentReceipt(isUndone ? workspace.changes : [change], present)
  const findings = findingsOn(workspace, receipt, present)
  const override = change.override && present.trees.has(change.override.tree) ? change.override : null
  const onlyOld = receipt && hasOnlyOldFailures(receipt) ? (receipt.failing?.old ?? []) : null
  const acceptableFailures = onlyOld?.filter((test) => !workspace.knownFailures.includes(test)) ?? []

  function stateOf(): State {
    if (present.running?.change === change.id) return "checking"
    const isBlocked = findings.some(({ blocking }) => blocking)
    const wasCutOff = present.abandoned.some((check) => check.change === change.id && present.trees.has(check.tree))
    if (receipt?.verdict === "pass" && !isBlocked && !wasCutOff) return "verified"
    if (override?.accepted) return "accepted"
    if (wasCutOff) return "inconclusive"
    if (!receipt) return uncheckedState(workspace, change, sinceBaseline ? edits.length > 0 : touched.size > 0)
    if (receipt.verdict === "pass") return "flagged"
    if (receipt.verdict !== "fail") return "inconclusive"
    if (!onlyOld || acceptableFailures.length > 0) return "failed"
    return isBlocked ? "flagged" : "accepted"
  }
  return { state: stateOf(), receipt, findings, edits, override, acceptableFailures }
}

const currentReceipt = (changes: Change[], present: Present) =>
  changes.flatMap(({ receipts }) => receipts).findLast(({ id }) => present.receipts.has(id)) ?? null

const findingsOn = (workspace: WorkspaceState, receipt: ReceiptSummary | null, present: Present) =>
  withRulings(workspace, [...present.lingering, ...(receipt?.findings ?? []), ...present.alerts])

function withRulings(workspace: WorkspaceState, findings: Finding[]): JudgedFinding[] {
  const rulings = new Map(workspace.rulings.map(({ finding, ...ruling }) => [finding, ruling]))
  return lastPerKey(findings, ({ id }) => id)
    .map((finding) => {
      const ruling = rulings.get(finding.id) ?? null
      return { ...finding, ruling, blocking: ruling ? !ruling.accepted : finding.blocking }
    })
    .sort((a, b) => Number(b.blocking) - Number(a.blocking))
}

function uncheckedState(workspace: WorkspaceState, change: Change, hasEdits: boolean): State {
  const isAtWork = workspace.turns.some(({ session }) => session === change.session)
  if (change.superseded && !isAtWork) return "idle"
  if (isGood(wordFromRecords(workspace, change).state)) return "stale"
  if (hasEdits || (change.receipts.length > 0 && !change.closing)) return "unverified"
  return change.preflights.length > 0 && !change.closing ? "ready" : "idle"
}

/** Once later work has been vouched for, a change's baseline is let go and its records alone remain. */
export const filesOf = (change: Change, { edits }: Judgement, present: Present) =>
  present.edits.has(change.id) && change.touched.length > 0 ? pathsOf(edits) : recordedFiles(change)

const recordedFiles = ({ closing, touched }: Change) => closing?.files ?? pathsOf(touched)

export function caveatOn(
  { state, receipt, findings }: Pick<Judgement, "state" | "receipt" | "findings">,
  change: Change,
  files: string[],
): Caveat | null {
  if (state === "flagged" && onlyQuestionsBlock(findings)) return "questions"
  if (state !== "verified") return null
  // A check may also answer for what earlier changes left unverified.
  if (change.session !== PERSON && files.length === 0 && receipt?.files.length === 0) return "no-changes"
  return findings.some(({ kind }) => kind === "no-tests") ? "no-tests" : null
}

/** What a change's last receipt and override come to, whatever has become of the files. */
export function wordFromRecords(workspace: WorkspaceState, change: Change): Trace["lastWord"] {
  const receipt = change.receipts.at(-1) ?? null
  const findings = withRulings(workspace, receipt?.findings ?? [])
  const isBlocked = findings.some(({ blocking }) => blocking)

  function stateOf(): State {
    if (change.editedSinceCheck) return "unverified"
    if (change.override?.accepted && (!receipt || change.override.at > receipt.at)) return "accepted"
    if (!receipt) return change.touched.length > 0 ? "unverified" : "idle"
    if (receipt.verdict === "pass") return isBlocked ? "flagged" : "verified"
    if (receipt.verdict !== "fail") return "inconclusive"
    const isKnown = (test: string) => workspace.knownFailures.includes(test)
    if (!hasOnlyOldFailures(receipt) || !receipt.failing?.old.every(isKnown)) return "failed"
    return isBlocked ? "flagged" : "accepted"
  }
  const state = stateOf()
  return { state, caveat: caveatOn({ state, receipt, findings }, change, recordedFiles(change)) }
}

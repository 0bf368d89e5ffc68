import type { Change } from "../../protocol/change"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { ChangeEvent, WorkspaceState } from "../../protocol/workspace"

const RECEIPTS_KEPT = 20

/** This many failing checks in a row stop edits. */
export const FAILURES_BEFORE_STOP = 3

export const lastChangeOf = (state: WorkspaceState, session: string) =>
  state.changes.findLast((change) => change.session === session)

export function openChangeOf(state: WorkspaceState, session: string) {
  const change = lastChangeOf(state, session)
  return change?.closing ? undefined : change
}

export const editsAreStopped = (change: Change | undefined) => (change?.setbacksInARow ?? 0) >= FAILURES_BEFORE_STOP

export const hasOnlyOldFailures = ({ verdict, failing }: ReceiptSummary) =>
  verdict === "fail" && failing !== null && failing.new.length === 0 && failing.old.length > 0

/** Folds one event into a list of changes, oldest first. */
export function applyToChanges(changes: Change[], event: ChangeEvent): Change[] {
  const change = changes.find(({ id }) => id === event.change)
  if (event.type === "entered") {
    // Closing is no way around a stop.
    const last = changes.findLast(({ session }) => session === event.session)
    const setbacksInARow = editsAreStopped(last) ? FAILURES_BEFORE_STOP : 0
    return [...changes.filter((other) => other !== change), change ?? { ...opened(event), setbacksInARow }]
  }
  return changes.map((other) => (other === change ? advance(change, event) : other))
}

function opened({ change, session, at, tree }: Extract<ChangeEvent, { type: "entered" }>): Change {
  return {
    id: change,
    session,
    openedAt: at,
    start: tree,
    last: tree,
    preflights: [],
    touched: [],
    editedSinceCheck: false,
    receipts: [],
    setbacks: 0,
    setbacksInARow: 0,
    superseded: false,
    override: null,
    closing: null,
  }
}

function advance(change: Change, event: Exclude<ChangeEvent, { type: "entered" }>): Change {
  switch (event.type) {
    case "preflighted":
      return { ...change, preflights: [...change.preflights, event.preflight], setbacksInARow: 0, superseded: false }
    case "checked": {
      const { receipt } = event
      // A cancelled run of what was checked before changes nothing, and only the ledger lists it.
      const wasChecked = change.receipts.some(({ tree }) => tree === receipt.tree || !change.editedSinceCheck)
      if (receipt.cancelled && wasChecked) return change
      const isClean = receipt.verdict === "pass" || hasOnlyOldFailures(receipt)
      const setback = Number(receipt.verdict === "fail" && !isClean && receipt.source !== "person")
      return {
        ...change,
        last: receipt.tree,
        editedSinceCheck: false,
        superseded: false,
        receipts: [...change.receipts, receipt].slice(-RECEIPTS_KEPT),
        setbacks: change.setbacks + setback,
        setbacksInARow: isClean ? 0 : change.setbacksInARow + setback,
      }
    }
    case "closed":
      return { ...change, closing: event.closing }
    case "override-ruled":
      return { ...change, override: { ...event.ruling, tree: event.tree } }
    case "resumed":
      return { ...change, setbacksInARow: 0 }
    case "setback-withdrawn":
      return { ...change, setbacks: change.setbacks - 1, setbacksInARow: Math.max(0, change.setbacksInARow - 1) }
  }
}

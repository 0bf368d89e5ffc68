import { difference, differenceBy, uniq } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import type { ReviewEvent } from "../../protocol/review"
import type { ChangeEvent, Turn, WorkspaceEvent, WorkspaceState } from "../../protocol/workspace"
import { askedBy } from "./asked"
import { applyToChanges, hasOnlyOldFailures } from "./changes"
import { enterBaseline, markSuspect, pinVerified } from "./fold-baselines"
import { afterSaves, applyObserved, forgetOutputs, withSave } from "./fold-edits"
import { applyFeatureEvent, recordFeatureEdits } from "./fold-features"
import { isReviewEvent, withReview } from "./fold-review"
import { afterIgnoredEdits, spansAfterCall, vouchedFor } from "./fold-surroundings"

const CHANGES_KEPT = 20
const HISTORY_KEPT = 500
const CALL_NOTES_KEPT = 20
const GRADINGS_KEPT = 8

/** The whole state of a workspace follows from its events through this function. */
export function applyEvent(state: WorkspaceState, event: WorkspaceEvent): WorkspaceState {
  return withReview(isReviewEvent(event) ? state : applyOwn(state, event), event)
}

function applyOwn(state: WorkspaceState, event: Exclude<WorkspaceEvent, ReviewEvent>): WorkspaceState {
  switch (event.type) {
    case "observed":
      return recordFeatureEdits(applyObserved(state, event), event)
    case "work-joined":
    case "work-left":
      return applyFeatureEvent(state, event)
    case "outputs-found":
      return forgetOutputs(state, event.paths)
    case "outputs-edited":
      return { ...state, outputs: difference(state.outputs, event.paths) }
    case "ignored-written":
      return { ...state, ignoredWrites: afterIgnoredEdits(state.ignoredWrites, event.edits) }
    case "packages-audited": {
      const commandSpans = differenceBy(state.commandSpans, event.cleared, ({ from, to }) => `${from} ${to}`)
      return { ...state, commandSpans, editedPackages: event.edited }
    }
    case "turn-started": {
      const turn = { ...event.agent, owner: event.owner, nudged: false, change: null }
      const turns = lastPerKey([...state.turns, turn], ({ session }) => session)
      return pinVerified({ ...state, turns }, turn.session)
    }
    case "turn-ended":
      return {
        ...state,
        turns: state.turns.filter(({ session }) => session !== event.session),
        calls: state.calls.filter(({ session }) => session !== event.session),
      }
    case "turn-stopped":
      return updateTurn(state, event.session, { stoppedAt: event.at })
    case "nudged":
      return updateTurn(state, event.session, { nudged: true, stoppedAt: undefined })
    case "call-started": {
      const refusal = event.call.gated && event.call.targets ? null : state.refusal
      return { ...state, refusal, calls: lastPerKey([...state.calls, event.call], ({ call }) => call) }
    }
    case "call-ended": {
      const { call, note } = event
      // A provider may use a call's id again.
      const earlier = state.callNotes.filter((one) => one.call !== call)
      const callNotes = note ? [...earlier, { call, note }].slice(-CALL_NOTES_KEPT) : earlier
      const commandSpans = spansAfterCall(state, call, event.at)
      return { ...state, callNotes, commandSpans, calls: state.calls.filter((one) => one.call !== call) }
    }
    case "claimed": {
      const written = new Set(event.claims.map(({ path }) => path))
      const outputs = state.outputs.filter((path) => !written.has(path))
      return {
        ...state,
        outputs,
        calls: afterSaves(state.calls, event.claims),
        claims: [...state.claims, ...event.claims],
      }
    }
    case "typed":
      return { ...state, typed: withSave(state.typed, event.save) }
    case "swept":
      return { ...state, sweptPasses: event.passes }
    case "refused":
      return { ...state, refusal: event.refusal }
    case "config-trusted":
      return { ...state, config: { trusted: event.text, onDisk: event.text } }
    case "baseline-set":
      return {
        ...state,
        baselines: state.baselines.map((one) => (one.change === event.change ? { ...one, files: event.files } : one)),
        changes: state.changes.map((one) =>
          one.id === event.change
            ? { ...one, touched: event.files.map(({ path, base }) => ({ path, before: base })) }
            : one,
        ),
      }
    case "check-started":
      return { ...state, checks: [...state.checks, event.check] }
    case "check-progressed": {
      const { check, progress } = event
      return { ...state, checks: state.checks.map((one) => (one.id === check ? { ...one, progress } : one)) }
    }
    case "graded":
      return {
        ...state,
        gradings: lastPerKey([...state.gradings, event.grading], ({ id }) => id).slice(-GRADINGS_KEPT),
      }
    case "settled":
      return { ...state, settled: true, deferred: [], ignoredWrites: vouchedFor(state.ignoredWrites) }
    case "alerted":
      return { ...state, settled: false, alerts: lastPerKey([...state.alerts, event.finding], ({ id }) => id) }
    case "answers-lapsed":
      return { ...state, rulings: state.rulings.filter(({ finding }) => !event.findings.includes(finding)) }
    case "questions-deferred":
      return { ...state, settled: true, deferred: event.findings }
    case "finding-ruled": {
      const { finding, ruling, asked } = event
      const rulings = lastPerKey([...state.rulings, { ...ruling, finding, asked }], (one) => one.finding)
      return { ...state, settled: state.settled && ruling.accepted, rulings: rulings.slice(-HISTORY_KEPT) }
    }
    case "judged": {
      const { change, lastWord } = event
      return { ...state, changes: state.changes.map((one) => (one.id === change ? { ...one, lastWord } : one)) }
    }
    case "failures-accepted":
      return { ...state, knownFailures: uniq([...state.knownFailures, ...event.tests]) }
    case "commands-approved":
      return { ...state, approvedCommands: uniq([...state.approvedCommands, ...event.commands]) }
    case "mode-set": {
      const { mode, session } = event
      if (session === null) return { ...state, personMode: mode, agentModes: [] }
      const agentModes = lastPerKey([...state.agentModes, { session, mode }], (one) => one.session)
      return { ...state, agentModes: agentModes.slice(-CHANGES_KEPT) }
    }
    default:
      return applyChangeEvent(state, event)
  }
}

const updateTurn = (state: WorkspaceState, session: string, update: Partial<Turn>): WorkspaceState => ({
  ...state,
  turns: state.turns.map((turn) => (turn.session === session ? { ...turn, ...update } : turn)),
})

function applyChangeEvent(before: WorkspaceState, event: ChangeEvent): WorkspaceState {
  const changes = applyToChanges(before.changes, event).slice(-CHANGES_KEPT)
  const state = updateTurn({ ...before, changes }, event.session, { change: event.change })
  switch (event.type) {
    case "entered":
      return enterBaseline({ ...state, ignoredWrites: state.ignoredWrites.filter(({ vouched }) => !vouched) })
    case "preflighted":
      return { ...state, refusal: null }
    case "checked":
      return applyChecked(state, event)
    case "closed": {
      const { at, summary, score } = event.closing
      const scored = score === null ? [] : [{ change: event.change, at, summary: summary.slice(0, 200), score }]
      return { ...state, refusal: null, scores: [...state.scores, ...scored].slice(-HISTORY_KEPT) }
    }
    case "override-ruled":
      return { ...state, settled: state.settled && event.ruling.accepted }
    case "resumed":
      return { ...state, refusal: null }
    case "setback-withdrawn":
      return state
  }
}

function applyChecked(state: WorkspaceState, { receipt }: Extract<ChangeEvent, { type: "checked" }>): WorkspaceState {
  const { verdict, timedOut, timeoutMs, settings } = receipt
  const blocking = receipt.findings.filter((finding) => finding.blocking)
  // Evidence is gathered in full only then. Any other check cannot say that an earlier finding is gone.
  const isThorough = verdict === "pass" || hasOnlyOldFailures(receipt)
  const finished = verdict === "pass" || verdict === "fail"
  return {
    ...state,
    settled: false,
    checks: state.checks.filter(({ id }) => id !== receipt.id),
    findings: lastPerKey([...(isThorough ? [] : state.findings), ...blocking], ({ id }) => id),
    // An answer about edits that were set aside belongs to the work that brings them back.
    rulings: state.rulings.map((ruling) => {
      const finding = !ruling.asked && blocking.find(({ id }) => id === ruling.finding)
      const asked = finding && askedBy(finding, state)
      return asked ? { ...ruling, asked, at: receipt.at } : ruling
    }),
    baselines: blocking.length > 0 ? markSuspect(state.baselines) : state.baselines,
    timedOut: timedOut ? { timeoutMs, settings } : finished ? null : state.timedOut,
  }
}

import { PERSON } from "../../protocol/change"
import type { Baseline, WorkspaceState } from "../../protocol/workspace"
import { openChangeOf } from "./changes"

const LAST_VERIFIED = "last-verified"

export const newBaseline = (change: string): Baseline => ({
  change,
  files: [],
  suspect: false,
  committed: false,
})

/**
 * Gives the newest change a baseline. Work that nothing has vouched for keeps its own, so that closing a change and
 * opening another cannot turn a weakened test into the way things always were.
 */
export function enterBaseline(state: WorkspaceState): WorkspaceState {
  const change = state.changes.at(-1)
  if (!change) return state
  const changeOf = (baseline: Baseline) => state.changes.find(({ id }) => id === baseline.change)
  function isAtWork(baseline: Baseline) {
    const other = changeOf(baseline)
    const isUnderWay = (session: string) => state.turns.some((turn) => turn.session === session)
    return other !== undefined && !other.closing && other.session !== change?.session && isUnderWay(other.session)
  }
  const own = state.baselines.find((baseline) => baseline.change === change.id)
  const others = state.baselines.filter((baseline) => baseline !== own)
  const fresh = newBaseline(change.id)
  if (state.settled) {
    const waiting = others.filter((baseline) => isAtWork(baseline) && baseline.files.length === 0)
    return { ...state, baselines: [...waiting, fresh], findings: [], alerts: [] }
  }

  // What a person had judged against HEAD is their own work: only a finding outlives that check, and only until their next.
  const isLetGo = (baseline: Baseline) =>
    changeOf(baseline)?.session === PERSON && (change.session === PERSON || !baseline.suspect)
  const earlier = others.filter((baseline) => baseline.files.length > 0 && !isLetGo(baseline))
  const oldest = earlier.find(({ committed }) => !committed)
  const isKept = (baseline: Baseline) =>
    isAtWork(baseline) || baseline === oldest || (baseline.suspect && earlier.includes(baseline))
  return { ...state, baselines: [...others.filter(isKept), own ?? fresh] }
}

/** A change that was verified and left open may go on in a later turn, and the tests that it added count from then on. */
export function pinVerified(state: WorkspaceState, session: string): WorkspaceState {
  const own = state.baselines.at(-1)
  if (!state.settled || !own || own.files.length === 0 || own.change !== openChangeOf(state, session)?.id) return state
  const others = state.baselines.filter((baseline) => baseline !== own && baseline.change !== LAST_VERIFIED)
  return { ...state, baselines: [...others, newBaseline(LAST_VERIFIED), own] }
}

export const markSuspect = (baselines: Baseline[]) =>
  baselines.map((baseline, index) => (index === baselines.length - 1 ? { ...baseline, suspect: true } : baseline))

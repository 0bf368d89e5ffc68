import { PERSON } from "../../protocol/change"
import type { TestChange } from "../../protocol/findings"
import type { Baseline, WorkspaceState } from "../../protocol/workspace"
import { pathsOf } from "../lists"

/**
 * Gives the newest change a baseline. Work that nothing has vouched for keeps its own, so that closing a change and
 * opening another cannot turn a weakened test into the way things always were.
 */
export function enterBaseline(state: WorkspaceState): WorkspaceState {
  const change = state.changes.at(-1)
  if (!change) return state
  const declared = change.touched.length === 0 ? change.preflights.flatMap(({ testChanges }) => testChanges) : []
  const fresh = { change: change.id, files: [], declared, suspect: false, committed: false }
  if (state.settled) return { ...state, baselines: [fresh], findings: [], alerts: [] }

  const own = state.baselines.find((baseline) => baseline.change === change.id)
  const isByPerson = (id: string) => state.changes.some((other) => other.id === id && other.session === PERSON)
  // A person's next check is judged against HEAD afresh.
  const earlier = state.baselines.filter(
    (baseline) =>
      baseline !== own && baseline.files.length > 0 && !(isByPerson(change.id) && isByPerson(baseline.change)),
  )
  const oldest = earlier.find(({ committed }) => !committed)
  const kept = earlier.filter((baseline) => baseline.suspect || baseline === oldest)
  return { ...state, baselines: [...kept, own ?? fresh] }
}

/** A declaration covers a file only where it comes before that file's first edit. */
export const declare = (baselines: Baseline[], testChanges: TestChange[]) =>
  baselines.map((baseline) => {
    const edited = new Set(pathsOf(baseline.files))
    return { ...baseline, declared: [...baseline.declared, ...testChanges.filter(({ path }) => !edited.has(path))] }
  })

export const markSuspect = (baselines: Baseline[]) =>
  baselines.map((baseline, index) => (index === baselines.length - 1 ? { ...baseline, suspect: true } : baseline))

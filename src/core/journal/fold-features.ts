import { uniq } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { Observed, WorkspaceEvent, WorkspaceState } from "../../protocol/workspace"

// A stored plan may have a feature whose workers edited the project itself. These are their edits, step by step.

export const featureKey = (plan: string, feature: string) => `${plan}/${feature}`

/** What a call may have written before it was killed is left out, since it may be the user's. */
export const editsOfFeature = ({ works, outputs }: WorkspaceState, work: string): FileEdit[] =>
  works.find(({ id }) => id === work)?.steps.filter(({ path, doubtful }) => !doubtful && !outputs.includes(path)) ?? []

export function recordFeatureEdits(state: WorkspaceState, { edits, undoable = edits }: Observed): WorkspaceState {
  const works = state.works.map((work) => {
    const steps = [...work.steps]
    const calls = state.calls.filter(({ session }) => work.sessions.includes(session))
    for (const { path, before, after, agents } of undoable) {
      if (agents.length === 0 && calls.some(({ targets }) => !targets || pathsOf(targets).includes(path)))
        steps.push({ path, before, after, doubtful: true })
      if (!agents.some(({ session }) => work.sessions.includes(session))) continue
      const at = steps.findLastIndex((step) => step.path === path)
      const last = steps[at]
      if (last && !last.doubtful && sameEntry(last.after, before)) steps[at] = { ...last, after }
      else steps.push({ path, before, after })
    }
    return { ...work, steps }
  })
  return { ...state, works }
}

export function applyFeatureEvent(
  state: WorkspaceState,
  event: Extract<WorkspaceEvent, { type: `work-${string}` }>,
): WorkspaceState {
  const work = state.works.find(({ id }) => id === event.work) ?? { id: event.work, sessions: [], steps: [] }
  const others = state.works.filter((other) => other !== work)
  if (event.type === "work-joined")
    return { ...state, works: [...others, { ...work, sessions: uniq([...work.sessions, event.session]) }] }

  // Later changes inherit these baselines, and must not answer for edits that are gone.
  const own = state.changes.filter(({ session }) => work.sessions.includes(session)).map(({ id }) => id)
  const baselines = state.baselines.map((baseline) =>
    own.includes(baseline.change)
      ? { ...baseline, files: baseline.files.filter(({ path }) => !event.undone.includes(path)) }
      : baseline,
  )
  return { ...state, works: others, baselines }
}

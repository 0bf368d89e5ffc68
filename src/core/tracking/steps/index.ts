import { once } from "es-toolkit"
import { sameEntry, type StoredRecord, Surroundings } from "../../../protocol/content"
import type { Workspace } from "../../journal/workspace"
import { explainNewFiles, markConversions } from "./appeared"
import { settleCleanFiles } from "./clean"
import { liftOutCommits } from "./commits"
import { doubtLiveFiles, withIgnoredFiles } from "./ignored"
import { bringBackShelved } from "./shelf"
import { liftOutStashes } from "./stashes"
import type { Around, Look, Step } from "./step"

export interface Steps {
  steps: Step[]
  /** Paths whose content was ignored. */
  ignored: Set<string>
  /** Shelved reviews whose edits are back. */
  unshelved: string[]
  around: Around
}

/**
 * What happened to each file since the last look, for review. A check is judged by the plain edits instead, so that
 * nothing here can take an edit away from its judgement.
 */
export async function reviewStepsOf(workspace: Workspace, look: Look): Promise<Steps> {
  const { state, seen, move } = look
  const reader = (stored: StoredRecord | undefined) => once(() => workspace.store.readRecord(stored, Surroundings))
  const around = { older: reader(state.seen?.surroundings), newer: reader(seen.surroundings) }
  const { files, ignored } = await withIgnoredFiles(workspace, look, around)
  const toolWrites = state.claims.filter(({ agent }) => agent)
  const toolTargets = new Set(state.calls.flatMap(({ targets }) => targets ?? []).map(({ path }) => path))
  let steps = look.attribute(files).map((edit): Step => {
    if (look.isOutput(edit, edit.author)) return { ...edit, author: "nobody" }
    const isTools =
      toolTargets.has(edit.path) ||
      toolWrites.some(({ path, after }) => path === edit.path && sameEntry(after, edit.after))
    return isTools && edit.author !== "user" ? { ...edit, origin: "tool" } : edit
  })
  if (steps.length === 0) return { steps, ignored, unshelved: [], around }

  const lifted = await liftOutCommits(workspace, look, steps)
  const isBroughtIn = ({ path }: Step) => move.incoming.has(path) && !lifted.paths.has(path)
  steps = lifted.steps.map((step) => (isBroughtIn(step) ? { ...step, author: "nobody" } : step))
  steps = await settleCleanFiles(workspace, look, steps)
  steps = await liftOutStashes(workspace, look, steps)
  steps = await explainNewFiles(workspace, look, steps, around)
  steps = await markConversions(workspace, steps)
  steps = await doubtLiveFiles(workspace, steps, ignored)
  return { ...(await bringBackShelved(workspace, look, steps)), ignored, around }
}

import { byPath } from "../../../base/lists"
import { type Entry, sameEntry } from "../../../protocol/content"
import type { Pending } from "../../../protocol/review"
import { undoBlocks } from "../../hunks/blocks"
import { advance, openLayer } from "../../hunks/layers"
import { joinLines } from "../../hunks/merge"
import type { Workspace } from "../../journal/workspace"
import type { SnapshotStore } from "../../snapshots/store"
import { isForReview, type Look, type Step } from "./step"

/** An agent's edit that git put away and brings back waits again, although the user's command wrote it. */
export async function bringBackShelved({ store }: Workspace, { state, seen }: Look, steps: Step[]) {
  const shelf = byPath(state.review.shelved)
  const pending = byPath(state.review.pending)
  // What a pull brings was reviewed elsewhere, but a checkout of the agent's own commit was not.
  const isOnAgentsCommit = state.agentCommits.includes(seen.head?.commit ?? "")
  const unshelved: string[] = []
  const result: Step[] = []
  for (const step of steps) {
    const { path, author } = step
    const shelved = shelf.get(path)
    const review = pending.get(path)
    const mayReturn = shelved && (author === "user" || isForReview(step) || isOnAgentsCommit)
    const without = mayReturn ? await withoutShelved(store, shelved, step, review) : undefined
    if (without !== undefined) unshelved.push(path)
    const isInReview = isForReview(step) || (review && sameEntry(review.all.now, step.after))
    if (without === undefined || isInReview) result.push(step)
    else
      result.push(
        { ...step, after: without },
        { path, before: without, after: step.after, author: [], returns: shelved },
      )
  }
  return { steps: result, unshelved }
}

/** What the step wrote, less the shelved edits that it brought back. Undefined if it brought back none. */
async function withoutShelved(
  store: SnapshotStore,
  { path, all }: Pending,
  { before, after }: Step,
  review: Pending | undefined,
) {
  if (!(await openLayer(store, path, all)))
    return sameEntry(after, all.now) && all.author !== "both" ? all.base : undefined
  async function hunksIn(version: Entry | null) {
    const layer = await advance(store, path, all, version, "user")
    return layer && openLayer(store, path, layer)
  }
  const [earlier, now] = [await hunksIn(before), await hunksIn(after)]
  if (!now || !after) return undefined
  const known = new Set(earlier?.blocks.filter(({ author }) => author !== "both").map(({ id }) => id))
  const whole = now.blocks.filter(({ author }) => author !== "both")
  const back = whole.filter(({ id }) => !known.has(id))
  if (back.length === 0) return undefined
  // A hunk that only deletes can seem to have been there all along.
  return { mode: after.mode, blob: await store.write(joinLines(undoBlocks(now, review ? back : whole).lines)) }
}

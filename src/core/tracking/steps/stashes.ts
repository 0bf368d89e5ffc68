import { byPath } from "../../../base/lists"
import { type Entry, type FileEdit, sameEntry } from "../../../protocol/content"
import { isText, linesOf, readVersions } from "../../hunks/layers"
import { readable } from "../../hunks/lines"
import { CONFLICT, withEdit } from "../../hunks/three-way"
import type { Workspace } from "../../journal/workspace"
import { pathsInStash } from "../../snapshots/git-state"
import type { SnapshotStore } from "../../snapshots/store"
import { canLift, inDoubt, liftedUpTo, versionsIn } from "./lifting"
import type { Look, Step } from "./step"

const STASHES_COMPARED = 20

type Edit = Pick<FileEdit, "before" | "after">

/** An agent that pops or applies a stash has not written the user's lines in it. */
export async function liftOutStashes(workspace: Workspace, look: Look, steps: Step[]) {
  const { state, seen } = look
  let lifted = steps
  for (const { commit, byAgent } of (state.seen?.stashes ?? []).slice(-STASHES_COMPARED).toReversed()) {
    if (!lifted.some(canLift)) break
    const paths = await pathsInStash(workspace.root, commit)
    const open = new Set(lifted.filter((step) => canLift(step) && paths.has(step.path)))
    if (open.size === 0) continue
    const read = (revision: string) => versionsIn(workspace, revision, seen.tree, [...open]).catch(() => null)
    const [base, tracked, untracked] = [await read(`${commit}^1`), await read(commit), await read(`${commit}^3`)]
    if (!base || !tracked) continue
    const next: Step[] = []
    for (const step of lifted) {
      const { path } = step
      const stashed = { before: base.get(path) ?? null, after: tracked.get(path) ?? untracked?.get(path) ?? null }
      const isApplied = open.has(step) && (await bringsIn(workspace.store, step, stashed))
      next.push(
        ...(isApplied
          ? await liftOut(workspace.store, step, byAgent ? usersShare(look, path, stashed) : stashed)
          : [step]),
      )
    }
    lifted = next
  }
  return lifted
}

/** An agent's stash holds its own edits too. The review says what the file was without them, unless that was kept. */
function usersShare({ state: { review } }: Look, path: string, stashed: Edit): Edit | null {
  const waiting = byPath(review.pending).get(path)
  if (waiting) return { before: waiting.all.now, after: waiting.all.base }
  const shelved = byPath(review.shelved).get(path)
  return shelved ? { before: stashed.before, after: shelved.all.base } : null
}

async function liftOut(store: SnapshotStore, step: Step, users: Edit | null) {
  const carried = users ? await withEdit(store, step.before, users) : CONFLICT
  return carried === CONFLICT ? [inDoubt(step)] : liftedUpTo(step, carried, "user")
}

/** Whether the stashed edit is in the file after the step and was not before, be it between conflict markers. */
async function bringsIn(store: SnapshotStore, { before, after }: Step, stashed: Edit) {
  async function isIn(version: Entry | null) {
    const merged = await withEdit(store, version, stashed)
    if (merged !== CONFLICT) return sameEntry(merged, version)
    const blobs = await readVersions(store, [stashed.before, stashed.after, version])
    const [older, newer, present] = [stashed.before, stashed.after, version].map((entry) => {
      const lines = linesOf(blobs, entry)
      return new Set(isText(lines) ? lines.map(readable) : [])
    })
    const added = [...(newer ?? [])].filter((line) => !older?.has(line))
    return added.length > 0 && added.every((line) => present?.has(line))
  }
  return (await isIn(after)) && !(await isIn(before))
}

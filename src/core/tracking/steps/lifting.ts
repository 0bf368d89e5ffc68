import { pathsOf } from "../../../base/lists"
import { type Entry, sameEntry } from "../../../protocol/content"
import type { Workspace } from "../../journal/workspace"
import { treeOfCommit } from "../../snapshots/history"
import { isForReview, type Step } from "./step"

// Git rewrites files while an agent's command runs. What it merely carries from a commit or a stash is lifted out of
// the agent's step, so that what is left is what the agent did to the uncommitted work.

export const canLift = (step: Step) => isForReview(step) && step.origin !== "tool"

export const inDoubt = (step: Step): Step => (canLift(step) ? { ...step, doubtful: true } : step)

/** The step in two: `author`'s way to `middle`, and the rest. */
export const liftedUpTo = (step: Step, middle: Entry | null, author: Step["author"]): Step[] =>
  [
    { path: step.path, before: step.before, after: middle, author },
    { ...step, before: middle },
  ].filter(({ before, after }) => !sameEntry(before, after))

/** A commit's versions of these steps' files. `near` is a snapshot that they are likely to resemble. */
export async function versionsIn({ root, store }: Workspace, commit: string, near: string, steps: Step[]) {
  return store.entries(await treeOfCommit(store, root, commit, near), pathsOf(steps))
}

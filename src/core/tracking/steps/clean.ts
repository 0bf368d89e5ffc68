import { byPath } from "../../../base/lists"
import type { Entry } from "../../../protocol/content"
import type { Workspace } from "../../journal/workspace"
import { committedPaths } from "../../snapshots/history"
import { headMoved, type Look, stashGrew, type Step } from "./step"

/**
 * For the user's own git commands. One that makes a file clean ends its review. A file that was clean already keeps it,
 * since there the review may be all that holds the lines which an agent stashed or threw away.
 */
export async function settleCleanFiles({ root, store }: Workspace, look: Look, steps: Step[]) {
  const { state, seen, move } = look
  const [from, to] = [state.seen?.head, seen.head]
  const pending = byPath(state.review.pending)
  const isUsers = ({ path, author }: Step) => author === "user" || (author === "nobody" && move.incoming.has(path))
  const open = steps.filter((step) => pending.has(step.path) && isUsers(step))
  if (!from || !to || open.length === 0 || !(headMoved(look) || stashGrew(look))) return steps
  const held = (commit: string, versions: [string, Entry | null][]) =>
    committedPaths(store, root, commit, new Map(versions)).catch(() => new Set<string>())
  const wasClean = await held(
    from.commit,
    open.toReversed().map(({ path, before }) => [path, before]),
  )
  const isClean = await held(
    to.commit,
    open.map(({ path, after }) => [path, after]),
  )
  return steps.map((step): Step => {
    if (!pending.has(step.path) || !isUsers(step) || !isClean.has(step.path)) return step
    return { ...step, author: wasClean.has(step.path) ? "git" : "nobody" }
  })
}

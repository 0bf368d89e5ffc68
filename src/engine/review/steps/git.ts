import { type Entry, sameEntry } from "../../../protocol/content"
import { byPath, pathsOf } from "../../lists"
import { joinLines, splitLines } from "../../snapshots/git"
import { committedPaths, isRewind, treeOfCommit } from "../../snapshots/history"
import { findRepository } from "../../snapshots/repository"
import type { Workspace } from "../../workspace"
import { CONFLICT, withEdit } from "../three-way"
import { commandsIn, headMoved, isForReview, type Look, type Step } from "./step"

// Git rewrites files while an agent's command runs. What it merely carries from a commit or a stash is lifted out of
// the agent's step, so that what is left is what the agent did to the uncommitted work.

const canLift = (step: Step) => isForReview(step) && step.origin !== "tool"

const stepsBetween = (step: Step, middle: Entry | null, author: Step["author"]): Step[] =>
  [
    { path: step.path, before: step.before, after: middle, author },
    { ...step, before: middle },
  ].filter(({ before, after }) => !sameEntry(before, after))

/** A commit's versions of these steps' files. `near` is a snapshot that they are likely to resemble. */
async function versionsIn({ root, store }: Workspace, commit: string, near: string, steps: Step[]) {
  return store.entries(await treeOfCommit(store, root, commit, near), pathsOf(steps))
}

/** `paths` are those that this has accounted for. */
export async function liftOutCommits(workspace: Workspace, look: Look, steps: Step[]) {
  const { state, seen, move } = look
  const [from, to] = [state.seen?.head, seen.head]
  const open = steps.filter(canLift)
  const asTheyAre = { steps, paths: new Set<string>() }
  if (!state.seen || !to || !headMoved(look) || open.length === 0) return asTheyAre
  const inDoubt = {
    ...asTheyAre,
    steps: steps.map((step): Step => (canLift(step) ? { ...step, doubtful: true } : step)),
  }
  const isAgents = move.agentCommits.includes(to.commit)
  if (!from) return isAgents && move.incoming.size === 0 ? asTheyAre : inDoubt

  const paths = new Set(pathsOf(open))
  // Going back in history is the agent's own edit, and an undo brings back all that it took.
  if (commandsIn(state).length > 0 && (await isRewind(workspace.root, from, to))) return { steps, paths }
  let older, newer
  try {
    const range = isAgents ? await mergedIn(workspace, look, from.commit, to.commit) : [from.commit, to.commit]
    if (!range[0] || !range[1]) return asTheyAre
    older = await versionsIn(workspace, range[0], state.seen.tree, open)
    newer = await versionsIn(workspace, range[1], seen.tree, open)
  } catch {
    // The old commit is gone, or belongs to another repository.
    return inDoubt
  }

  const pending = byPath(state.review.pending)
  const lifted: Step[] = []
  for (const step of steps) {
    const theirs = { before: older.get(step.path) ?? null, after: newer.get(step.path) ?? null }
    if (!canLift(step) || sameEntry(theirs.before, theirs.after)) {
      paths.delete(step.path)
      lifted.push(step)
      continue
    }
    const carried = await withEdit(workspace.store, step.before, theirs)
    const review = pending.get(step.path)
    const hadUsersWork = !sameEntry(review ? review.all.base : step.before, theirs.before)
    if (carried !== CONFLICT) lifted.push(...stepsBetween(step, carried, "git"))
    else if (!sameEntry(step.after, theirs.after)) lifted.push({ ...step, doubtful: true })
    else lifted.push(hadUsersWork ? step : { ...step, author: "nobody" })
  }
  return { steps: lifted, paths }
}

/** The agent made the commit `to`. Returns the two ends of what it merged or rebased on, if anything. */
async function mergedIn({ root }: Workspace, { state, move }: Look, from: string, to: string) {
  const git = (await findRepository(root))?.git
  if (!git) return []
  const own = new Set([...state.agentCommits, ...move.agentCommits])
  const gained = await git(["rev-list", "--topo-order", "--stdin"], { input: joinLines([to, `^${from}`]) })
  const source = splitLines(gained).find((commit) => !own.has(commit))
  return source ? [...splitLines(await git(["merge-base", "--end-of-options", from, source])), source] : []
}

/** An agent that pops a stash of the user's has not written what comes out of it. */
export async function liftOutStashes(workspace: Workspace, { state, seen }: Look, steps: Step[]) {
  const left = new Set(seen.stashes?.map(({ commit }) => commit))
  const popped = state.seen?.stashes?.filter(({ commit, byAgent }) => !byAgent && !left.has(commit)) ?? []
  let lifted = steps
  for (const { commit } of popped.toReversed()) {
    const open = lifted.filter(canLift)
    if (open.length === 0) break
    const read = (revision: string) => versionsIn(workspace, revision, seen.tree, open).catch(() => null)
    const [base, tracked, untracked] = [await read(`${commit}^1`), await read(commit), await read(`${commit}^3`)]
    if (!base || !tracked) continue
    const next: Step[] = []
    for (const step of lifted) {
      const { path } = step
      const stashed = { before: base.get(path) ?? null, after: tracked.get(path) ?? untracked?.get(path) ?? null }
      const carried = canLift(step) ? await withEdit(workspace.store, step.before, stashed) : step.before
      next.push(
        ...(carried === CONFLICT ? [{ ...step, doubtful: true as const }] : stepsBetween(step, carried, "user")),
      )
    }
    lifted = next
  }
  return lifted
}

export const stashGrew = ({ state, seen }: Look) =>
  (seen.stashes ?? []).some(({ commit }) => state.seen?.stashes?.every((known) => known.commit !== commit))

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

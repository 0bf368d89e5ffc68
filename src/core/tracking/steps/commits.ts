import { type Git, joinLines, splitLines } from "../../../base/git"
import { byPath, pathsOf } from "../../../base/lists"
import { sameEntry } from "../../../protocol/content"
import type { Merge } from "../../../protocol/head"
import { CONFLICT, withEdit } from "../../hunks/three-way"
import type { Workspace } from "../../journal/workspace"
import { isRewind } from "../../snapshots/history"
import { findRepository } from "../../snapshots/repository"
import { canLift, inDoubt, liftedUpTo, versionsIn } from "./lifting"
import { commandsIn, headMoved, type Look, type Step } from "./step"

/** Git carried into the files what differs between these two commits. */
type Carried = { from: string; to: string }

/** `paths` are those that this has accounted for. */
export async function liftOutCommits(workspace: Workspace, look: Look, steps: Step[]) {
  const { state, seen, move } = look
  const submodules = [state.seen?.head, seen.head].flatMap((head) => head?.submodules ?? [])
  // Those have commits of their own, and `move.incoming` speaks for them.
  const open = steps.filter((step) => canLift(step) && !submodules.some(({ path }) => step.path.startsWith(`${path}/`)))
  const asTheyAre = { steps, paths: new Set<string>() }
  const hasMoved = headMoved(look) || state.seen?.merge?.theirs !== seen.merge?.theirs
  if (!state.seen || !seen.head || !hasMoved || open.length === 0) return asTheyAre
  const allInDoubt = { ...asTheyAre, steps: steps.map(inDoubt) }
  const from = state.seen.head
  if (!from) return move.agentCommits.includes(seen.head.commit) && move.incoming.size === 0 ? asTheyAre : allInDoubt

  const paths = new Set(pathsOf(open))
  // Halfway through a merge or a rebase, a file may hold conflict markers, or lack a commit that is still to come.
  const isMerging = Boolean(state.seen.merge ?? seen.merge)
  const whole = isMerging ? steps.map(inDoubt) : steps
  // Going back in history is the agent's own edit, and an undo brings back all that it took.
  if (!isMerging && commandsIn(state).length > 0 && (await isRewind(workspace.root, from, seen.head)))
    return { steps, paths }
  let older, newer
  try {
    const git = (await findRepository(workspace.root))?.git
    const carried = git && (await carriedBy(git, look, from.commit, seen.head.commit))
    if (!carried) return isMerging ? { steps: whole, paths } : asTheyAre
    older = await versionsIn(workspace, carried.from, state.seen.tree, open)
    newer = await versionsIn(workspace, carried.to, seen.tree, open)
  } catch {
    // The old commit is gone, or belongs to another repository.
    return allInDoubt
  }

  const pending = byPath(state.review.pending)
  const lifted: Step[] = []
  for (const step of whole) {
    const theirs = { before: older.get(step.path) ?? null, after: newer.get(step.path) ?? null }
    const middle =
      canLift(step) && paths.has(step.path) ? await withEdit(workspace.store, step.before, theirs) : step.before
    const review = pending.get(step.path)
    const hadUsersWork = !sameEntry(review ? review.all.base : step.before, theirs.before)
    if (middle !== CONFLICT) lifted.push(...liftedUpTo(step, middle, "git"))
    else if (!sameEntry(step.after, theirs.after)) lifted.push(inDoubt(step))
    else lifted.push(hadUsersWork ? step : { ...step, author: "nobody" })
  }
  return { steps: lifted, paths }
}

async function carriedBy(git: Git, { state, seen, move }: Look, from: string, to: string): Promise<Carried | null> {
  const underWay = state.seen?.merge
  if (underWay) {
    const wasAborted = !seen.merge && to === underWay.ours
    const brought = wasAborted ? await broughtBy(git, underWay, to) : null
    return brought && { from: brought.to, to: brought.from }
  }
  if (seen.merge) return broughtBy(git, seen.merge, from)
  const own = new Set([...state.agentCommits, ...move.agentCommits])
  if (!move.agentCommits.includes(to))
    return { from: await beneathOwn(git, from, own), to: await beneathOwn(git, to, own) }
  // The agent made this commit, by merging or rebasing if it has gained somebody else's.
  const gained = await git(["rev-list", "--topo-order", "--stdin"], { input: joinLines([to, `^${from}`]) })
  const theirs = splitLines(gained).find((commit) => !own.has(commit))
  return theirs ? broughtBy(git, { kind: "merge", theirs }, from) : null
}

async function broughtBy(git: Git, { kind, theirs }: Merge, ours: string): Promise<Carried> {
  if (kind === "pick") return { from: `${theirs}^`, to: theirs }
  const [fork = ""] = splitLines(await git(["merge-base", "--end-of-options", ours, theirs]))
  return { from: fork, to: theirs }
}

/** An agent's commits may hold the user's uncommitted work, which is not git's to take away with them. */
async function beneathOwn(git: Git, commit: string, own: Set<string>) {
  if (!own.has(commit)) return commit
  const args = ["rev-list", "--first-parent", "--parents", `--max-count=${own.size + 1}`, "--end-of-options", commit]
  const rows = splitLines(await git(args)).map((row) => row.split(" "))
  return rows.find(([id = "", ...parents]) => !own.has(id) || parents.length !== 1)?.[0] ?? commit
}

import { byPath, pathsOf } from "../../base/lists"
import { sameEntry } from "../../protocol/content"
import type { Pending } from "../../protocol/review"
import type { Agent, WorkspaceState } from "../../protocol/workspace"
import { afterAgentsEdit, afterUsersEdit, type Maker, movedEvent, type Moves } from "../hunks/pending"
import { openChangeOf } from "../journal/changes"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { filesOfCommit } from "../snapshots/git-content"
import { EMPTY_BLOB } from "../snapshots/objects"
import { findRepository } from "../snapshots/repository"
import { followFolders } from "../write/folders"
import { checkpointUsersEdits, type Replaced } from "./checkpointing"
import { keepCommitted } from "./committed"
import { trackEditedOutputs, trackIgnoredWrites } from "./ignored-writes"
import type { Steps } from "./steps"
import { commandsIn, headMoved, isForReview, type Look, stashGrew, type Step } from "./steps/step"

/** Carries the pending review through one look at the disk. */
export async function trackReview(workspace: Workspace, draft: WorkspaceDraft, look: Look, found: Steps) {
  const { store } = workspace
  const { state, seen, move } = look
  const { steps } = found
  const files: Moves = byPath(state.review.pending)
  const moves: Moves = new Map()
  function set(path: string, pending: Pending | null) {
    files.set(path, pending)
    moves.set(path, pending)
  }
  async function keepWhatWasCommitted(except = new Set<string>()) {
    if (!move.userCommit || !seen.head) return
    const heads = { from: state.seen?.head?.commit, to: seen.head.commit }
    const open = [...files.values()].flatMap((pending) => (pending && !except.has(pending.path) ? pending : []))
    for (const [path, pending] of await keepCommitted(workspace, open, heads)) set(path, pending)
  }

  // Nothing says whether the commit came before or after the edits, so both versions are compared with it.
  await keepWhatWasCommitted()
  const isPutAway = headMoved(look) || stashGrew(look)
  const shelved = isPutAway ? steps.flatMap(({ path }) => files.get(path) ?? []) : []
  const replaced: Replaced[] = []
  const sources = movedAway(state, steps)
  let work: string | null = null
  for (const step of steps) {
    const { path, before, after, author } = step
    const pending = files.get(path) ?? null
    if (!isForReview(step)) {
      const writer = author === "git" ? "restore" : "user"
      if (pending) set(path, author === "nobody" ? null : await afterUsersEdit(store, pending, after, writer))
      continue
    }
    const maker = makerOf(draft.state, step)
    const review = await afterUsersEdit(store, pending, before)
    if (before && !step.returns) replaced.push({ path, before, after, review })
    const next = await afterAgentsEdit(store, review, step, maker)
    const movedFrom = after && sources.get(after.blob)
    set(path, next && movedFrom ? { ...next, movedFrom } : next)
    work = maker.work ?? work
  }
  // A checkout or a pull keeps nothing, though it leaves the file as a commit has it.
  const checkedOut = new Set(pathsOf(steps.filter(({ author, returns }) => author === "git" || returns)))
  if (moves.size > 0 && steps.length > 0) await keepWhatWasCommitted(checkedOut)
  await checkpointUsersEdits(workspace, draft, state, replaced, found.ignored)
  if (moves.size > 0) draft.append(movedEvent(moves))

  const { created, disowned } = creationsIn(state, steps)
  if (work || disowned.length > 0) draft.append({ type: "review-worked", work, created, disowned })
  const done = found.unshelved
  if (shelved.length + done.length > 0) draft.append({ type: "review-shelved", set: shelved, done })
  await trackConfidential(workspace, draft, look, found)
  await trackFolders(draft, look, found)
  await trackIgnoredWrites(draft, look, found)
  await trackEditedOutputs(workspace, draft, look)
}

const workOf = (state: WorkspaceState, { gated, session }: Agent) =>
  (gated && openChangeOf(state, session)?.id) || session

function makerOf(state: WorkspaceState, { author, doubtful, origin, returns }: Step & { author: Agent[] }): Maker {
  if (returns) {
    const isSure = [returns.all, ...(returns.all.spans ?? [])].every((part) => part.author !== "unknown")
    return { ...returns, author: isSure ? "agent" : "unknown" }
  }
  const [agent] = doubtful ? [] : author
  const sessions = author.map(({ session }) => session)
  return { author: agent ? "agent" : "unknown", work: agent ? workOf(state, agent) : null, sessions, origin }
}

/** The user's files that agents deleted in these steps, by their last content. */
function movedAway({ review }: WorkspaceState, steps: Step[]) {
  const pending = byPath(review.pending)
  const sources = new Map<string, Pending["movedFrom"]>()
  for (const { path, before, after } of steps.filter(isForReview)) {
    if (!before || after || before.blob === EMPTY_BLOB) continue
    const known = pending.get(path)
    const entry = known ? known.all.base : before
    sources.set(before.blob, known?.movedFrom ?? (entry ? { path, entry } : undefined))
  }
  return sources
}

function creationsIn({ review, claims }: WorkspaceState, steps: Step[]) {
  const owned = new Set(review.created)
  const pending = byPath(review.pending)
  const written = byPath(claims.filter(({ onBehalf }) => onBehalf))
  const created: string[] = []
  const disowned: string[] = []
  for (const step of steps.filter(({ before }) => before === null)) {
    const { path, after } = step
    const isKnown = [pending.get(path)?.all.now, written.get(path)?.after].some((one) => sameEntry(one ?? null, after))
    if (step.returns || (isForReview(step) && step.author.length > 0 && !step.doubtful)) created.push(path)
    else if (owned.has(path) && !isKnown) disowned.push(path)
  }
  return { created, disowned }
}

/** A file stays confidential when it is no longer ignored, until the user commits it. */
async function trackConfidential({ root }: Workspace, draft: WorkspaceDraft, { seen, move }: Look, { ignored }: Steps) {
  const { confidential } = draft.state.review
  const known = new Set(confidential)
  const set = [...ignored].filter((path) => !known.has(path))
  const repository = move.userCommit && confidential.length > 0 ? await findRepository(root) : null
  const committed = repository && seen.head && (await filesOfCommit(repository, seen.head.commit))
  const done = confidential.filter((path) => committed?.has(path))
  if (set.length + done.length > 0) draft.append({ type: "review-concealed", set, done })
}

async function trackFolders(draft: WorkspaceDraft, { state, seen }: Look, { around }: Steps) {
  if (seen.surroundings?.record === state.seen?.surroundings?.record) return
  const [then, now] = await Promise.all([around.older(), around.newer()])
  const [command] = commandsIn(state)
  if (then && now)
    followFolders(draft, then.folders, now.folders, command ? { work: workOf(draft.state, command) } : null)
}

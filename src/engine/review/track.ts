import { join } from "node:path"
import { sameEntry } from "../../protocol/content"
import type { Observed, WorkspaceState } from "../../protocol/workspace"
import type { AuthoredEdit } from "../change/attribute"
import { openChangeOf } from "../change/changes"
import type { HeadMove } from "../change/commits"
import { byPath, pathsOf } from "../lists"
import { mapLimited, statOf } from "../snapshots/disk"
import type { Workspace, WorkspaceDraft } from "../workspace"
import { keepCommitted } from "./committed"
import { describeEdits } from "./describe"
import { afterAgentsEdit, afterUsersEdit, movedEvent, type Moves } from "./pending"

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20

interface Look {
  /** As it was before the look. */
  state: WorkspaceState
  seen: Observed["seen"]
  edits: AuthoredEdit[]
  move: HeadMove
}

/** Carries the pending review through one look at the disk. */
export async function trackReview(workspace: Workspace, draft: WorkspaceDraft, look: Look) {
  const { store } = workspace
  const { state, seen, edits, move } = look
  const files: Moves = byPath(state.review.pending)
  const moves: Moves = new Map()
  const set: Moves["set"] = (path, pending) => (files.set(path, pending), moves.set(path, pending))
  async function keepWhatWasCommitted() {
    if (!move.userCommit || !seen.head) return
    const heads = { from: state.seen?.head?.commit, to: seen.head.commit }
    const open = [...files.values()].filter((pending) => pending !== null)
    for (const [path, pending] of await keepCommitted(workspace, open, heads)) set(path, pending)
  }

  // Nothing says whether the commit came before or after the edits, so both versions are compared with it.
  await keepWhatWasCommitted()
  const doubtful = await doubtfulPaths(workspace, look)
  const outputs = new Set(state.outputs)
  const owned = new Set(state.review.created)
  const worked = { work: null as string | null, created: [] as string[], disowned: [] as string[] }
  for (const edit of edits) {
    const { path, before, after, author } = edit
    const pending = files.get(path) ?? null
    const isNobodys = move.incoming.has(path) || outputs.has(path)
    const agents = author === "user" || isNobodys || doubtful.has(path) ? [] : author
    if (before === null && agents.length > 0) worked.created.push(path)
    else if (before === null && owned.has(path) && !sameEntry(pending?.all.now ?? null, after))
      worked.disowned.push(path)
    if (isNobodys || author === "user") {
      if (pending) set(path, isNobodys ? null : await afterUsersEdit(store, pending, after))
      continue
    }
    const [agent] = agents
    const work = agent ? (agent.gated && openChangeOf(draft.state, agent.session)?.id) || agent.session : null
    const sessions = author.map(({ session }) => session)
    set(path, await afterAgentsEdit(store, pending, edit, { author: agent ? "agent" : "unknown", work, sessions }))
    worked.work = work ?? worked.work
  }
  if (moves.size > 0 && edits.length > 0) await keepWhatWasCommitted()
  if (moves.size > 0) draft.append(movedEvent(moves))
  if (worked.work || worked.disowned.length > 0) draft.append({ type: "review-worked", ...worked })
}

/** Files that changed under an agent's command, and yet may hold other people's work. */
async function doubtfulPaths({ root, store }: Workspace, { state, seen, edits, move }: Look) {
  const commands = state.calls.filter(({ targets }) => targets === null)
  if (commands.length === 0) return new Set<string>()
  const head = seen.head?.commit
  // A pull that merges into uncommitted edits leaves a file that is neither a commit's nor the agent's alone.
  const isOwnCommit = head !== undefined && [...state.agentCommits, ...move.agentCommits].includes(head)
  const hasPulled = head !== state.seen?.head?.commit && (!isOwnCommit || move.incoming.size > 0)
  if (hasPulled) return new Set(edits.map(({ path }) => path))

  // A file also seems new when it stops being ignored. Undoing that would delete somebody's `.env`.
  const since = Math.min(...commands.map(({ startedAt }) => startedAt)) - CLOCK_SLACK_MS
  const claimed = new Set(state.claims.map(({ path }) => path))
  const added = edits.filter(({ path, before, after }) => !before && after && !claimed.has(path))
  const older = await mapLimited(added, async (edit) => {
    const stat = await statOf(join(root, edit.path))
    return stat && Number(stat.birthtimeMs || stat.mtimeMs) < since ? [edit] : []
  })
  if (older.flat().length === 0) return new Set<string>()
  // A file that was moved here is old too, and an undo moves it back.
  const deleted = edits.filter(({ after }) => !after)
  const files = await describeEdits(store, [...older.flat(), ...deleted])
  return new Set(pathsOf(files.filter(({ kind }) => kind === "added")))
}

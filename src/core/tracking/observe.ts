import { randomUUID } from "node:crypto"
import { omit, pick, uniq } from "es-toolkit"
import { byPath, pathsOf } from "../../base/lists"
import { isAlive } from "../../base/process/owner"
import type { Entry, FileEdit, Skipped } from "../../protocol/content"
import type { AgentEdit, Observed, Seen, WorkspaceState } from "../../protocol/workspace"
import { fileKind } from "../../toolchains/file-kinds"
import { readConfigText } from "../config/file"
import { openChangeOf } from "../journal/changes"
import { isWork } from "../journal/fold-edits"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { readGitState } from "../snapshots/git-state"
import { readHead } from "../snapshots/history"
import { CONFIG_PATH } from "../store/paths"
import { isSwept } from "../store/swept"
import { settleCutOffWrite } from "../write/settle"
import { writtenAfterTurns } from "./after-turns"
import { attribute, type Author, authorByDefault, type AuthoredEdit } from "./attribute"
import { explainHeadMove } from "./commits"
import { followGains } from "./gains"
import { sessionsWithJobs } from "./jobs"
import { editsToJudge } from "./judged"
import { entriesIn, rebaseAll } from "./originals"
import { reviewStepsOf } from "./steps"
import { commandsIn, isForReview, type Look, type Step } from "./steps/step"
import { trackReview } from "./track"

export interface Observation {
  seen: Seen
  skipped: Skipped[]
  /** Everything that changed since the last look, the user's edits too. */
  edits: AuthoredEdit[]
}

/**
 * Takes a snapshot, and notes in `draft` what changed since the last one and who changed it. Ignored files and folders
 * are looked at while a command runs, and `withSurroundings` before anything that may change them.
 */
export async function observe(
  workspace: Workspace,
  draft: WorkspaceDraft,
  { withSurroundings = false } = {},
): Promise<Observation> {
  const { root, store, paths } = workspace
  await settleCutOffWrite(workspace, draft)
  const { state } = draft
  const jobs = await sessionsWithJobs(state)
  const takenAt = Date.now()
  const [{ tree, skipped }, head, git, configText] = await Promise.all([
    store.snapshot(),
    readHead(root),
    readGitState(root),
    readConfigText(paths.config),
  ])
  const isCommandRunning = commandsIn(state).length > 0
  const surroundings =
    withSurroundings || isCommandRunning ? await store.surroundings(tree, takenAt) : state.seen?.surroundings
  const { files, ignored, outsideContent } = await compare(workspace, state, tree)
  const configEdit = await configEditOf(workspace, state.config.onDisk, configText)
  const move = await explainHeadMove(workspace, state, { head, tree, edits: [...files, ...configEdit] })
  const gains = await followGains(workspace, state, { head, merge: git.merge, tree, agentCommits: move.agentCommits })

  const author = authorByDefault(state, isAlive)
  const later = await writtenAfterTurns(root, state, pathsOf([...files, ...configEdit]))
  const authorOf = (path: string) => (later.has(path) ? "user" : author)
  const attributed = (some: FileEdit[]) => attribute(some, state, authorOf, isAlive)
  const edits = attributed(files)
  const outputs = new Set(state.outputs)
  // A check may read what it once created, so an agent's write to such a file makes it content again.
  const isOutput = ({ path, after }: FileEdit, by: Author) =>
    outputs.has(path) &&
    (by === "user" || by.length === 0 || state.checks.length > 0 || !after || fileKind(path) === "output")
  const sight = { state, head, move, gains, files, outsideContent, authorOf, isOutput }
  const { agentEdits, excused, isPersons } = await editsToJudge(workspace, sight)
  const isUsersConfig = !state.seen || (configEdit[0] && isPersons(CONFIG_PATH))
  const config = { trusted: isUsersConfig ? configText : state.config.trusted, onDisk: configText }
  const seen: Seen = { tree, head, ignored, surroundings, ...followGit(state, git), gained: gains.gained, jobs }
  const look: Look = { state, seen, move, files, outsideContent, attribute: attributed, isOutput }
  const forReview = await reviewStepsOf(workspace, look)

  const isAsSeen = JSON.stringify([seen, config]) === JSON.stringify([state.seen, state.config])
  if (state.claims.length + forReview.steps.length > 0 || !isAsSeen) {
    for (const session of sessionsAtWork(agentEdits.filter(isWork)))
      enterChange(draft, session, state.seen?.tree ?? tree)
    const versions = [...agentEdits, ...forReview.steps.filter(isForReview)].flatMap(({ before, after }) => [
      before,
      after,
    ])
    await store.retain(versions.flatMap((entry) => entry?.blob ?? []))
    const lists = draft.state.baselines.map((baseline) => baseline.files)
    const rebased = await rebaseAll(store, lists, agentEdits)
    const tracked = new Set([...lists, ...state.changes.map(({ touched }) => touched)].flatMap(pathsOf))
    const incoming = [...excused].filter((path) => tracked.has(path))
    const undoable = state.works.length > 0 ? undoableOf(forReview.steps) : undefined
    const event: Observed = {
      type: "observed",
      ...pick(move, ["agentCommits", "userCommit"]),
      ...{ seen, config, undoable, rebased, incoming },
      edits: agentEdits.map((edit) => omit(edit, ["carried"])),
    }
    draft.append(event)
    await trackReview(workspace, draft, look, forReview)
  }
  forgetTheDead(draft)
  await noteSweep(workspace, draft)
  return { seen, skipped, edits }
}

/** Adds what only the moment of their first sight can tell of a stash and a merge. */
function followGit(state: WorkspaceState, { stashes, merge }: Awaited<ReturnType<typeof readGitState>>) {
  const { seen } = state
  const byAgent = commandsIn(state).length > 0
  return {
    merge: merge && { ...merge, ours: seen?.merge?.ours ?? seen?.head?.commit },
    stashes: stashes.map((commit) => seen?.stashes?.find((known) => known.commit === commit) ?? { commit, byAgent }),
  }
}

const undoableOf = (steps: Step[]) =>
  steps
    .filter(isForReview)
    .filter(({ returns }) => !returns)
    .map(({ path, before, after, author, doubtful }) => ({ path, before, after, agents: doubtful ? [] : author }))

/** Makes the session's open change, or `change`, the newest; opens one if there is none. Returns its id. */
export function enterChange(draft: WorkspaceDraft, session: string, tree: string, change?: string): string {
  const id = change ?? openChangeOf(draft.state, session)?.id ?? randomUUID()
  if (draft.state.changes.at(-1)?.id !== id) {
    draft.append({ type: "entered", change: id, session, tree, at: new Date().toISOString() })
  }
  return id
}

/** Reports and caches that a command left behind do not make a change. */
const sessionsAtWork = (edits: AgentEdit[]) =>
  uniq(
    edits
      .filter(({ path }) => fileKind(path) !== "output")
      .flatMap(({ agents }) => agents.filter(({ gated }) => gated).map(({ session }) => session)),
  )

/** A journal with damaged lines may lack a later failure, so it cannot stand in for the ledger. */
async function noteSweep({ paths, journal }: Workspace, draft: WorkspaceDraft) {
  const { changes, sweptPasses } = draft.state
  const passes = changes.flatMap(({ receipts }) =>
    receipts.flatMap(({ id, verdict }) => (verdict === "pass" ? id : [])),
  )
  if (passes.every((id) => sweptPasses.includes(id)) || journal.damagedLines > 0) return
  if (await isSwept(paths)) draft.append({ type: "swept", passes })
}

function forgetTheDead(draft: WorkspaceDraft) {
  const dead = [...draft.state.turns, ...draft.state.calls].filter(({ owner }) => !isAlive(owner))
  for (const session of uniq(dead.map((one) => one.session))) draft.append({ type: "turn-ended", session })
}

/** The files that may differ from the last look. Snapshots do not see ignored ones, so those are read one by one. */
async function compare({ store }: Workspace, state: WorkspaceState, tree: string) {
  const { seen } = state
  const ignored: Seen["ignored"] = []
  const outsideContent = new Set<string>()
  if (!seen) return { files: [], ignored, outsideContent }

  const files = byPath(seen.tree === tree ? [] : await store.diff(seen.tree, tree))
  const firstClaims = byPath(state.claims.filter(({ agent }) => agent).toReversed())
  const named = uniq([...pathsOf(seen.ignored), ...firstClaims.keys()])
  const [known, present] = await Promise.all([
    entriesIn(store, seen, named),
    named.length > 0 ? store.entries(tree, named) : new Map<string, Entry>(),
  ])
  const wasIgnored = new Set(pathsOf(seen.ignored))
  for (const path of named) {
    const inContent = present.has(path) || files.has(path)
    const after = inContent ? (present.get(path) ?? null) : await store.capture(path)
    // An ignored file has no last known version but the one that the edit tool found.
    const isNewlySeen = !inContent && !wasIgnored.has(path)
    const foundByTool = isNewlySeen ? firstClaims.get(path)?.before : null
    const before = known.get(path) ?? foundByTool ?? null
    if (!inContent) outsideContent.add(path)
    if (!inContent && after) ignored.push({ path, entry: after })
    files.set(path, { path, before, after })
  }
  return { files: [...files.values()], ignored, outsideContent }
}

async function configEditOf({ store }: Workspace, before: string | null, after: string | null): Promise<FileEdit[]> {
  if (before === after) return []
  const entryOf = async (text: string | null): Promise<Entry | null> =>
    text === null ? null : { mode: "100644", blob: await store.write(Buffer.from(text)) }
  return [{ path: CONFIG_PATH, before: await entryOf(before), after: await entryOf(after) }]
}

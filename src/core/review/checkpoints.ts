import { ParallaxError } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { Checkpoint, CheckpointDetails, LeftAlone, PlannedFile, Watching, Written } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { afterUsersEdit } from "../hunks/pending"
import type { Workspace } from "../journal/workspace"
import { mapLimited } from "../snapshots/disk"
import { addCheckpoint, openCheckpoint } from "../tracking/checkpointing"
import { keepCommitted } from "../tracking/committed"
import { observe } from "../tracking/observe"
import { writeFiles } from "../write"
import { isLost, tooLarge } from "../write/screen"

/** Names the newest checkpoint of a passing check. */
export const LAST_PASS = "last-pass"

export interface RestorePlan {
  checkpoint: Checkpoint
  /** From the content now to the checkpoint's. */
  files: FileEdit[]
  leftAlone: LeftAlone[]
  /** The checkpoint's files that are gone and cannot come back. */
  lost: string[]
}

function findCheckpoint({ review: { checkpoints } }: WorkspaceState, name: string): Checkpoint {
  const lastPass = checkpoints.findLast(({ kind }) => kind === "pass")
  const [found, another] = name === LAST_PASS ? [lastPass] : checkpoints.filter(({ id }) => name && id.startsWith(name))
  if (found && !another) return found
  if (name === LAST_PASS) throw new ParallaxError("No check has passed here yet, so there is nothing to compare with.")
  const problem = another ? "Several checkpoints begin" : "No checkpoint begins"
  throw new ParallaxError(`${problem} with "${name}". \`parallax checkpoints\` lists them.`, "INVALID_INPUT")
}

/** Everybody's edits from the checkpoint until now. Of ignored files, only those that an agent has changed count. */
export async function changesSince(workspace: Workspace, name: string) {
  const { store } = workspace
  const draft = await workspace.journal.preview()
  if (!(await workspace.isUsed())) throw new ParallaxError("There is no checkpoint yet. Each turn leaves one.")
  const { seen } = await observe(workspace, draft)
  const checkpoint = findCheckpoint(draft.state, name)
  const { outputs, review } = draft.state
  const files = byPath(await store.diff(checkpoint.tree, seen.tree))
  const { ignored } = await openCheckpoint(store, checkpoint)
  const inContent = await store.entries(checkpoint.tree, review.confidential)
  const pending = byPath(review.pending)
  await mapLimited(review.confidential, async (path) => {
    const candidates: (Entry | null | undefined)[] = [
      inContent.get(path),
      ignored.get(path),
      pending.get(path)?.all.base,
    ]
    const before = candidates.find((version) => version !== undefined)
    if (before === undefined) return
    const after = await store.capture(path)
    if (sameEntry(before, after)) files.delete(path)
    else files.set(path, { path, before, after })
  })
  for (const path of outputs) files.delete(path)
  return { checkpoint, files: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), state: draft.state }
}

export async function planRestore(workspace: Workspace, name: string): Promise<RestorePlan> {
  const { checkpoint, files: since, state } = await changesSince(workspace, name)
  const confidential = new Set(state.review.confidential)
  const created = new Set(state.review.created)
  const removals = since.filter(({ path, before }) => !before && !confidential.has(path))
  const ignored = await workspace.store.underIgnoreRules(pathsOf(removals))
  const plan: RestorePlan = { checkpoint, files: [], leftAlone: [], lost: [] }
  for (const { path, before: wanted, after: now } of since) {
    const edit = { path, before: now, after: wanted }
    const reason =
      tooLarge(edit) ??
      (ignored.has(path) ? "git ignores it" : !wanted && !created.has(path) ? "no agent created it" : null)
    if (reason) plan.leftAlone.push({ path, reason })
    else plan.files.push(edit)
    if (isLost(edit)) plan.lost.push(path)
  }
  return plan
}

/** Writes what the plan showed, and brings back those files' review. A file that has changed since is left alone. */
export async function restore(workspace: Workspace, plan: RestorePlan, watching: Watching): Promise<Written> {
  const { store, journal } = workspace
  const { checkpoint, lost } = plan
  if (plan.files.length === 0) return { files: [], leftAlone: plan.leftAlone, reversal: null }
  return journal.transact(async (draft) => {
    await observe(workspace, draft, { withSurroundings: true })
    await addCheckpoint(workspace, draft, {
      kind: "restore",
      label: `Before restoring “${checkpoint.label}”`,
      session: null,
    })
    const { details, folders } = await openCheckpoint(store, checkpoint)
    const reviews = await reviewsOf(workspace, draft.state, details, plan.files)
    const planned = await mapLimited(plan.files, async (edit): Promise<PlannedFile[]> => [
      { ...edit, review: await afterUsersEdit(store, reviews.get(edit.path) ?? null, edit.after, "restore") },
    ])
    const had = folders && byPath(folders)
    const written = await writeFiles(workspace, draft, {
      ...watching,
      purpose: { kind: "restore", checkpoint, newestWork: details?.newestWork ?? null },
      groups: planned,
      lost,
      bringsBack: ({ path }) => had?.has(path) ?? false,
      removes: (path, isAgents) => (had ? !had.has(path) : isAgents),
    })
    return { ...written, leftAlone: [...plan.leftAlone, ...written.leftAlone] }
  })
}

/** What waited in these files then, less what the user has committed since. Without details, what waits now. */
async function reviewsOf(
  workspace: Workspace,
  { review, seen, agentCommits }: WorkspaceState,
  details: CheckpointDetails | null,
  files: FileEdit[],
) {
  const paths = new Set(pathsOf(files))
  const pending = (details ?? review).pending.filter(({ path }) => paths.has(path))
  const head = seen?.head?.commit
  if (!details || !head || head === details.head || agentCommits.includes(head)) return byPath(pending)
  const committed = await keepCommitted(workspace, pending, { from: details.head ?? undefined, to: head })
  return new Map([...byPath(pending), ...committed])
}

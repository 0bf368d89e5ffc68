import { randomUUID } from "node:crypto"
import { digest } from "../../base/hash"
import { byPath, lastPerKey, pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { type Entry, type FileEdit, sameEntry, Surroundings } from "../../protocol/content"
import { type Checkpoint, CheckpointDetails, type Pending } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { fileKind } from "../../toolchains/file-kinds"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { mapLimited } from "../snapshots/disk"
import type { SnapshotStore } from "../snapshots/store"

const LABEL_LENGTH = 80

type About = Pick<Checkpoint, "kind" | "label" | "session"> & { id?: string }

async function detailsNow(store: SnapshotStore, { review, seen }: WorkspaceState): Promise<CheckpointDetails> {
  return {
    pending: review.pending,
    newestWork: review.newestWork,
    head: seen?.head?.commit ?? null,
    surroundings: seen?.surroundings,
    ignored: await mapLimited(review.confidential, async (path) => ({ path, entry: await store.capture(path) })),
  }
}

async function append(store: SnapshotStore, draft: WorkspaceDraft, about: About, tree: string, all: CheckpointDetails) {
  const label = about.label.replace(/\s+/g, " ").trim().slice(0, LABEL_LENGTH)
  const details = await store.writeRecord(all)
  const checkpoint = { id: randomUUID(), ...about, label, tree, details, at: new Date().toISOString() }
  draft.append({ type: "review-checkpointed", checkpoint })
}

/** Marks the content of the last look, and what waits for review in it. */
export async function addCheckpoint({ store }: Workspace, draft: WorkspaceDraft, about: About) {
  const tree = draft.state.seen?.tree
  if (tree) await append(store, draft, about, tree, await detailsNow(store, draft.state))
}

/** A receipt becomes a checkpoint in the fold, which cannot store the details. */
export async function completeCheckpoint({ store }: Workspace, draft: WorkspaceDraft, id: string) {
  const checkpoint = draft.state.review.checkpoints.find((one) => one.id === id)
  if (!checkpoint) return
  const details = await store.writeRecord(await detailsNow(store, draft.state))
  draft.append({ type: "review-checkpointed", checkpoint: { ...checkpoint, details } })
}

/** A checkpoint as far as the store has it. `ignored` has null for a file that is known to have been missing. */
export async function openCheckpoint(store: SnapshotStore, checkpoint: Checkpoint) {
  const details = await store.readRecord(checkpoint.details, CheckpointDetails)
  const surroundings = await store.readRecord(details?.surroundings, Surroundings)
  const files = [...(surroundings?.files ?? []), ...(details?.ignored ?? [])]
  const ignored = new Map<string, Entry | null>(files.map(({ path, entry }) => [path, entry]))
  return { details, ignored, folders: surroundings?.folders ?? null }
}

/** An agent's edit of a file that existed, with what waited in it just before. */
export type Replaced = FileEdit & { review: Pending | null }

/**
 * What the user writes in mid-turn is in no checkpoint, and an undo refuses a hunk that they edit afterwards. So where
 * an agent has just changed such a file, this leaves a checkpoint of it. `state` is from before the look.
 */
export async function checkpointUsersEdits(
  { store }: Workspace,
  draft: WorkspaceDraft,
  state: WorkspaceState,
  replaced: Replaced[],
  ignored: Set<string>,
) {
  const atRisk = byPath(await inNoCheckpoint(store, state, replaced))
  if (!state.seen || atRisk.size === 0) return
  const versionsOf = (edits: Replaced[], isIgnored: boolean) =>
    edits.filter(({ path }) => ignored.has(path) === isIgnored).map(({ path, before }) => ({ path, entry: before }))
  const edits = [...atRisk.values()]
  const content = new Map(versionsOf(edits, false).map(({ path, entry }) => [path, entry]))
  const now = await detailsNow(store, state)
  const details = {
    ...now,
    pending: [...now.pending.filter(({ path }) => !atRisk.has(path)), ...edits.flatMap(({ review }) => review ?? [])],
    // Ignored files are read from the disk, where the agent's edits are already.
    ignored: lastPerKey(
      [...now.ignored, ...versionsOf([...replaced.toReversed(), ...edits], true)],
      ({ path }) => path,
    ),
  }
  const tree = await store.overlay(state.seen.tree, content)
  // A look that records nothing lists it too, and a later one must know it by the same id.
  const id = digest([state.review.checkpoints.at(-1)?.id, tree], 32)
  const label = `the agent changed ${some([...atRisk.keys()])}`
  await append(store, draft, { id, kind: "turn", label, session: null }, tree, details)
}

async function inNoCheckpoint(store: SnapshotStore, { review }: WorkspaceState, replaced: Replaced[]) {
  const last = review.checkpoints.at(-1)
  if (!last || replaced.length === 0) return []
  const { details, ignored } = await openCheckpoint(store, last)
  const content = await store.entries(last.tree, pathsOf(replaced)).catch(() => new Map<string, Entry>())
  const reviews = byPath(details?.pending ?? [])
  return replaced.filter(({ path, before, after, review }) => {
    const saved = content.get(path) ?? ignored.get(path) ?? null
    if (sameEntry(before, saved)) return false
    if (!review || review.all.base) {
      const usersThen = reviews.has(path) ? (reviews.get(path)?.all.base ?? null) : saved
      return !sameEntry(review?.all.base ?? before, usersThen)
    }
    // An added file leaves review with its deletion, and one that appeared during a command may be the user's.
    const mayBeUsers = review.origin !== "tool" && fileKind(path) !== "output"
    return review.all.author === "both" || (!after && mayBeUsers)
  })
}

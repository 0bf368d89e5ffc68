import { randomUUID } from "node:crypto"
import { type Entry, type FileEdit, sameEntry, Surroundings } from "../../protocol/content"
import { type Checkpoint, CheckpointDetails, type Pending } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { byPath, pathsOf, uniqueBy } from "../lists"
import { mapLimited } from "../snapshots/disk"
import type { SnapshotStore } from "../snapshots/store"
import { some } from "../words"
import type { Workspace, WorkspaceDraft } from "../workspace"

const LABEL_LENGTH = 80

type About = Pick<Checkpoint, "kind" | "label" | "session">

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
  const checkpoint = { ...about, label, tree, details, id: randomUUID(), at: new Date().toISOString() }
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

/**
 * What the user writes in mid-turn is in no checkpoint, and an undo refuses a hunk that they edit afterwards. So where
 * an agent has just changed such a file, this leaves a checkpoint of it. `state` is from before the look.
 */
export async function checkpointUsersEdits(
  { store }: Workspace,
  draft: WorkspaceDraft,
  state: WorkspaceState,
  replaced: (FileEdit & { review: Pending | null })[],
  ignored: Set<string>,
) {
  const last = state.review.checkpoints.at(-1)
  if (!last || !state.seen || replaced.length === 0) return
  const then = await openCheckpoint(store, last)
  const content = await store.entries(last.tree, pathsOf(replaced)).catch(() => new Map<string, Entry>())
  const reviews = byPath(then.details?.pending ?? [])
  const unsaved = replaced.filter(({ path, before, review }) => {
    const users = review ? review.all.base : before
    const saved = reviews.has(path) ? reviews.get(path)?.all.base : (content.get(path) ?? then.ignored.get(path))
    return users && !sameEntry(users, saved ?? null)
  })
  if (unsaved.length === 0) return

  const latest = byPath(unsaved)
  const details = await detailsNow(store, state)
  const versions = [...latest.values()].map(({ path, before }) => ({ path, entry: before }))
  const inContent = versions.filter(({ path }) => !ignored.has(path))
  const tree = await store.overlay(state.seen.tree, new Map(inContent.map(({ path, entry }) => [path, entry])))
  const label = `the agent changed your edit of ${some([...latest.keys()])}`
  const firstVersions = replaced.toReversed().map(({ path, before }) => ({ path, entry: before }))
  await append(store, draft, { kind: "turn", label, session: null }, tree, {
    ...details,
    pending: [
      ...details.pending.filter(({ path }) => !latest.has(path)),
      ...[...latest.values()].flatMap(({ review }) => review ?? []),
    ],
    ignored: uniqueBy(
      [...details.ignored, ...[...firstVersions, ...versions].filter(({ path }) => ignored.has(path))],
      ({ path }) => path,
    ),
  })
}

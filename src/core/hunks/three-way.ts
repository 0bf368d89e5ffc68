import { partition } from "es-toolkit"
import { type Entry, type FileEdit, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import type { SnapshotStore } from "../snapshots/store"
import { applyReplacements, joinLines, overlap, type Replacement, replacements, splitLines } from "./merge"

export const CONFLICT = "conflict"

type Edit = Pick<FileEdit, "before" | "after">

/** What two versions each did to the lines of a third. Null unless all are text. */
async function forkOf(store: SnapshotStore, from: Entry | null, one: Entry | null, other: Entry | null) {
  if (!from || !one || !other) return null
  const versions = [from, one, other]
  if (versions.some(({ mode }) => mode === NOT_STORED || mode === SYMLINK)) return null
  const blobs = await store.find(versions.map(({ blob }) => blob))
  const [base, first, second] = versions.map(({ blob }) => {
    const bytes = blobs.get(blob)
    return bytes && !bytes.includes(0) ? splitLines(bytes) : null
  })
  if (!base || !first || !second) return null
  const [ours, theirs] = [replacements(base, first), replacements(base, second)]
  const made = new Set(theirs.map((hunk) => JSON.stringify(hunk)))
  const [shared, onlyOurs] = partition(ours, (hunk) => made.has(JSON.stringify(hunk)))
  const write = async (hunks: Replacement[]): Promise<Entry> => ({
    mode: from.mode === one.mode ? other.mode : one.mode,
    blob: await store.write(joinLines(applyReplacements(base, hunks))),
  })
  return { shared, onlyOurs, theirs, write }
}

/** `now` with an edit that was made to another version of the file. */
export async function withEdit(
  store: SnapshotStore,
  now: Entry | null,
  { before, after }: Edit,
): Promise<Entry | null | typeof CONFLICT> {
  if (sameEntry(before, after)) return now
  if (sameEntry(now, before) || sameEntry(now, after)) return after
  const fork = await forkOf(store, before, after, now)
  if (!fork || fork.onlyOurs.some((one) => fork.theirs.some((other) => overlap(one, other)))) return CONFLICT
  return fork.write([...fork.onlyOurs, ...fork.theirs])
}

/** The same, where the edit wins each conflict. Lines that both inserted at one place all stay. */
export async function withWinningEdit(store: SnapshotStore, now: Entry | null, edit: Edit) {
  const merged = await withEdit(store, now, edit)
  if (merged !== CONFLICT) return merged
  const fork = await forkOf(store, edit.before, edit.after, now)
  if (!fork) return edit.after
  const inserts = ({ start, end }: Replacement) => start === end
  const loses = (hunk: Replacement) =>
    fork.onlyOurs.some((one) => overlap(one, hunk) && !(inserts(one) && inserts(hunk)))
  return fork.write([...fork.onlyOurs, ...fork.theirs.filter((hunk) => !loses(hunk))])
}

/** `base` with only those hunks that both versions have. */
export async function withSharedEdits(
  store: SnapshotStore,
  base: Entry | null,
  one: Entry | null,
  other: Entry | null,
) {
  if (sameEntry(one, other)) return one
  const fork = await forkOf(store, base, one, other)
  return fork ? fork.write(fork.shared) : base
}

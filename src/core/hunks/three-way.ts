import { type Entry, type FileEdit, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import type { SnapshotStore } from "../snapshots/store"
import { applyReplacements, joinLines, overlap, replacements, splitLines } from "./merge"

export const CONFLICT = "conflict"

/** `now` with an edit that was made to another version of the file. */
export async function withEdit(
  store: SnapshotStore,
  now: Entry | null,
  { before, after }: Pick<FileEdit, "before" | "after">,
): Promise<Entry | null | typeof CONFLICT> {
  if (sameEntry(before, after)) return now
  if (sameEntry(now, before) || sameEntry(now, after)) return after
  if (!before || !after || !now) return CONFLICT
  const versions = [before, after, now]
  if (versions.some(({ mode }) => mode === NOT_STORED || mode === SYMLINK)) return CONFLICT
  const blobs = await store.find(versions.map(({ blob }) => blob))
  const [base, wanted, present] = versions.map(({ blob }) => {
    const bytes = blobs.get(blob)
    return bytes && !bytes.includes(0) ? splitLines(bytes) : null
  })
  if (!base || !wanted || !present) return CONFLICT
  const theirs = replacements(base, present)
  const made = new Set(theirs.map((one) => JSON.stringify(one)))
  const ours = replacements(base, wanted).filter((one) => !made.has(JSON.stringify(one)))
  if (ours.some((one) => theirs.some((other) => overlap(one, other)))) return CONFLICT
  const blob = await store.write(joinLines(applyReplacements(base, [...ours, ...theirs])))
  return { mode: before.mode === after.mode ? now.mode : after.mode, blob }
}

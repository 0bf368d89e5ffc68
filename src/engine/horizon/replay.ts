import { type Entry, type FileEdit, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import { applyReplacements, joinLines, overlap, replacements, splitLines } from "../change/merge"
import { pathsOf, unique } from "../lists"
import type { SnapshotStore } from "../snapshots/store"

const CONFLICT = "conflict"

export const reversed = (edits: FileEdit[]) =>
  edits.map(({ path, before, after }) => ({ path, before: after, after: before })).reverse()

/** The writes that would make these edits to the files as they are now. Other people's lines stay as they are. */
export async function replay(store: SnapshotStore, steps: FileEdit[]) {
  const writes: FileEdit[] = []
  const conflicts: FileEdit[] = []
  for (const path of unique(pathsOf(steps)).sort()) {
    const before = await store.capture(path)
    const own = steps.filter((step) => step.path === path)
    let after: Entry | null | typeof CONFLICT = before
    for (const step of own) if (after !== CONFLICT) after = await applied(store, step, after)
    if (after === CONFLICT) conflicts.push({ path, before, after: own.at(-1)?.after ?? null })
    else if (!sameEntry(before, after)) writes.push({ path, before, after })
  }
  return { writes, conflicts }
}

async function applied(store: SnapshotStore, { before, after }: FileEdit, now: Entry | null) {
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

/** One edit for each file: from what it would be without `steps` to what it is. */
export async function netOf(store: SnapshotStore, steps: FileEdit[]) {
  const { writes, conflicts } = await replay(store, reversed(steps))
  return reversed([...conflicts, ...writes])
}

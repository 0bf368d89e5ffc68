import { uniq } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { CONFLICT, withEdit } from "../../core/hunks/three-way"
import type { SnapshotStore } from "../../core/snapshots/store"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"

export const reversed = (edits: FileEdit[]) =>
  edits.map(({ path, before, after }) => ({ path, before: after, after: before })).reverse()

/** The writes that would make these edits to the files as they are now. Other people's lines stay as they are. */
export async function replay(store: SnapshotStore, steps: FileEdit[]) {
  const writes: FileEdit[] = []
  const conflicts: FileEdit[] = []
  for (const path of uniq(pathsOf(steps)).sort()) {
    const before = await store.capture(path)
    const own = steps.filter((step) => step.path === path)
    let after: Entry | null | typeof CONFLICT = before
    for (const step of own) if (after !== CONFLICT) after = await withEdit(store, after, step)
    if (after === CONFLICT) conflicts.push({ path, before, after: own.at(-1)?.after ?? null })
    else if (!sameEntry(before, after)) writes.push({ path, before, after })
  }
  return { writes, conflicts }
}

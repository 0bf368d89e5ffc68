import { ParallaxError } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { LeftAlone, Pending, PlannedFile, Reversal, Watching, Written } from "../../protocol/review"
import { wouldJoinLines } from "../hunks/blocks"
import { isText, linesOf, readVersions } from "../hunks/layers"
import { editsBetween, lineAfter } from "../hunks/lines"
import { applyReplacements, joinLines, overlap } from "../hunks/merge"
import { afterAgentsEdit, afterUsersEdit } from "../hunks/pending"
import type { Workspace } from "../journal/workspace"
import { mapLimited } from "../snapshots/disk"
import type { SnapshotStore } from "../snapshots/store"
import { observe } from "../tracking/observe"
import { writeFiles } from "../write"

/** Takes back an undo or a restore, the newest unless `id` begins another's. Edits made since then stay. */
export function redo(workspace: Workspace, id: string | undefined, watching: Watching): Promise<Written> {
  const { store } = workspace
  return workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    const reversal = draft.state.review.reversals.findLast((one) => one.id.startsWith(id ?? ""))
    if (!reversal) throw new ParallaxError(`There is no ${id ? "such " : ""}undo or restore left to take back.`)
    const [present, earlier] = [byPath(draft.state.review.pending), byPath(reversal.pending)]
    const conflicts: LeftAlone[] = []
    const groups = await mapLimited(reversal.files, async (file): Promise<PlannedFile[]> => {
      const { path, before: wanted } = file
      const now = await store.capture(path)
      const next = await takenBack(store, file, now)
      if (next === undefined)
        conflicts.push({ path, reason: "a later edit overlaps", conflict: wanted && now ? { wanted } : undefined })
      if (next === undefined || sameEntry(now, next)) return []
      const edit = { path, before: now, after: next }
      const reviews = { present: present.get(path) ?? null, earlier: earlier.get(path) ?? null }
      return [{ ...edit, review: await reviewAfter(store, reversal, edit, reviews, sameEntry(now, file.after)) }]
    })
    const open = new Set(pathsOf([...conflicts, ...groups.flat()]))
    const files = reversal.files.filter(({ path }) => open.has(path))
    if (files.length < reversal.files.length)
      draft.append({ type: "review-reversed", reversal: { ...reversal, files } })
    const written = await writeFiles(workspace, draft, {
      ...watching,
      purpose: { kind: "redo", reversal: reversal.id },
      groups,
      alsoRemoves: reversal.madeFolders,
    })
    return { ...written, leftAlone: [...conflicts, ...written.leftAlone] }
  })
}

/** `now` with the write reversed, or undefined when a later edit is in the way. */
async function takenBack(store: SnapshotStore, { before, after }: FileEdit, now: Entry | null) {
  if (sameEntry(now, after) || sameEntry(now, before)) return before
  if (!before || !after || !now) return undefined
  const blobs = await readVersions(store, [before, after, now])
  const [wanted, written, present] = [linesOf(blobs, before), linesOf(blobs, after), linesOf(blobs, now)]
  if (!isText(wanted) || !isText(written) || !isText(present)) return undefined
  const [back, since] = [editsBetween(written, wanted), editsBetween(written, present)]
  for (const edit of back) {
    const start = lineAfter(since, edit.start)
    const moved = { ...edit, start, end: start + edit.end - edit.start }
    if (since.some((other) => overlap(edit, other)) || wouldJoinLines(present, moved)) return undefined
  }
  const blob = await store.write(joinLines(applyReplacements(written, [...back, ...since])))
  return { mode: now.mode === after.mode ? before.mode : now.mode, blob }
}

function reviewAfter(
  store: SnapshotStore,
  { kind, author }: Reversal,
  edit: FileEdit,
  { present, earlier }: Record<"present" | "earlier", Pending | null>,
  isUntouched: boolean,
) {
  const by = { work: earlier?.work ?? null, sessions: earlier?.sessions ?? [], origin: earlier?.origin }
  if (kind === "undo")
    return afterAgentsEdit(store, present, edit, { ...by, author: author === "agent" ? author : "unknown" })
  // A restore may have taken away the user's lines too, and only the review of that time tells them apart.
  if (isUntouched || !present) return afterUsersEdit(store, earlier, edit.after)
  return earlier
    ? afterAgentsEdit(store, present, edit, { ...by, author: "unknown" })
    : afterUsersEdit(store, present, edit.after)
}

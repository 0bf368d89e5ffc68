import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { LeftAlone, Pending, Reversal, Written } from "../../protocol/review"
import { applyReplacements, joinLines, overlap } from "../change/merge"
import { observe } from "../change/observe"
import { ParallaxError } from "../errors"
import { byPath, pathsOf } from "../lists"
import type { SnapshotStore } from "../snapshots/store"
import { some } from "../words"
import type { Workspace } from "../workspace"
import { wouldJoinLines } from "./blocks"
import { isText, linesOf, readVersions } from "./layers"
import { editsBetween, lineAfter } from "./lines"
import { announce, withdraw } from "./notices"
import { afterAgentsEdit, afterUsersEdit, movedEvent, type Moves } from "./pending"
import { writeFiles } from "./write"

/** Takes back an undo or a restore, the newest unless `id` begins another's. Edits made since then stay. */
export function redo(workspace: Workspace, id?: string): Promise<Written> {
  const { store } = workspace
  return workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    const reversal = draft.state.review.reversals.findLast((one) => one.id.startsWith(id ?? ""))
    if (!reversal) throw new ParallaxError(`There is no ${id ? "such " : ""}undo or restore left to take back.`)
    const conflicts: LeftAlone[] = []
    const edits: FileEdit[] = []
    for (const file of reversal.files) {
      const { path, before: wanted } = file
      const now = await store.capture(path)
      const next = await takenBack(store, file, now)
      if (next === undefined) conflicts.push({ path, reason: "a later edit overlaps", conflict: { wanted } })
      else if (!sameEntry(now, next)) edits.push({ path, before: now, after: next })
    }
    const groups = edits.map((edit) => [edit])
    const written = await writeFiles(workspace, draft, groups)
    const leftAlone = [...conflicts, ...written.leftAlone]

    const [present, earlier] = [byPath(draft.state.review.pending), byPath(reversal.pending)]
    const moves: Moves = new Map()
    for (const edit of written.files) {
      const versions = { present: present.get(edit.path) ?? null, earlier: earlier.get(edit.path) ?? null }
      moves.set(edit.path, await reviewAfter(store, reversal, edit, versions))
    }
    const stuck = new Set(pathsOf(leftAlone))
    const files = reversal.files.filter(({ path }) => stuck.has(path))
    const created = pathsOf(written.files.filter(({ before }) => !before))
    draft.append(movedEvent(moves), { type: "review-reversed", reversal: { ...reversal, files } })
    if (created.length > 0 && reversal.author !== "unknown")
      draft.append({ type: "review-worked", work: null, created, disowned: [] })
    if (written.files.length > 0 && (files.length > 0 || !withdraw(draft, reversal.id))) {
      const text = `The user took back their ${reversal.kind} of ${some(pathsOf(written.files), 20)}, so those edits stand again.`
      const sessions = reversal.pending.flatMap((one) => one.sessions)
      announce(draft, `${reversal.id} back`, text, sessions)
    }
    return { files: written.files, leftAlone, reversal: null }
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
) {
  // A restore may have taken away the user's lines too, and only the review of that time tells them apart.
  if (kind === "restore") return afterUsersEdit(store, earlier ?? present, edit.after)
  const by = { work: earlier?.work ?? null, sessions: earlier?.sessions ?? [] }
  return afterAgentsEdit(store, present, edit, { ...by, author: author === "agent" ? author : "unknown" })
}

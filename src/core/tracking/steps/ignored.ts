import { join } from "node:path"
import { byPath } from "../../../base/lists"
import { type Entry, type FileEdit, NOT_STORED, sameEntry } from "../../../protocol/content"
import type { Workspace } from "../../journal/workspace"
import { mapLimited, statOf } from "../../snapshots/disk"
import { EMPTY_BLOB } from "../../snapshots/objects"
import { sizeAndTime } from "../../snapshots/surroundings"
import { inDoubt } from "./lifting"
import { type Around, commandsIn, type Look, type Step } from "./step"

const entriesOf = async (read: Around["older"]) =>
  new Map((await read())?.files.map(({ path, entry }) => [path, entry]))

/** The look's files, with the ignored ones that changed too, and with the past of those that have just come into sight. */
export async function withIgnoredFiles(workspace: Workspace, look: Look, around: Around) {
  const { state, seen } = look
  const files = byPath(look.files)
  const ignored = new Set(look.outsideContent)
  function add(edits: FileEdit[]) {
    for (const edit of edits) {
      files.set(edit.path, edit)
      ignored.add(edit.path)
    }
  }

  const appeared = look.files.filter(({ before, after }) => !before && after)
  if (appeared.length > 0) {
    const kept = await entriesOf(around.older)
    add(await uncovered(workspace, look, appeared, kept))
    const blobs = new Set([...kept.values()].map(({ blob }) => blob))
    for (const { path, after } of appeared)
      if (after && after.blob !== EMPTY_BLOB && blobs.has(after.blob)) ignored.add(path)
  }

  // A file that Parallax wrote and the snapshot does not show is ignored, whatever it once was.
  const written = state.claims.filter(({ onBehalf, path, after }) => onBehalf && after && !files.has(path))
  const confidential = new Set([...state.review.confidential, ...written.map(({ path }) => path)])
  const waiting = state.review.pending.filter(({ path }) => confidential.has(path) && !files.has(path))
  add(
    await mapLimited(waiting, async ({ path, all }) => ({
      path,
      before: all.now,
      after: await workspace.store.capture(path),
    })),
  )

  if (commandsIn(state).length > 0 && seen.surroundings?.record !== state.seen?.surroundings?.record) {
    const [then, now] = await Promise.all([entriesOf(around.older), entriesOf(around.newer)])
    const differing = [...then].filter(([path, entry]) => !files.has(path) && !sameEntry(entry, now.get(path) ?? null))
    add((await mapLimited(differing, ([path, entry]) => editOfKept(workspace, path, entry, now.get(path)))).flat())
  }
  return { files: [...files.values()], ignored }
}

/** A file seems new when it stops being ignored. Undoing that would delete somebody's `.env`. */
async function uncovered({ root }: Workspace, { state }: Look, appeared: FileEdit[], kept: Map<string, Entry>) {
  const pending = byPath(state.review.pending)
  const confidential = new Set(state.review.confidential)
  const firstClaims = byPath(state.claims.filter(({ agent }) => agent).toReversed())
  function lastKnown(path: string) {
    const claim = firstClaims.get(path)
    if (claim) return claim.before
    const review = confidential.has(path) ? pending.get(path) : undefined
    return review ? review.all.now : kept.get(path)
  }
  const edits = await mapLimited(appeared, async ({ path, after }) => {
    const before = lastKnown(path)
    if (!before) return []
    const isAsItWas = before.mode === NOT_STORED && sameEntry(before, sizeAndTime(await statOf(join(root, path))))
    return [{ path, before: isAsItWas ? after : before, after }]
  })
  return edits.flat()
}

/** Of a file that was too large to keep, only the loss is worth knowing: another file may now be its only copy. */
async function editOfKept({ root, store }: Workspace, path: string, before: Entry, now?: Entry): Promise<FileEdit[]> {
  if (before.mode !== NOT_STORED) return [{ path, before, after: await store.capture(path) }]
  const stat = await statOf(join(root, path))
  const wasCutDown = now && now.mode !== NOT_STORED && !sameEntry(before, sizeAndTime(stat))
  return !stat || wasCutDown ? [{ path, before, after: now ?? null }] : []
}

/** An ignored binary file that changes is more likely the database of a program that the user is running. */
export function doubtLiveFiles({ store }: Workspace, steps: Step[], ignored: Set<string>) {
  return mapLimited(steps, async (step) => {
    const { path, before, after } = step
    const bytes = ignored.has(path) && before && after && (await store.find([before.blob])).get(before.blob)
    return bytes && bytes.includes(0) ? inDoubt(step) : step
  })
}

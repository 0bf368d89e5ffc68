import { readdir } from "node:fs/promises"
import { join, relative, sep } from "node:path"
import { uniq } from "es-toolkit"
import { byPath, pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { type Entry, type FileEdit, NOT_STORED, sameEntry } from "../../protocol/content"
import type { LeftAlone, Pending, PlannedFile } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { isText, linesOf, readVersions } from "../hunks/layers"
import type { Workspace } from "../journal/workspace"
import { mapLimited, statOf } from "../snapshots/disk"
import { foldersAbove, isPrivate } from "../snapshots/paths"
import { foldCase, isGone } from "../snapshots/spelling"
import type { SnapshotStore } from "../snapshots/store"
import { unsavedPaths } from "./unsaved-paths"

export const CHANGED = "it changed a moment ago"
const NEVER_REMOVED = {
  "moved-in": "it may be older than the command that put it here, and so the only copy; move or delete it yourself",
  converted: "it may hold the only copy of a file too large to store; move or delete it yourself",
}

export const tooLarge = ({ before, after }: FileEdit) =>
  [before, after].some((entry) => entry?.mode === NOT_STORED) ? "it is too large to store, or cannot be read" : null

/** The wanted version was never stored, and the file is gone or has been cut down. */
export const isLost = ({ before, after }: Pick<FileEdit, "before" | "after">) =>
  after?.mode === NOT_STORED && before?.mode !== NOT_STORED

export const onlyCopyOf = (lost: string[]) => `it may hold the only copy of ${some(lost)}, which cannot be put back`

/** Earlier versions that this write does not bring back, by their paths. */
export interface Missing {
  /** They never can, so whatever may hold their content stays. */
  lost?: string[]
  /** The caller left them out, so a file that is seen to hold their lines stays. */
  refused?: string[]
}

export interface Screened {
  files: PlannedFile[]
  leftAlone: LeftAlone[]
  /** Writes that may destroy the other half of a move or a conversion. They come last, if all else came back. */
  risky: Set<PlannedFile>
}

/** Sorts out what must not be written. This writes none of the user's files. */
export async function screen(
  workspace: Workspace,
  state: WorkspaceState,
  groups: PlannedFile[][],
  { lost: lostAlready = [], refused = [] }: Missing,
): Promise<Screened> {
  const unsaved = await unsavedPaths(workspace)
  const atWork = new Set(state.calls.flatMap(({ targets }) => pathsOf(targets ?? [])))
  const pending = byPath(state.review.pending)
  const removed = new Set(groups.flat().flatMap(({ path, after }) => (after ? [] : foldCase(path))))
  const wanted = new Set(groups.flat().map(({ after }) => after?.blob))
  /** It is to be removed, or it holds what another file is to get, or it may be an archive. */
  const mayHoldAnother = async ({ before, after }: FileEdit) =>
    before !== null && (!after || wanted.has(before.blob) || (await workspace.store.read(before.blob)).includes(0))
  const notComingBack = [...lostAlready, ...refused].flatMap((path) => pending.get(path) ?? [])
  const reasons = new Map<PlannedFile, string>()
  const risky = new Set<PlannedFile>()
  await mapLimited(groups.flat(), async (edit) => {
    const { path } = edit
    const origin = pending.get(path)?.origin
    const reason =
      (unsaved.has(path) && "it has unsaved changes; save it first") ||
      (atWork.has(path) && "an agent is editing it; wait for that edit, or reject it") ||
      (await obstacleTo(workspace, edit, removed)) ||
      (origin !== "tool" && (await takesLastCopy(workspace.store, edit, notComingBack)))
    if (reason) reasons.set(edit, reason)
    else if (origin !== "tool" && (await mayHoldAnother(edit))) risky.add(edit)
  })

  // The halves of a rename stand or fall together, and hold no third file.
  const singles = groups.filter((group) => group.length === 1).flat()
  const staysMissing = (edit: PlannedFile) => isLost(edit) || (!edit.before && reasons.get(edit) !== CHANGED)
  const lost = uniq([...lostAlready, ...pathsOf(singles.filter((edit) => reasons.has(edit) && staysMissing(edit)))])
  for (const edit of singles.filter((one) => risky.has(one))) {
    const origin = pending.get(edit.path)?.origin
    if (lost.length > 0) reasons.set(edit, onlyCopyOf(lost))
    else if (!edit.after && origin && origin !== "tool") reasons.set(edit, NEVER_REMOVED[origin])
  }

  const screened: Screened = { files: [], leftAlone: [], risky }
  for (const group of groups) {
    const [objection] = group.flatMap((edit) => {
      const reason = reasons.get(edit)
      return reason ? { path: edit.path, reason } : []
    })
    if (objection) screened.leftAlone.push(objection)
    else screened.files.push(...group)
  }
  return screened
}

/** Says so if the edit takes away most lines of another file's earlier version, as after `mv` onto its path. */
async function takesLastCopy(store: SnapshotStore, { path, before, after }: FileEdit, others: Pending[]) {
  if (!before || others.length === 0) return null
  const blobs = await readVersions(store, [before, after, ...others.flatMap(({ all }) => [all.base, all.now])])
  function linesGone(from: Entry | null, to: Entry | null) {
    const [older, newer] = [linesOf(blobs, from), linesOf(blobs, to)]
    const staying = new Set(isText(newer) ? newer : [])
    return isText(older) ? older.filter((line) => !staying.has(line)) : []
  }
  const going = new Set(linesGone(before, after))
  const held = others.filter(({ path: other, all }) => {
    const missing = linesGone(all.base, all.now)
    const isMostOfIt = 2 * missing.length >= linesGone(all.base, null).length
    return (
      other !== path &&
      isMostOfIt &&
      missing.length > 0 &&
      2 * missing.filter((line) => going.has(line)).length >= missing.length
    )
  })
  return held.length > 0 ? onlyCopyOf(pathsOf(held)) : null
}

/** `removed` has the case-folded names of files that will be gone by the time of the write. */
export async function obstacleTo({ root, store }: Workspace, edit: FileEdit, removed: Set<string>) {
  const { path, before, after } = edit
  if (isPrivate(path)) return "it is one of git's or Parallax's own files"
  if (tooLarge(edit)) return tooLarge(edit)
  if (after && (await readVersions(store, [after])).size === 0) return "that version is no longer stored"
  for (const folder of foldersAbove(path)) {
    const stat = await statOf(join(root, folder))
    if (stat && !stat.isDirectory()) return removed.has(foldCase(folder)) ? null : `${folder} is now a link or a file`
  }
  if (!sameEntry(await store.capture(path), before)) return CHANGED
  const inPlace = before ? null : await statOf(join(root, path))
  if (!inPlace || (inPlace.isFile() && (await isGone(join(root, path))))) return null
  if (!inPlace.isDirectory()) return removed.has(foldCase(path)) ? null : "another file is in its place"
  const inside = await readdir(join(root, path), { recursive: true, withFileTypes: true })
  const files = inside.filter((one) => !one.isDirectory()).map((one) => relative(root, join(one.parentPath, one.name)))
  const empties = files.length > 0 && files.every((file) => removed.has(foldCase(file.replaceAll(sep, "/"))))
  return empties ? null : "a folder is in its place"
}

import { readdir } from "node:fs/promises"
import { join, relative, sep } from "node:path"
import { type FileEdit, NOT_STORED, sameEntry } from "../../../protocol/content"
import type { LeftAlone, PlannedFile } from "../../../protocol/review"
import type { WorkspaceState } from "../../../protocol/workspace"
import { byPath, pathsOf, unique } from "../../lists"
import { mapLimited, statOf } from "../../snapshots/disk"
import { foldersAbove, isPrivate } from "../../snapshots/paths"
import { isGone } from "../../snapshots/spelling"
import { some } from "../../words"
import type { Workspace } from "../../workspace"
import { isText, linesOf, readVersions } from "../layers"
import { unsavedPaths } from "../unsaved"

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

/** Some file systems take these for one name. */
export const folded = (path: string) => path.normalize().toLowerCase()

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
  lostAlready: string[],
): Promise<Screened> {
  const unsaved = await unsavedPaths(workspace)
  const atWork = new Set(state.calls.flatMap(({ targets }) => pathsOf(targets ?? [])))
  const pending = byPath(state.review.pending)
  const removed = new Set(groups.flat().flatMap(({ path, after }) => (after ? [] : folded(path))))
  const wanted = new Set(groups.flat().map(({ after }) => after?.blob))
  const lostVersions = lostAlready.flatMap((path) => pending.get(path)?.all.base ?? [])
  /** It is to be removed, or it holds what another file should have, or it may be an archive. */
  async function mayHoldAnother({ before, after }: FileEdit) {
    if (!before) return false
    if (!after || wanted.has(before.blob)) return true
    const blobs = await readVersions(workspace.store, [before, after, ...lostVersions])
    const [present, next] = [linesOf(blobs, before), linesOf(blobs, after)]
    if (!isText(present)) return present === "binary"
    const staying = new Set(isText(next) ? next : [])
    const going = new Set(present.filter((line) => !staying.has(line)))
    const others = lostVersions.map((version) => linesOf(blobs, version)).filter(isText)
    return others.some(
      (lines) => lines.length > 0 && 2 * lines.filter((line) => going.has(line)).length >= lines.length,
    )
  }
  const reasons = new Map<PlannedFile, string>()
  const risky = new Set<PlannedFile>()
  await mapLimited(groups.flat(), async (edit) => {
    const { path } = edit
    const origin = pending.get(path)?.origin
    const reason =
      (unsaved.has(path) && "it has unsaved changes; save it first") ||
      (atWork.has(path) && "an agent is editing it; wait for that edit, or reject it") ||
      (await obstacleTo(workspace, edit, removed))
    if (reason) reasons.set(edit, reason)
    else if (origin !== "tool" && (await mayHoldAnother(edit))) risky.add(edit)
  })

  // The halves of a rename stand or fall together, and hold no third file.
  const singles = groups.filter((group) => group.length === 1).flat()
  const staysMissing = (edit: PlannedFile) => isLost(edit) || (!edit.before && reasons.get(edit) !== CHANGED)
  const lost = unique([...lostAlready, ...pathsOf(singles.filter((edit) => reasons.has(edit) && staysMissing(edit)))])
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

/** `removed` has the folded names of files that will be gone by the time of the write. */
export async function obstacleTo({ root, store }: Workspace, edit: FileEdit, removed: Set<string>) {
  const { path, before, after } = edit
  if (isPrivate(path)) return "it is one of git's or Parallax's own files"
  if (tooLarge(edit)) return tooLarge(edit)
  if (after && (await readVersions(store, [after])).size === 0) return "that version is no longer stored"
  for (const folder of foldersAbove(path)) {
    const stat = await statOf(join(root, folder))
    if (stat && !stat.isDirectory()) return removed.has(folded(folder)) ? null : `${folder} is now a link or a file`
  }
  if (!sameEntry(await store.capture(path), before)) return CHANGED
  const inPlace = before ? null : await statOf(join(root, path))
  if (!inPlace || (inPlace.isFile() && (await isGone(join(root, path))))) return null
  if (!inPlace.isDirectory()) return removed.has(folded(path)) ? null : "another file is in its place"
  const inside = await readdir(join(root, path), { recursive: true, withFileTypes: true })
  const files = inside.filter((one) => !one.isDirectory()).map((one) => relative(root, join(one.parentPath, one.name)))
  const empties = files.length > 0 && files.every((file) => removed.has(folded(file.replaceAll(sep, "/"))))
  return empties ? null : "a folder is in its place"
}

import { join } from "node:path"
import { uniq } from "es-toolkit"
import { byPath, pathsOf } from "../../base/lists"
import type { Folder } from "../../protocol/content"
import type { ChangedFolder } from "../../protocol/review"
import type { WorkspaceDraft } from "../journal/workspace"
import { statOf } from "../snapshots/disk"
import { foldersAbove } from "../snapshots/paths"

// Snapshots hold no folders. So that an undo removes only an agent's and brings back the user's, these are noted.

interface Changes {
  made: string[]
  removed: Folder[]
  /** With the permissions that they had. */
  altered?: Folder[]
  work: string | null
  /** Parallax made them, so a folder of the user's is as it was. One that an agent makes again may differ. */
  restores?: boolean
}

export function noteFolders(draft: WorkspaceDraft, { made, removed, altered = [], work, restores }: Changes) {
  const known = byPath(draft.state.review.folders)
  const set: ChangedFolder[] = []
  const done: string[] = []
  for (const path of made) {
    const folder = known.get(path)
    if (!folder) set.push({ path, permissions: 0, empty: false, change: "made", work })
    else if (folder.change !== "made" && restores) done.push(path)
    else if (folder.change === "removed") set.push({ ...folder, change: "altered" })
  }
  for (const folder of altered) if (!known.has(folder.path)) set.push({ ...folder, change: "altered", work })
  for (const folder of removed) {
    const { change, permissions } = { ...folder, ...known.get(folder.path) }
    if (change === "made") done.push(folder.path)
    else set.push({ ...folder, permissions, change: "removed", work })
  }
  if (set.length + done.length > 0) draft.append({ type: "review-folders-changed", set, done })
}

/** What differs between two listings is a command's doing. Outside one it is the user's, and ends what was noted. */
export function followFolders(draft: WorkspaceDraft, then: Folder[], now: Folder[], command: { work: string } | null) {
  const [older, newer] = [byPath(then), byPath(now)]
  const removed = then.filter(({ path }) => !newer.has(path))
  const made = pathsOf(now).filter((path) => !older.has(path))
  const altered = then.filter(({ path, permissions }) => (newer.get(path)?.permissions ?? permissions) !== permissions)
  if (command) return noteFolders(draft, { made, removed, altered, work: command.work })
  const byUser = new Set(pathsOf(altered))
  const done = draft.state.review.folders.filter(
    ({ path, change }) => newer.has(path) === (change === "removed") || (change === "altered" && byUser.has(path)),
  )
  if (done.length > 0) draft.append({ type: "review-folders-changed", set: [], done: pathsOf(done) })
}

/** The folders that writing these files would create, outermost first. */
export async function missingFolders(root: string, paths: string[]) {
  const folders = uniq(paths.flatMap(foldersAbove)).sort()
  const stats = await Promise.all(folders.map((folder) => statOf(join(root, folder))))
  return folders.filter((_, at) => !stats[at]?.isDirectory())
}

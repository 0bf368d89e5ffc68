import { join, posix } from "node:path"
import { uniq } from "es-toolkit"
import { byPath, pathsOf } from "../../base/lists"
import type { FileEdit, Folder } from "../../protocol/content"
import type { ChangedFolder, Intent } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { mapLimited, statOf } from "../snapshots/disk"
import { foldersAbove } from "../snapshots/paths"
import { missingFolders } from "./folders"

export interface FolderWishes {
  /** Whether an empty folder of the user's comes back. One inside a folder that comes back always does. */
  bringsBack?: (folder: ChangedFolder) => boolean
  /** Whether a folder goes with its last file. Unless this says otherwise, only one that an agent made does. */
  removes?: (path: string, isAgents: boolean) => boolean
  /** Further folders that go if they end up empty. */
  alsoRemoves?: string[]
}

export async function planFolders(
  root: string,
  { review }: WorkspaceState,
  files: FileEdit[],
  { bringsBack, removes = (_path, isAgents) => isAgents, alsoRemoves = [] }: FolderWishes,
): Promise<Pick<Intent, "make" | "prune" | "mend">> {
  const known = byPath(review.folders)
  const created = pathsOf(files.filter(({ before }) => !before))
  const make: Intent["make"] = (await missingFolders(root, created)).map((path) => {
    const folder = known.get(path)
    return { path, permissions: folder && folder.change !== "made" ? folder.permissions : null, empty: false }
  })
  const coming = new Set(pathsOf(make))
  const wanted = new Set(created)
  const empties = review.folders.filter(({ path, change, empty }) => change === "removed" && empty && !wanted.has(path))
  for (const folder of empties.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const { path, permissions } = folder
    const parent = posix.dirname(path)
    if (coming.has(path) || (await statOf(join(root, path)))) continue
    const hasPlace = async () => (await missingFolders(root, [path])).length === 0
    if (!coming.has(parent) && !(bringsBack?.(folder) && (await hasPlace()))) continue
    make.push({ path, permissions, empty: true })
    coming.add(path)
  }

  const isAgents = (path: string) => known.get(path)?.change === "made"
  const givesWay = (path: string) => [...foldersAbove(path), path].some((one) => wanted.has(one))
  const emptied = new Set(files.flatMap(({ path, after }) => (after ? [] : foldersAbove(path))))
  const going = new Set([...emptied].filter((path) => givesWay(path) || removes(path, isAgents(path))))
  const inside = pathsOf(review.folders).filter(
    (path) => isAgents(path) && foldersAbove(path).some((folder) => going.has(folder)),
  )
  const prune = await mapLimited(
    uniq([...going, ...inside, ...alsoRemoves])
      .sort()
      .reverse(),
    async (path): Promise<Folder[]> => {
      const stat = await statOf(join(root, path))
      return stat?.isDirectory() ? [{ path, permissions: Number(stat.mode) & 0o7777, empty: !emptied.has(path) }] : []
    },
  )
  const above = new Set(pathsOf(files).flatMap(foldersAbove))
  const mend = review.folders.filter(({ path, change }) => change === "altered" && above.has(path))
  return { make, prune: prune.flat(), mend }
}

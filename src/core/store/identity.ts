// Which history in `~/.parallax/workspaces/` is a folder's. A folder is known by its inode and its birth time, which
// a rename keeps and a copy does not. The editor runs this at every start, so it loads no library.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { digest } from "../../base/hash"

export const STATE_FOLDER = ".parallax"

export interface Folder {
  root: string
  inode: string
  /** In ms. Null where the file system may be giving another time in its place. */
  born: number | null
}

export const historyFolder = (home: string, name: string) => join(home, "workspaces", name)

/** Holds the `Folder` that a history belongs to. */
export const claimFile = (home: string, name: string) => join(historyFolder(home, name), "folder.json")

/** Holds the name of a folder's history, to be found from any path. */
export const pointerFile = (home: string, { inode, born }: Folder) => join(home, "folders", digest([inode, born]))

/** An empty file in the project. It vouches for a folder with another birth time, as in a container's layers. */
export const markerFile = (root: string, name: string) => join(root, STATE_FOLDER, `history-${name}`)

const keyOf = (root: string) => (process.platform === "win32" ? root.toLowerCase() : root)

/** The first project at a path gets this name. */
export const firstNameAt = (root: string) => digest(keyOf(root))

/** It writes nothing, and gives every process the same answer. `root` has its links resolved. */
export function historyNameOf(root: string, home: string): string {
  const folder = folderAt(root)
  const followed = folder && followedName(folder, home)
  if (followed) return followed
  for (let earlier = 0; ; earlier++) {
    const name = earlier === 0 ? firstNameAt(root) : digest([keyOf(root), earlier])
    const claim = readClaim(home, name)
    if (!claim || (isAt(claim, root) && (!folder || mayBeSame(claim, folder, name)))) return name
  }
}

function followedName(folder: Folder, home: string) {
  const name = attempt(() => readFileSync(pointerFile(home, folder), "utf8"))
  const claim = name && /^[0-9a-f]+$/.test(name) ? readClaim(home, name) : null
  if (!claim || !isSame(claim, folder)) return null
  // A snapshot of a whole file system has the same inodes and times, while the original is still in its place.
  return isAt(claim, folder.root) || !standsAt(claim, claim.root) ? name : null
}

/** At one path, only a birth time tells of another folder: some file systems number inodes anew at each mount. */
function mayBeSame(claim: Folder, folder: Folder, name: string) {
  if (claim.born === null || !folder.born || claim.born === folder.born) return true
  // A copy that has taken the place of its original, as from a backup, must still answer for the open findings.
  return existsSync(markerFile(folder.root, name)) && (claim.inode === folder.inode || !standsNearby(claim))
}

export const isAt = (folder: Folder, root: string) => keyOf(folder.root) === keyOf(root)

export const isSame = (a: Folder, b: Folder) => a.inode === b.inode && a.born === b.born

/** Whether the folder is at this path itself, and not behind a link or another spelling. */
function standsAt(folder: Folder, path: string) {
  const found = folderAt(path)
  return found !== null && isSame(found, folder) && attempt(() => realpathSync.native(path)) === path
}

/** Whether the folder was renamed within its parent. */
export function standsNearby(folder: Folder) {
  const parent = dirname(folder.root)
  return (attempt(() => readdirSync(parent)) ?? []).some((name) => standsAt(folder, join(parent, name)))
}

/** `isBirthSure` is false for a folder that never changed, and on systems that give another time as the birth. */
export function folderAt(root: string) {
  const stats = attempt(() => statSync(root, { bigint: true }))
  if (!stats) return null
  const isBirthSure = stats.birthtimeMs > 0n && ![stats.ctimeNs, stats.mtimeNs].includes(stats.birthtimeNs)
  return { root, inode: String(stats.ino), born: Number(stats.birthtimeMs), isBirthSure }
}

export function readClaim(home: string, name: string): Folder | null {
  const claim = attempt(() => JSON.parse(readFileSync(claimFile(home, name), "utf8")) as Partial<Folder> | null)
  const { root, inode, born } = claim ?? {}
  if (typeof root !== "string" || typeof inode !== "string") return null
  return { root, inode, born: typeof born === "number" ? born : null }
}

function attempt<T>(read: () => T): T | null {
  try {
    return read()
  } catch {
    return null
  }
}

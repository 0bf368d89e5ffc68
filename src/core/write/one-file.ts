import { chmod, chown, mkdir, open, readFile, rename, symlink, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { whenReleased } from "../../base/files/retry"
import { shortId } from "../../base/words"
import { type Entry, type FileEdit, NOT_STORED, SYMLINK } from "../../protocol/content"
import type { Intent } from "../../protocol/review"
import type { Workspace } from "../journal/workspace"
import { statOf } from "../snapshots/disk"
import { executable } from "../snapshots/permissions"

const isPlain = (entry: Entry | null): entry is Entry =>
  entry !== null && entry.mode !== SYMLINK && entry.mode !== NOT_STORED

/** The two places where a file's new bytes may wait. They follow from the intent, so anybody can clear them away. */
export function stagingPaths(root: string, { id, files }: Intent) {
  const numbers = new Map(files.map(({ path }, at) => [path, at]))
  return ({ path }: FileEdit) => {
    const name = `.parallax-${shortId(id)}-${numbers.get(path)}.tmp`
    return { beside: join(root, dirname(path), name), atRoot: join(root, name) }
  }
}

/** Writes the wanted version to `staged`, with the permissions and the owner that the file is to have. */
export async function stage(workspace: Workspace, edit: FileEdit, staged: string) {
  const { root, store } = workspace
  const { path, before, after } = edit
  if (!after) throw new Error("A removal has nothing to stage")
  const bytes = await store.read(after.blob)
  if (after.mode === SYMLINK) return symlink(bytes, staged)
  const present = isPlain(before) ? await statOf(join(root, path)) : null
  const { permissions, isKnown } = await permissionsFor(workspace, edit, after, present && Number(present.mode))
  await writeFile(staged, bytes, { flag: "wx", flush: true, mode: permissions })
  if (present) await chown(staged, Number(present.uid), Number(present.gid)).catch(() => {})
  // A file system with no permissions may refuse any. The mode above is never too wide.
  if (isKnown) await chmod(staged, permissions).catch(() => {})
}

export async function place(staged: string, root: string, { path }: FileEdit) {
  await mkdir(dirname(join(root, path)), { recursive: true })
  await whenReleased(() => rename(staged, join(root, path)))
  return null
}

/** Where they are not known, the user's umask has the last word. */
async function permissionsFor({ store }: Workspace, { path, before }: FileEdit, after: Entry, present: number | null) {
  const { own, last, usual } = await store.permissions.of(path, after)
  if (own !== undefined) return { permissions: own, isKnown: true }
  if (present !== null && before?.mode === after.mode) return { permissions: present & 0o7777, isKnown: true }
  // No record says that this version was unusual, so it is as narrow as the usual and the file's last.
  const plain = (present ?? last ?? usual) & usual
  return { permissions: after.mode === "100755" ? executable(plain) : plain, isKnown: (present ?? last) !== undefined }
}

/** A new file would leave the other names of a hard link with the old content. */
export async function isHardLinked(root: string, { path, before, after }: FileEdit) {
  return isPlain(before) && isPlain(after) && ((await statOf(join(root, path)))?.nlink ?? 0) > 1
}

/** For a hard link. It alone can be left half-written, and `mendHardLink` takes that back. */
export async function overwrite(workspace: Workspace, edit: FileEdit) {
  const { after } = edit
  const file = join(workspace.root, edit.path)
  if (!after) throw new Error("A removal has nothing to write")
  const { permissions } = await permissionsFor(workspace, edit, after, Number((await statOf(file))?.mode))
  try {
    await writeInPlace(file, await workspace.store.read(after.blob))
  } catch (error) {
    await mendHardLink(workspace, edit)
    throw error
  }
  await chmod(file, permissions)
}

export async function mendHardLink({ root, store }: Workspace, edit: FileEdit) {
  const { path, before, after } = edit
  if (!before || !after || !(await isHardLinked(root, edit))) return
  const file = join(root, path)
  const [older, newer, now] = await Promise.all([store.read(before.blob), store.read(after.blob), readFile(file)])
  let reached = 0
  while (reached < newer.length && now[reached] === newer[reached]) reached++
  const isHalfway = !now.equals(older) && !now.equals(newer) && now.subarray(reached).equals(older.subarray(reached))
  if (isHalfway) await writeInPlace(file, older)
}

/** It is cut to length last, so the old bytes keep their room on a full disk. */
async function writeInPlace(file: string, bytes: Buffer) {
  const handle = await open(file, "r+")
  try {
    await handle.writeFile(bytes)
    await handle.truncate(bytes.length)
    await handle.datasync()
  } finally {
    await handle.close()
  }
}

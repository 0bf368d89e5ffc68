import { randomUUID } from "node:crypto"
import { chmod, chown, mkdir, rename, rm, rmdir, symlink, unlink, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { type Entry, type FileEdit, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import type { LeftAlone } from "../../protocol/review"
import { messageOf } from "../errors"
import { pathsOf } from "../lists"
import { statOf } from "../snapshots/disk"
import { foldersAbove, isPrivate } from "../snapshots/paths"
import type { Workspace, WorkspaceDraft } from "../workspace"
import { readVersions } from "./layers"
import { unsavedPaths } from "./unsaved"

const CHANGED = "it changed a moment ago"

/**
 * The only code that writes the user's files. Each group is written whole or left alone. A file is replaced only while
 * it holds `before`, which is in the store by then. The writes are recorded as the user's.
 */
export async function writeFiles(workspace: Workspace, draft: WorkspaceDraft, groups: FileEdit[][]) {
  const leftAlone: LeftAlone[] = []
  const unsaved = await unsavedPaths(workspace)
  const atWork = new Set(draft.state.calls.flatMap(({ targets }) => pathsOf(targets ?? [])))
  const removed = pathsOf(groups.flat().filter(({ after }) => !after))
  async function objectionTo(edit: FileEdit) {
    if (unsaved.has(edit.path)) return "it has unsaved changes; save it first"
    if (atWork.has(edit.path)) return "an agent is editing it; wait for that edit, or reject it"
    return obstacleTo(workspace, edit, removed)
  }
  const cleared: FileEdit[] = []
  for (const group of groups) {
    const objections = await Promise.all(group.map(async (edit) => ({ ...edit, reason: await objectionTo(edit) })))
    const objection = objections.find(({ reason }) => reason)
    if (objection?.reason) leftAlone.push({ path: objection.path, reason: objection.reason })
    else cleared.push(...group)
  }

  const files: FileEdit[] = []
  // Removals go first, since a file may give way to a folder or a folder to a file.
  for (const edit of cleared.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
    const fault = await writeOne(workspace, edit).catch((error: unknown) => `writing failed (${messageOf(error)})`)
    if (fault) leftAlone.push({ path: edit.path, reason: fault })
    else files.push(edit)
  }
  const claims = files.map(({ path, after }) => ({ path, after, agent: null }))
  if (claims.length > 0) draft.append({ type: "claimed", claims })
  return { files, leftAlone }
}

export const tooLarge = ({ before, after }: FileEdit) =>
  [before, after].some((entry) => entry?.mode === NOT_STORED) ? "it is too large to store, or cannot be read" : null

/** `removed` are files that will be gone by the time of the write. */
async function obstacleTo({ root, store }: Workspace, edit: FileEdit, removed: string[]) {
  const { path, before, after } = edit
  if (isPrivate(path)) return "it is one of git's or Parallax's own files"
  if (tooLarge(edit)) return tooLarge(edit)
  if (after && (await readVersions(store, [after])).size === 0) return "that version is no longer stored"
  for (const folder of foldersAbove(path)) {
    const stat = await statOf(join(root, folder))
    if (stat && !stat.isDirectory() && !removed.includes(folder)) return `${folder} is now a link or a file`
  }
  if (!sameEntry(await store.capture(path), before)) return CHANGED
  const isInTheWay = !before && removed.every((other) => !path.startsWith(`${other}/`) && !other.startsWith(`${path}/`))
  return isInTheWay && (await statOf(join(root, path))) ? "a folder is in its place" : null
}

/** Returns why it wrote nothing. */
async function writeOne(workspace: Workspace, edit: FileEdit): Promise<string | null> {
  const { root, store } = workspace
  const { path, before, after } = edit
  const file = join(root, path)
  const obstacle = await obstacleTo(workspace, edit, [])
  if (obstacle) return obstacle
  if (!after) {
    await unlink(file)
    for (const folder of foldersAbove(path).reverse()) await rmdir(join(root, folder)).catch(() => {})
    return null
  }
  const bytes = await store.read(after.blob)
  await mkdir(dirname(file), { recursive: true })
  if (!before) return create(file, after, bytes).then(() => null)

  const stat = before.mode === SYMLINK || after.mode === SYMLINK ? null : await statOf(file)
  const permissions = stat && permissionsFor(Number(stat.mode) & 0o7777, before, after)
  // A new file would leave the other names of a hard link with the old content.
  if (stat && permissions !== null && stat.nlink > 1) {
    await writeFile(file, bytes)
    return chmod(file, permissions).then(() => null)
  }
  const temporary = join(dirname(file), `.parallax-${randomUUID()}.tmp`)
  try {
    await create(temporary, after, bytes, permissions)
    if (stat) await chown(temporary, Number(stat.uid), Number(stat.gid)).catch(() => {})
    if (permissions !== null) await chmod(temporary, permissions)
    if (!sameEntry(await store.capture(path), before)) return CHANGED
    await rename(temporary, file)
    return null
  } finally {
    await rm(temporary, { force: true })
  }
}

function create(file: string, { mode }: Entry, bytes: Buffer, permissions: number | null = null) {
  if (mode === SYMLINK) return symlink(bytes, file)
  return writeFile(file, bytes, { flag: "wx", flush: true, mode: permissions ?? (mode === "100755" ? 0o777 : 0o666) })
}

/** Snapshots know only the executable bit, so the rest stays as it is. */
function permissionsFor(present: number, before: Entry, after: Entry) {
  if (before.mode === after.mode) return present
  return after.mode === "100755" ? present | ((present & 0o444) >> 2) : present & ~0o111
}

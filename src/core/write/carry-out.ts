import { mkdir, unlink } from "node:fs/promises"
import { join } from "node:path"
import { hasCode, messageOf } from "../../base/errors"
import { whenReleased } from "../../base/files/retry"
import { pathsOf } from "../../base/lists"
import { sameEntry } from "../../protocol/content"
import type { Intent, LeftAlone, PlannedFile, Watching } from "../../protocol/review"
import type { Workspace } from "../journal/workspace"
import { mapLimited } from "../snapshots/disk"
import { foldersAbove } from "../snapshots/paths"
import { foldCase } from "../snapshots/spelling"
import { isHardLinked, overwrite, place, stage, stagingPaths } from "./one-file"
import { CHANGED, obstacleTo, onlyCopyOf, type Screened } from "./screen"
import { pruneFolders } from "./tidy"

const NONE = new Set<string>()
const STOPPED = "stopped"
export const DISK_FULL = "the disk is full; free some space and try again"

/** Why a file was not written, or null. */
type Attempt = (file: PlannedFile) => Promise<string | null>

function faultOf(error: unknown) {
  if (hasCode(error, "ENOSPC", "EDQUOT")) return DISK_FULL
  if (hasCode(error, "EACCES", "EROFS")) return "its folder cannot be written; make that writable and try again"
  if (hasCode(error, "EPERM", "EBUSY")) return "another program holds it, or it is protected; release it and try again"
  return `writing failed (${messageOf(error)})`
}

/** Files come back before any is removed, so that at every moment one half of a move is on disk. */
export async function carryOut(workspace: Workspace, intent: Intent, { risky }: Screened, watching: Watching) {
  const { root, store } = workspace
  const { files } = intent
  const staging = stagingPaths(root, intent)
  const faults = new Map<PlannedFile, string | null>()
  async function attempt(file: PlannedFile, work: Attempt) {
    faults.set(file, await work(file).catch(faultOf))
    watching.onProgress?.(faults.size, files.length)
  }
  const each = (some: PlannedFile[], work: Attempt) =>
    mapLimited(some, (file) => attempt(file, watching.signal?.aborted ? () => Promise.resolve(STOPPED) : work))
  const isAsPlanned = async ({ path, before }: PlannedFile) => sameEntry(await store.capture(path), before)
  const stillMissing = () => pathsOf(files.filter((file) => !file.before && faults.get(file)))

  async function makeFolders(paths: string[]) {
    const needed = new Set(paths)
    for (const { path, permissions } of intent.make.filter(({ path }) => needed.has(path))) {
      // It gets its exact permissions once it is filled.
      await mkdir(join(root, path), { recursive: true, mode: permissions === null ? 0o777 : permissions | 0o700 })
    }
  }
  const write: Attempt = async (file) => {
    const obstacle = await obstacleTo(workspace, file, NONE)
    if (obstacle) return obstacle
    if (!file.after) return whenReleased(() => unlink(join(root, file.path))).then(() => null)
    if (await isHardLinked(root, file)) return overwrite(workspace, file).then(() => null)
    await makeFolders(foldersAbove(file.path))
    await stage(workspace, file, staging(file).beside)
    return (await isAsPlanned(file)) ? place(staging(file).beside, root, file) : CHANGED
  }

  const { blocked, blockers } = inEachOthersWay(files)
  const free = files.filter((file) => !blocked.includes(file) && !blockers.includes(file))
  await each(
    free.filter(({ before }) => !before),
    write,
  )

  // Where a file gives way to a folder or to its own name in another case, the new bytes are on disk before it goes.
  if (blocked.length > 0) {
    const fault = watching.signal?.aborted
      ? STOPPED
      : await mapLimited(blocked, (file) => stage(workspace, file, staging(file).atRoot), 1).then(() => null, faultOf)
    for (const file of blockers) await attempt(file, fault ? () => Promise.resolve(fault) : write)
    await pruneFolders(root, intent)
    for (const file of blocked) {
      await attempt(file, async () => {
        const obstacle = fault ?? (await obstacleTo(workspace, file, NONE))
        if (obstacle) return obstacle
        await makeFolders(foldersAbove(file.path))
        return place(staging(file).atRoot, root, file)
      })
    }
  }

  if (!watching.signal?.aborted) {
    // An empty folder that cannot be made holds nothing that could be lost.
    await makeFolders(intent.make.flatMap(({ path, empty }) => (empty ? [...foldersAbove(path), path] : []))).catch(
      () => {},
    )
  }
  const rest = free.filter(({ before }) => before)
  await each(
    rest.filter((file) => !risky.has(file)),
    write,
  )
  const missing = stillMissing()
  await each(
    rest.filter((file) => risky.has(file)),
    missing.length > 0 ? () => Promise.resolve(onlyCopyOf(missing)) : write,
  )

  const leftAlone = files.flatMap((file): LeftAlone[] => {
    const reason = faults.get(file)
    return reason && reason !== STOPPED ? [{ path: file.path, reason }] : []
  })
  return { written: files.filter((file) => faults.get(file) === null), leftAlone }
}

/** New files that have no place until others are removed, and those others. */
function inEachOthersWay(files: PlannedFile[]) {
  const created = files.filter(({ before }) => !before)
  const removed = files.filter(({ after }) => !after)
  function clashingWith(others: PlannedFile[]) {
    const names = new Set(others.map(({ path }) => foldCase(path)))
    const folders = new Set([...names].flatMap(foldersAbove))
    return ({ path }: PlannedFile) => {
      const name = foldCase(path)
      return names.has(name) || folders.has(name) || foldersAbove(name).some((folder) => names.has(folder))
    }
  }
  return { blocked: created.filter(clashingWith(removed)), blockers: removed.filter(clashingWith(created)) }
}

import { randomUUID } from "node:crypto"
import { type BigIntStats, lstat, readFile } from "node:fs"
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises"
import { dirname } from "node:path"
import { promisify } from "node:util"
import { hasCode } from "../../base/errors"
import { whenReleased } from "../../base/files/retry"

/** The result, or null when the file is not there. */
export const orMissing = <T>(work: Promise<T>) =>
  work.catch((error: unknown) => {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "ENAMETOOLONG")) return null
    throw error
  })

// The callback forms are the faster ones, and every snapshot calls them many times.
const lstatAsync = promisify(lstat)
export const readAsync = promisify(readFile)

/** Null too behind a folder that may not be entered, such as a container's volume. */
export const statOf = (file: string) =>
  orMissing(lstatAsync(file, { bigint: true })).catch((error: unknown) => {
    if (hasCode(error, "EACCES")) return null
    throw error
  })
export const textOf = async (file: string) => (await orMissing(readAsync(file, "utf8"))) ?? ""

/** Each piece overwrites the last. A stream would leave the whole file behind as garbage. */
export async function* piecesOf(file: string) {
  const handle = await open(file)
  try {
    const piece = Buffer.allocUnsafe(256 * 1024)
    for (let length; (length = (await handle.read(piece, 0, piece.length)).bytesRead) > 0;)
      yield piece.subarray(0, length)
  } finally {
    await handle.close()
  }
}

/** Differs after any write, since no program can set ctime. */
export const stampOf = (stat: BigIntStats | null) =>
  stat ? `${stat.ino}:${stat.mode}:${stat.size}:${stat.mtimeNs}:${stat.ctimeNs}` : "missing"

/** Atomic but not synced: a sync for each object would cost more than the rest of a snapshot. */
export async function replaceFile(file: string, content: string | Uint8Array) {
  const draft = `${file}.${randomUUID()}.tmp`
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await writeFile(draft, content)
    await whenReleased(() => rename(draft, file))
  } catch (error) {
    await rm(draft, { force: true })
    throw error
  }
}

/** Looking at a file holds no handle, so many can be asked for at once. */
export const STATS_AT_ONCE = 512

/** Like Promise.all over a map, with few enough at work to spare file handles and memory. */
export async function mapLimited<T, R>(items: readonly T[], work: (item: T) => Promise<R>, limit = 16) {
  const results = new Array<R>(items.length)
  const queue = items.entries()
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item)
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, worker))
  return results
}

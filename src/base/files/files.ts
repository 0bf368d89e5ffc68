import { constants, open, stat } from "node:fs/promises"
import { hasCode, ParallaxError } from "../errors"
import { LIMITS, tooLarge } from "../limits"

/** Null when the file is missing. Any other fault is thrown. */
export async function unlessMissing<T>(attempt: Promise<T>): Promise<T | null> {
  try {
    return await attempt
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return null
    throw error
  }
}

export const exists = async (path: string) => (await unlessMissing(stat(path))) !== null

/** Null when it is missing. A clone can bring a link to a device or a pipe, and reading that would never end. */
export async function openFile(file: string) {
  const handle = await unlessMissing(open(file, constants.O_RDONLY | constants.O_NONBLOCK))
  if (!handle) return null
  try {
    const stats = await handle.stat()
    if (stats.isFile()) return { handle, size: stats.size }
    throw new ParallaxError(`${file} is not a plain file. Replace it with one, or remove it.`, "UNAVAILABLE")
  } catch (error) {
    await handle.close()
    throw error
  }
}

export async function readBytes(file: string, limit = LIMITS.file): Promise<Buffer | null> {
  const opened = await openFile(file)
  if (!opened) return null
  try {
    if (opened.size > limit) throw tooLarge(file, limit, "Shorten it, or remove it.")
    return await opened.handle.readFile()
  } finally {
    await opened.handle.close()
  }
}

export const readText = async (file: string) => (await readBytes(file))?.toString() ?? null

/** Enough to tell later whether the file was written to. */
export async function markFile(file: string) {
  const stats = await unlessMissing(stat(file))
  return { file, stat: stats && { size: stats.size, inode: stats.ino, changedAt: stats.mtimeMs } }
}

/** Undefined when the file is missing, or is not JSON. */
export const readJson = async (file: string) => parseJson((await readText(file)) ?? "")

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

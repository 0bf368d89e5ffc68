import { readFile, stat } from "node:fs/promises"
import type { FileMark } from "../../protocol/workspace"
import { hasCode } from "../errors"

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

export const readText = (file: string) => unlessMissing(readFile(file, "utf8"))

export async function markFile(file: string): Promise<FileMark> {
  const stats = await unlessMissing(stat(file))
  return { file, stat: stats && { size: stats.size, inode: stats.ino, changedAt: stats.mtimeMs } }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { digest } from "../../base/hash"
import { stampOf, statOf } from "../snapshots/disk"

const MOST_FILES = 5000

/** Changes with any file at or below these paths. Null when they are too many to look at. */
export async function stampOfAll(root: string, paths: string[]) {
  const waiting = paths.map((path) => join(root, path)).sort()
  const stamps: string[] = []
  for (const path of waiting) {
    if (waiting.length > MOST_FILES) return null
    const stat = await statOf(path)
    if (!stat?.isDirectory()) stamps.push(`${path} ${stampOf(stat)}`)
    else for (const name of (await readdir(path).catch(() => [])).sort()) waiting.push(join(path, name))
  }
  return digest(stamps)
}

// A Horizon feature is built in a working copy, which is a workspace of its own. The editor runs this at every start,
// so it loads no library.
import { readFileSync } from "node:fs"
import { join } from "node:path"

const IN_SLOT = /^(.+[\\/]copies[\\/]\w+)[\\/]tree[\\/]/

export interface CopyOf {
  /** The folder that holds the copy and all its records. */
  slot: string
  root: string
  /** The user's project. */
  origin: string
  /** Where the checks of a project and its copies take turns. */
  turns: string
  /** Paths outside the project that its code names, such as `../shared`. */
  neighbours: string[]
}

export const copyFileIn = (slot: string) => join(slot, "copy.json")

export function readCopyOf(slot: string): CopyOf | null {
  try {
    return { ...(JSON.parse(readFileSync(copyFileIn(slot), "utf8")) as CopyOf), slot }
  } catch {
    return null
  }
}

/** Null unless `root` is a working copy. */
export function copyOf(root: string) {
  const slot = IN_SLOT.exec(root)?.[1]
  const copy = slot ? readCopyOf(slot) : null
  return copy?.root === root ? copy : null
}

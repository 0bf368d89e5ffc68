import { symlink } from "node:fs/promises"
import { hasCode } from "../errors"

/** What is there already wins, and what vanished meanwhile is not needed. */
export function unlessTaken(error: unknown) {
  if (!hasCode(error, "EEXIST", "ENOENT")) throw error
}

// Windows lets anyone make a junction, but not a symbolic link.
export const linkFolder = (target: string, path: string) => symlink(target, path, "junction").catch(unlessTaken)

import { chmod, rm, rmdir } from "node:fs/promises"
import { join } from "node:path"
import type { FileEdit } from "../../protocol/content"
import type { Intent } from "../../protocol/review"
import { mapLimited, orMissing, statOf } from "../snapshots/disk"
import { stagingPaths } from "./one-file"

/** A folder that still holds something refuses, and so stays. */
const removeIfEmpty = (folder: string) => rmdir(folder).catch(() => {})

export async function pruneFolders(root: string, { prune }: Intent) {
  for (const { path } of prune) await removeIfEmpty(join(root, path))
}

/** Clears away what was prepared for files that were not written, and gives folders their last touches. */
export async function tidyUp(root: string, intent: Intent, unwritten: FileEdit[]) {
  const staging = stagingPaths(root, intent)
  const leftovers = unwritten.flatMap((file) => Object.values(staging(file)))
  await mapLimited(leftovers, (file) => orMissing(rm(file, { force: true })))
  await pruneFolders(root, intent)
  for (const { path, empty } of intent.make.toReversed()) if (!empty) await removeIfEmpty(join(root, path))
  for (const { path, permissions } of [...intent.mend, ...intent.make].reverse()) {
    const folder = join(root, path)
    if (permissions !== null && (await statOf(folder))?.isDirectory()) await chmod(folder, permissions).catch(() => {})
  }
}

// A slot is a folder that holds one working copy at a time, and stays warm from one feature to the next.
import { mkdir, readdir, realpath, rm, symlink } from "node:fs/promises"
import { dirname, join, relative, resolve } from "node:path"
import { range } from "es-toolkit"
import { unlessTaken } from "../../../base/files/links"
import { within } from "../../../base/files/paths"
import { writeWhole } from "../../../base/files/write-whole"
import { namedNeighbours } from "../../../core/evidence/scratch/beside"
import { removeFolder } from "../../../core/evidence/scratch/folders"
import { findInstalled, modulesNamed } from "../../../core/evidence/scratch/installed"
import type { Workspace } from "../../../core/journal/workspace"
import { findRepository } from "../../../core/snapshots/repository"
import { copyFileIn, type CopyOf, readCopyOf } from "../../../core/store/copy-of"
import { turnsFolderOf } from "../check-turns"

const levelsUp = (path: string) => path.split(/[\\/]/).filter((part) => part === "..").length

/** The copy keeps the project's name, and as many of its parents as hold something that it needs. */
export async function openSlot(origin: Workspace, folder: string, tree: string): Promise<CopyOf> {
  const known = readCopyOf(folder)
  if (known?.origin === origin.root) return { ...known, slot: await realpath(folder) }
  await removeFolder(folder)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const slot = await realpath(folder)
  const content = new Set((await origin.store.list(tree)).keys())
  const [named, { modules }, inRepository] = await Promise.all([
    namedNeighbours(origin.root, content),
    findInstalled(origin.root, content, {}),
    restOfRepository(origin.root),
  ])
  const neighbours = [...new Set([...named, ...inRepository])].filter((path) => !isModules(path))
  const top = resolve(origin.root, "../".repeat(Math.max(1, ...[...modules, ...neighbours].map(levelsUp))))
  const root = join(slot, "tree", relative(top, origin.root))
  const copy = { slot, root, origin: origin.root, turns: turnsFolderOf(origin), neighbours }
  await mkdir(root, { recursive: true })
  await writeWhole(copyFileIn(slot), JSON.stringify(copy))
  return copy
}

const isModules = (path: string) => modulesNamed(path.split("/").at(-1) ?? "") !== undefined

/** Tools look for their settings in the folders above a project that is part of a larger repository. */
async function restOfRepository(root: string) {
  const { descent = [] } = (await findRepository(root)) ?? {}
  const levels = await Promise.all(
    range(1, descent.length + 1).map(async (level) => {
      const names = await readdir(resolve(root, "../".repeat(level)))
      return names
        .filter((name) => name !== ".git" && name !== descent.at(-level))
        .map((name) => "../".repeat(level) + name)
    }),
  )
  return levels.flat()
}

/** Where a path of `from`, or one near it, lies for the copy. */
export function placeOf({ slot, root }: CopyOf, from: string, path: string) {
  const near = resolve(root, relative(from, path))
  return within(join(slot, "tree"), near) ? near : join(slot, "outside", path.replace(/^(\w):/, "$1"))
}

export async function linkNeighbours({ root, origin, neighbours }: CopyOf) {
  for (const path of neighbours) await symlink(join(origin, path), join(root, path), "junction").catch(unlessTaken)
}

/** Whatever is copied to a folder above the root must not go through one of these links. */
export async function unlinkNeighbours({ root, slot }: CopyOf) {
  for (let folder = dirname(root); folder !== slot; folder = dirname(folder)) {
    for (const entry of await readdir(folder, { withFileTypes: true }))
      if (entry.isSymbolicLink()) await rm(join(folder, entry.name))
  }
}

import { posix } from "node:path"
import type { ProjectFiles } from "../toolchain"

export const NATIVE_LANGUAGES = ["c", "cpp", "objc"]
/** Discovery reads no more than this many sources of a package. */
export const MOST_FILES_READ = 40

export const relativeTo = (dir: string, path: string) =>
  dir === path ? "." : path.slice(dir === "." ? 0 : dir.length + 1)

export const joinDir = (dir: string, path: string) => posix.join(dir, path.replaceAll("\\", "/")).replace(/\/$/, "")

/** The folder and its parents up to the root, nearest first. */
export function upFrom(dir: string): string[] {
  const parent = posix.dirname(dir)
  return parent === dir ? [dir] : [dir, ...upFrom(parent)]
}

/** Sorts paths to the nearest of `dirs` that holds them. Paths in none are dropped. */
export function groupByOwner(dirs: string[], paths: string[]) {
  const owned = new Map(dirs.map((dir): [string, string[]] => [dir, []]))
  for (const path of paths) {
    const owner = upFrom(posix.dirname(path)).find((dir) => owned.has(dir))
    if (owner) owned.get(owner)?.push(path)
  }
  return owned
}

export const dirsOf = (paths: string[]) => [...new Set(paths.map((path) => posix.dirname(path)))]

export const readText = async (files: ProjectFiles, dir: string, name: string) =>
  (await files.read(posix.join(dir, name)))?.replace(/^\uFEFF/, "") ?? ""

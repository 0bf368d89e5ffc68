import { readlink, realpath } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path"
import { escapeRegExp } from "es-toolkit"
import { ParallaxError } from "../errors"

const MAX_LINKS = 40

/** Whether `path` is `dir` or below it. Both are relative to the root, which is `.`. */
export const isWithin = (dir: string, path: string) => dir === "." || path === dir || path.startsWith(`${dir}/`)

/** Every folder that holds one of `paths` at any depth, the root included. */
export function foldersOf(paths: Iterable<string>) {
  const folders = new Set(["."])
  for (const path of paths) {
    for (let dir = posix.dirname(path); !folders.has(dir); dir = posix.dirname(dir)) folders.add(dir)
  }
  return folders
}

/** `file` relative to `folder` with forward slashes, or null when it lies elsewhere. */
export function within(folder: string, file: string): string | null {
  const path = relative(folder, file)
  return path === ".." || path.startsWith(`..${sep}`) || isAbsolute(path) ? null : path.replaceAll(sep, "/")
}

/** Resolves links in a path that need not exist yet, a dangling link's too. */
export async function realPathOf(path: string, links = 0): Promise<string> {
  if (links > MAX_LINKS) throw new ParallaxError(`${path} is a loop of links. Name the file itself.`, "INVALID_INPUT")
  const real = await realpath(path).catch(() => null)
  if (real || dirname(path) === path) return real ?? path
  const parent = await realPathOf(dirname(path), links)
  const link = await readlink(path).catch(() => null)
  return link === null ? join(parent, basename(path)) : realPathOf(resolve(parent, link), links + 1)
}

/** Matches each of these paths where it stands whole, or as the beginning of a longer one. */
export const pathPattern = (paths: string[]) =>
  new RegExp(
    `(?<![\\w./-])(${paths
      .toSorted((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join("|")})(?![\\w.-])`,
    "g",
  )

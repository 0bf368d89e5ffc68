import { readlink, realpath } from "node:fs/promises"
import { tmpdir } from "node:os"
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { ParallaxError } from "../errors"
import { unique } from "../lists"
import { Spelling } from "../snapshots/spelling"
import { STATE_FOLDER } from "../store/paths"
import type { Workspace } from "../workspace"

const MAX_LINKS = 40

/** Where a write really lands. `path` is relative to the root for `inside`, otherwise absolute. */
export interface Target {
  place: "inside" | "outside" | "temporary" | "records"
  path: string
  /** The name that it was asked for by, relative to the root. */
  asked: string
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

export async function locate({ root, paths }: Workspace, requested: string): Promise<Target> {
  const named = resolve(root, requested)
  const real = await realPathOf(named)
  const asked = within(root, named) ?? named
  const inside = within(root, real)
  const isState = (path: string) => path.toLowerCase().split("/")[0] === STATE_FOLDER
  if (
    isState(asked) ||
    isState(inside ?? "") ||
    (inside === null && within(await realPathOf(paths.home), real) !== null)
  ) {
    return { place: "records", path: real, asked }
  }
  if (inside) return { place: "inside", path: await new Spelling(root).ofTarget(inside), asked }
  const isDirect = isAbsolute(requested) && within(root, named) === null
  return { place: isDirect && (await isTemporary(root, real)) ? "temporary" : "outside", path: real, asked }
}

/** A project can itself live in the temporary folder, and then its neighbours are no scratch files. */
async function isTemporary(root: string, file: string) {
  const folders = await Promise.all(unique([tmpdir(), "/tmp"]).map((folder) => realPathOf(folder)))
  return folders.some((folder) => {
    const top = within(folder, file)?.split("/")[0]
    return top !== undefined && top !== within(folder, root)?.split("/")[0]
  })
}

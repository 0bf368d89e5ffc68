import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import { stat } from "node:fs/promises"
import { join, resolve } from "node:path"
import { uniq } from "es-toolkit"
import { ParallaxError } from "../../../base/errors"
import { within } from "../../../base/files/paths"
import { gitIn, splitNul } from "../../../base/git"
import { mapLimited } from "../../../core/snapshots/disk"
import { isPrivate } from "../../../core/snapshots/paths"
import { filesCalled, pathsIn } from "../mentions"

// The files that an entry speaks of.

const MOST_FILES = 50
const LARGEST_HASHED = 16 * 2 ** 20

const inRoot = (root: string, path: string) => {
  const inside = within(root, resolve(root, path))
  return inside && !isPrivate(inside) ? inside : null
}
const statIn = (root: string, path: string) => stat(join(root, path)).catch(() => null)
const isFile = async (root: string, path: string) => (await statIn(root, path))?.isFile() ?? false

/** Null for what is no readable file. Line ends are left out, since they differ between a team's checkouts. */
export async function fingerprintOf(root: string, path: string): Promise<string | null> {
  const stats = within(root, resolve(root, path)) ? await statIn(root, path) : null
  if (!stats?.isFile()) return null
  const hash = createHash("sha256")
  try {
    if (stats.size > LARGEST_HASHED) hash.update(String(stats.size))
    else
      for await (const chunk of createReadStream(join(root, path), "latin1"))
        hash.update((chunk as string).replaceAll("\r", ""), "latin1")
  } catch {
    return null
  }
  return hash.digest("hex").slice(0, 12)
}

/** The project's files that a text names by their path, or by an end of it that only one file has. */
export async function filesNamedIn(root: string, text: string): Promise<string[]> {
  const mentions = uniq(pathsIn(text).flatMap((path) => inRoot(root, path) ?? [])).slice(0, MOST_FILES)
  const found = await mapLimited(mentions, (path) => isFile(root, path))
  const ends = mentions.filter((path, at) => !found[at] && /^[^*?[\]]+\.\w+$/.test(path))
  const args = ["ls-files", "-zco", "--exclude-standard", "--", ...ends.map((end) => `:(glob)**/${end}`)]
  // Without git, only whole paths count.
  const candidates = ends.length === 0 ? [] : await gitIn(root, {})(args).then(splitNul, () => [])
  const byEnd = ends.map((end) => filesCalled(end, uniq(candidates))).filter((files) => files.length === 1)
  return uniq([...mentions.filter((_, at) => found[at]), ...byEnd.flat()])
}

export async function fingerprintsFor(root: string, text: string, given: string[]): Promise<Record<string, string>> {
  const required = await mapLimited(given, async (path) => {
    const inside = inRoot(root, path)
    if (inside && (await isFile(root, inside))) return inside
    throw new ParallaxError(`${path} is not a file of this project. Name one that exists.`, "INVALID_INPUT")
  })
  const paths = uniq([...required, ...(await filesNamedIn(root, text))]).sort()
  const taken = await mapLimited(paths, (path) => fingerprintOf(root, path))
  return Object.fromEntries(paths.flatMap((path, at) => (taken[at] ? [[path, taken[at]]] : [])))
}

import { open, readdir } from "node:fs/promises"
import { join } from "node:path"
import { hasCode } from "../../base/errors"
import { orMissing, statOf } from "./disk"

/** The same for all names that a file system may take for one. */
export const foldCase = (path: string) => path.normalize("NFC").toLowerCase()

const swapCase = (path: string) =>
  path.replace(/[a-z]/gi, (letter) => (letter < "a" ? letter.toLowerCase() : letter.toUpperCase()))

const isAscii = (path: string) => Buffer.byteLength(path) === path.length

/** By root and device. It is found out once, so a file system that minds case pays nothing more. */
const ignoresCase = new Map<string, Promise<boolean>>()

/** How names are written on disk, where a file answers to other spellings too. It remembers folders for one look. */
export class Spelling {
  private readonly listings = new Map<string, Promise<Set<string> | null>>()

  constructor(private readonly root: string) {}

  /** Whether the file at `path`, which exists on `device`, may have been found under a name that is not its own. */
  async isLoose(path: string, device: bigint): Promise<boolean> {
    // Some file systems mind case, and yet take both Unicode forms of an accent for one.
    if (!isAscii(path)) return true
    const key = `${device} ${this.root}`
    const known = ignoresCase.get(key)
    if (known) return known
    if (swapCase(path) === path) return false
    const answer = this.answersToOtherCase(path)
    ignoresCase.set(key, answer)
    return answer
  }

  /** When in doubt it says yes, which costs only time. */
  private async answersToOtherCase(path: string) {
    try {
      return !!(await statOf(join(this.root, swapCase(path)))) || !(await statOf(join(this.root, path)))
    } catch {
      return true
    }
  }

  /** Whether each folder on the way lists the next name exactly. One that cannot be listed gets the benefit. */
  async isListed(path: string): Promise<boolean> {
    const names = path.split("/")
    for (const [depth, name] of names.entries()) {
      const listed = await this.namesIn(names.slice(0, depth).join("/"))
      if (listed && !listed.has(name)) return false
    }
    return true
  }

  /** The name under which snapshots will show a write to `path`, which need not exist yet. */
  async ofTarget(path: string): Promise<string> {
    const first = path.split("/")[0] ?? path
    const stat = await statOf(join(this.root, first))
    if (!stat) return path
    const isPlain = isAscii(path) && swapCase(first) !== first && !(await this.isLoose(first, stat.dev))
    return isPlain ? path : this.onDisk(path)
  }

  /** `path` with each name that exists as its folder lists it. */
  private async onDisk(path: string): Promise<string> {
    let spelt = ""
    for (const name of path.split("/")) {
      const listed = await this.nameIn(spelt, name)
      spelt = spelt ? `${spelt}/${listed}` : listed
    }
    return spelt
  }

  private async nameIn(folder: string, name: string) {
    const names = await this.namesIn(folder)
    if (!names || names.has(name) || !(await statOf(join(this.root, folder, name)))) return name
    const wanted = foldCase(name)
    return [...names].find((other) => foldCase(other) === wanted) ?? name
  }

  private namesIn(folder: string) {
    const names = this.listings.get(folder) ?? list(join(this.root, folder))
    this.listings.set(folder, names)
    return names
  }
}

/** FUSE goes on describing a removed file under its other spellings for a second. Opening it tells the truth. */
export async function isGone(file: string) {
  try {
    await (await open(file)).close()
    return false
  } catch (error) {
    return hasCode(error, "ENOENT")
  }
}

async function list(folder: string) {
  try {
    return new Set(await orMissing(readdir(folder)))
  } catch (error) {
    if (hasCode(error, "EACCES", "EPERM")) return null
    throw error
  }
}

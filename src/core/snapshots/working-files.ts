import type { BigIntStats } from "node:fs"
import { readFile, readlink } from "node:fs/promises"
import { join } from "node:path"
import { hasCode } from "../../base/errors"
import { type Entry, NOT_STORED, SYMLINK } from "../../protocol/content"
import { orMissing, stampOf, statOf } from "./disk"
import { idOf, type LooseObjects } from "./objects"
import { Spelling } from "./spelling"

// @cutoff bytes: A file of the project. A change is noticed, but cannot be shown or undone
export const MAX_FILE_BYTES = 20 * 1024 * 1024
const STREAMED_BYTES = 1024 * 1024

/** A file as found at one moment. `stamp` is null when another write could still leave the same stamp. */
export type Sighting = { path: string; stat: BigIntStats | null; stamp: string | null; sightedAt: number }

export const fingerprint = (text: string): Entry => ({ mode: NOT_STORED, blob: idOf("blob", Buffer.from(text)) })

/** One look at the workspace. It remembers folders, so make a new one for each look. */
export class WorkingFiles {
  private readonly isLinked = new Map([["", Promise.resolve(false)]])
  private readonly spelling: Spelling

  constructor(
    private readonly root: string,
    private readonly objects: LooseObjects,
  ) {
    this.spelling = new Spelling(root)
  }

  /** A link is stored as a link, so what lies behind a linked folder is not content at that path. */
  isBehindLink(path: string): Promise<boolean> {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")))
    const answer = this.isLinked.get(folder) ?? this.leadsThroughLink(folder)
    this.isLinked.set(folder, answer)
    return answer
  }

  private async leadsThroughLink(folder: string) {
    return (await this.isBehindLink(folder)) || !!(await statOf(join(this.root, folder)))?.isSymbolicLink()
  }

  /** Where case is ignored, a renamed file still answers to its old name. */
  private async isMisspelt(path: string, { dev }: BigIntStats) {
    return (await this.spelling.isLoose(path, dev)) && !(await this.spelling.isListed(path))
  }

  async sight(path: string): Promise<Sighting> {
    const sightedAt = Date.now()
    const stat = (await this.isBehindLink(path)) ? null : await statOf(join(this.root, path))
    if (!stat || !(stat.isFile() || stat.isSymbolicLink()) || (await this.isMisspelt(path, stat))) {
      return { path, stat: null, stamp: stampOf(null), sightedAt }
    }
    const clockTickMs = stat.ctimeNs % 1_000_000_000n === 0n ? 2000 : 20
    return {
      path,
      stat,
      sightedAt,
      stamp: Math.abs(sightedAt - Number(stat.ctimeMs)) > clockTickMs ? stampOf(stat) : null,
    }
  }

  async store({ path, stat }: Sighting): Promise<Entry | null> {
    if (!stat) return null
    const notStored = () => fingerprint(`not stored ${stat.size} ${stat.mtimeNs}`)
    if (stat.size > MAX_FILE_BYTES) return notStored()
    const file = join(this.root, path)
    let bytes: Buffer | null
    try {
      const blob = stat.size > STREAMED_BYTES && (await orMissing(this.objects.writeFile(file, Number(stat.size))))
      if (blob) return { mode: modeOf(stat), blob }
      bytes = await orMissing(stat.isSymbolicLink() ? linkTarget(file) : readFile(file))
    } catch (error) {
      if (hasCode(error, "EACCES", "EPERM", "EBUSY")) return notStored()
      throw error
    }
    return bytes && { mode: modeOf(stat), blob: await this.objects.write("blob", bytes) }
  }
}

async function linkTarget(file: string) {
  if (process.platform !== "win32") return readlink(file, "buffer")
  return Buffer.from((await readlink(file)).replaceAll("\\", "/"))
}

function modeOf(stat: BigIntStats) {
  if (stat.isSymbolicLink()) return SYMLINK
  return process.platform !== "win32" && stat.mode & 0o100n ? "100755" : "100644"
}

import { type BigIntStats, type FSWatcher, watch } from "node:fs"
import { readdir, readFile } from "node:fs/promises"
import { join } from "node:path"
import { messageOf, ParallaxError } from "../../../base/errors"
import type { Workspace } from "../../../core/journal/workspace"
import { mapLimited, orMissing, stampOf, statOf, STATS_AT_ONCE } from "../../../core/snapshots/disk"
import { type Paths, STATE_FOLDER } from "../../../core/store/paths"
import type { StoredMemory } from "../../../protocol/memory"
import { type Cached, readCache, writeCache } from "./cache"
import { parseEntry } from "./entry-file"
import { SearchIndex } from "./search"

export const MEMORY_FOLDER = `${STATE_FOLDER}/memory`
export const pathOfEntry = (id: string) => `${MEMORY_FOLDER}/${id}.md`

// @limit bytes: A memory entry's file
const LARGEST_FILE = 256 * 1024
/** Up to this many files, each is looked at for every request. More are watched, and cached between processes. */
const MANY = 500
/** A file's times are coarse, so a second write this soon after the first may leave its stamp as it was. */
const UNSETTLED_MS = 50

const folders = new Map<string, MemoryFolder>()

/** The entries on disk and their index. Only files that changed are read again. */
export class MemoryFolder {
  readonly index = new SearchIndex()
  readonly entries = new Map<string, StoredMemory>()
  readonly damaged = new Map<string, ParallaxError>()
  private readonly stamps = new Map<string, string | null>()
  private readonly folder: string
  private watching: { watcher: FSWatcher; stamp: string } | null = null
  private updating: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly root: string,
    private readonly paths: Paths,
  ) {
    this.folder = join(root, MEMORY_FOLDER)
  }

  /** As it is on disk now. */
  static async of({ root, paths }: Workspace) {
    const folder = folders.get(root) ?? new MemoryFolder(root, paths)
    folders.set(root, folder)
    const update = () => folder.update()
    folder.updating = folder.updating.then(update, update)
    await folder.updating
    return folder
  }

  private async update() {
    const stamp = stampOf(await statOf(this.folder))
    if (stamp === this.watching?.stamp) return
    this.stopWatching()
    const names = (await orMissing(readdir(this.folder))) ?? []
    if (names.length > MANY) this.startWatching(stamp)
    const ids = names.flatMap((name) => /^([^.].*)\.md$/.exec(name)?.[1] ?? [])
    const present = new Set(ids)
    for (const id of this.stamps.keys()) if (!present.has(id)) this.drop(id)
    const look = async (id: string) => ({ id, stat: await statOf(join(this.root, pathOfEntry(id))).catch(() => null) })
    const seen = await mapLimited(ids, look, STATS_AT_ONCE)
    const changed = seen.filter(({ id, stat }) => this.stamps.get(id) !== stampOf(stat))
    if (this.stamps.size === 0 && changed.length > MANY) await this.readThroughCache(changed)
    else await mapLimited(changed, ({ id, stat }) => this.read(id, stat))
  }

  private async readThroughCache(files: { id: string; stat: BigIntStats | null }[]) {
    const cache = await readCache(this.paths)
    let isOutdated = cache.size > files.length
    await mapLimited(files, async ({ id, stat }) => {
      const [stamp, entry] = cache.get(id) ?? []
      if (entry && stamp === stampOf(stat)) {
        this.stamps.set(id, stamp)
        return this.add(entry)
      }
      await this.read(id, stat)
      isOutdated ||= entry !== undefined || this.entries.has(id)
    })
    if (!isOutdated) return
    const settled = [...this.entries.values()].flatMap((entry): Cached[] => {
      const stamp = this.stamps.get(entry.id)
      return stamp ? [[stamp, entry]] : []
    })
    await writeCache(this.paths, settled)
  }

  private async read(id: string, stat: BigIntStats | null) {
    const path = pathOfEntry(id)
    const isSettled = stat && Date.now() - Number(stat.ctimeMs) > UNSETTLED_MS
    let entry: StoredMemory | ParallaxError
    try {
      // A link that came with a clone could lead to any file of the user's.
      if (stat && !stat.isFile()) throw new ParallaxError("is not a plain file. Replace it with one.", "CORRUPT_DATA")
      if (stat && stat.size > LARGEST_FILE) throw new ParallaxError("is over 256 KB. Shorten it.", "CORRUPT_DATA")
      const bytes = await orMissing(readFile(join(this.root, path)))
      if (!bytes) return this.drop(id)
      entry = parseEntry(id, bytes)
    } catch (error) {
      entry =
        error instanceof ParallaxError
          ? new ParallaxError(`${path} ${error.message}`, error.status)
          : new ParallaxError(`${path} cannot be read (${messageOf(error)}).`, "UNAVAILABLE")
    }
    this.drop(id)
    this.stamps.set(id, isSettled ? stampOf(stat) : null)
    if (entry instanceof ParallaxError) this.damaged.set(id, entry)
    else this.add(entry)
  }

  private add(entry: StoredMemory) {
    this.entries.set(entry.id, entry)
    this.index.add(entry)
  }

  private drop(id: string) {
    for (const map of [this.stamps, this.entries, this.damaged]) map.delete(id)
    this.index.remove(id)
  }

  /** The folder's stamp shows files that come and go. An edit in place shows only to a watcher. */
  private startWatching(stamp: string) {
    const stop = () => this.stopWatching()
    try {
      this.watching = { watcher: watch(this.folder, { persistent: false }, stop).on("error", stop), stamp }
    } catch {
      // With no watcher to be had, every request looks at every file.
    }
  }

  private stopWatching() {
    this.watching?.watcher.close()
    this.watching = null
  }
}

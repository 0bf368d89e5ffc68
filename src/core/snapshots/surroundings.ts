import { readdir } from "node:fs/promises"
import { join } from "node:path"
import type { Entry, Folder, Surroundings } from "../../protocol/content"
import { inToolFolder } from "../../toolchains/file-kinds"
import { mapLimited, stampOf, statOf, STATS_AT_ONCE } from "./disk"
import { RECENT_MS } from "./indexing"
import { isPrivate } from "./paths"
import type { Permissions } from "./permissions"
import type { PrivateRepository } from "./private-repository"
import { isRemadeFile, isRemadeFolder } from "./remade"
import type { Listing } from "./trees"
import { fingerprint, type Sighting, WorkingFiles } from "./working-files"

const MB = 2 ** 20
/** Past these an ignored file or folder is only known to be there. */
// @cutoff bytes: An ignored file. Its deletion is noticed, but cannot be undone
const KEPT = { fileBytes: MB, allBytes: 64 * MB, namesInFolder: 2000 }
const CLOCK_SLACK_MS = 20

const CROWDED = fingerprint("a folder with too many files")

interface Names {
  permissions: number
  files: string[]
  folders: string[]
}

interface Found {
  files: string[]
  folders: Folder[]
  unread: string[]
}

/** Finds what snapshots leave out and an undo may still need: small ignored files, and folders with their permissions. */
export class SurroundingsReader {
  private readonly listed = new Map<string, { stamp: string; names: Names }>()
  private stored = new Map<string, { stamp: string | null; entry: Entry }>()

  constructor(
    private readonly home: PrivateRepository,
    private readonly permissions: Permissions,
  ) {}

  async read(
    tree: string,
    takenAt: number,
    ignoredAmong: (paths: string[]) => Promise<Set<string>>,
  ): Promise<Surroundings> {
    const content = await this.home.trees.list(tree)
    const { found, crowded } = await this.walk(content)
    const disk = new WorkingFiles(this.home.root, this.home.objects)
    const paths = found.files.filter((path) => !isRemadeFile(path, content)).sort(shallowestFirst)
    const sighted = await mapLimited(paths, (path) => disk.sight(path), STATS_AT_ONCE)
    // A file that is newer than the snapshot may be missing from it for that reason alone.
    const isNew = ({ path, stat }: Sighting) =>
      !this.stored.has(path) && Number(stat?.ctimeMs) > takenAt - CLOCK_SLACK_MS
    const newer = sighted.filter(isNew).map(({ path }) => path)
    const ignored = newer.length > 0 ? await ignoredAmong(newer) : new Set()
    const files = await this.store(
      disk,
      sighted.filter((file) => !isNew(file) || ignored.has(file.path)),
    )
    return {
      files: [...files, ...crowded.sort().map((path) => ({ path, entry: CROWDED }))],
      folders: found.folders.sort((a, b) => (a.path < b.path ? -1 : 1)),
      unread: [...found.unread, ...crowded].sort(),
    }
  }

  private async walk(content: Listing) {
    const withContent = foldersOf(content)
    const found: Found = { files: [], folders: [], unread: [] }
    const crowded: string[] = []
    const others: string[] = []
    const listings = await mapLimited([...withContent], (folder) => this.namesIn(folder), STATS_AT_ONCE)
    for (const [at, folder] of [...withContent].entries()) {
      const names = listings[at]
      if (!names) continue
      if (folder) found.folders.push({ path: folder, permissions: names.permissions, empty: false })
      if (inToolFolder(`${folder}/`)) continue
      for (const path of names.files) if (!content.has(path)) found.files.push(path)
      for (const path of names.folders) if (!withContent.has(path)) others.push(path)
    }
    await mapLimited(others, async (folder) => {
      const inside: Found = { files: [], folders: [], unread: [] }
      await this.explore(folder, content, inside)
      if (isOverfull(inside)) {
        crowded.push(folder)
        return
      }
      found.files.push(...inside.files)
      found.folders.push(...inside.folders)
      found.unread.push(...inside.unread)
    })
    return { found, crowded }
  }

  /** Adds a folder without content to `found`, and tells whether it is empty. */
  private async explore(path: string, content: Listing, found: Found): Promise<boolean> {
    const names = isOverfull(found) ? null : await this.namesIn(path)
    if (!names) return false
    let empty = names.files.length === 0
    if (await isRemadeFolder(this.home.root, path, content)) {
      found.unread.push(path)
      empty &&= names.folders.length === 0
    } else {
      found.files = found.files.concat(names.files)
      for (const folder of names.folders) empty = (await this.explore(folder, content, found)) && empty
    }
    found.folders.push({ path, permissions: names.permissions, empty })
    return empty
  }

  /** A folder's change time moves when a name comes or goes, so most are not read again. */
  private async namesIn(folder: string): Promise<Names | null> {
    const dir = join(this.home.root, folder)
    const stat = await statOf(dir).catch(() => null)
    if (!stat?.isDirectory() || dir === this.home.dir) return null
    const known = this.listed.get(folder)
    if (known?.stamp === stampOf(stat)) return known.names
    const isSettled = Date.now() - Number(stat.ctimeMs) > RECENT_MS
    const names: Names = { permissions: Number(stat.mode) & 0o7777, files: [], folders: [] }
    for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
      const path = folder ? `${folder}/${entry.name}` : entry.name
      if (!isPrivate(`${entry.name}/`)) names[entry.isDirectory() ? "folders" : "files"].push(path)
    }
    if (isSettled) this.listed.set(folder, { stamp: stampOf(stat), names })
    return names
  }

  private async store(disk: WorkingFiles, sightings: Sighting[]) {
    let room = KEPT.allBytes
    const versions = await mapLimited(sightings, async (file) => {
      const { path, stat, stamp } = file
      if (!stat) return []
      const isLarge = stat.size > KEPT.fileBytes
      const isBuiltProgram = isLarge && (stat.mode & 0o100n) !== 0n
      if (isBuiltProgram) return []
      if (!isLarge) room -= Number(stat.size)
      if (isLarge || room < 0) return [{ path, stamp, entry: sizeAndTime(stat) }]
      const known = this.stored.get(path)
      const isKnown = stamp !== null && known?.stamp === stamp && (await this.home.objects.freshen(known.entry.blob))
      const entry = isKnown ? known.entry : await disk.store(file)
      return entry ? [{ path, stamp, entry }] : []
    })
    const files = versions.flat()
    this.stored = new Map(files.map((file) => [file.path, file]))
    await this.permissions.note(sightings, () => new Map(files.map(({ path, entry }) => [path, entry])))
    return files.map(({ path, entry }) => ({ path, entry }))
  }
}

/** What stands for a file that is not kept. */
export const sizeAndTime = (stat: Sighting["stat"]) => fingerprint(`not stored ${stat?.size} ${stat?.mtimeNs}`)

const isOverfull = ({ files, folders }: Found) => files.length + folders.length > KEPT.namesInFolder

/** Where room runs out, `.env` at the root comes before the data in a folder. */
const shallowestFirst = (a: string, b: string) => a.split("/").length - b.split("/").length || (a < b ? -1 : 1)

/** With the root, as "". */
function foldersOf(content: Listing) {
  const folders = new Set([""])
  const above = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")))
  for (const path of content.keys()) {
    for (let folder = above(path); !folders.has(folder); folder = above(folder)) folders.add(folder)
  }
  return folders
}

import { randomUUID } from "node:crypto"
import { mkdir, readdir, realpath, rm } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, resolve } from "node:path"
import { chunk, uniq } from "es-toolkit"
import type * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { catObjects, gitIn, joinNul, NO_USER_CONFIG, splitNul } from "../../base/git"
import { type Entry, type FileEdit, NOT_STORED, type Skipped, type StoredRecord } from "../../protocol/content"
import { isDependencyFolder, isInCache } from "./dependencies"
import { mapLimited, orMissing } from "./disk"
import { findInPatch, readSmallBlob } from "./large-blobs"
import { lostContent } from "./objects"
import { checkPath, foldersAbove, isPrivate } from "./paths"
import { Permissions } from "./permissions"
import { borrowingFrom, PrivateRepository } from "./private-repository"
import { filesUnder, type Keep, pruneObjects } from "./prune"
import { findRepository } from "./repository"
import { takeSnapshot } from "./snapshot"
import { readState } from "./state"
import { SurroundingsReader } from "./surroundings"
import { Survey } from "./survey"
import type { Listing } from "./trees"
import { WorkingFiles } from "./working-files"

const HOUR_MS = 60 * 60 * 1000

/** Byte-exact versions of a workspace, kept in the private folder `dir`. Paths are relative to `root`. */
export class SnapshotStore {
  readonly permissions: Permissions
  private readonly home: PrivateRepository
  private readonly surroundingsReader: SurroundingsReader
  private readonly large = new Set<string>()

  constructor(root: string, dir: string) {
    this.home = new PrivateRepository(resolve(root), resolve(dir))
    this.permissions = new Permissions(resolve(dir, "permissions.json"))
    this.surroundingsReader = new SurroundingsReader(this.home, this.permissions)
  }

  /** The content now. Ignored files, dependencies and caches are left out. */
  async snapshot(): Promise<{ tree: string; skipped: Skipped[] }> {
    await checkRoot(this.home.root)
    const { tree, skipped } = await this.home.exclusively(() => takeSnapshot(this.home, this.permissions))
    return { tree, skipped }
  }

  /** Stores one file, ignored or not, without starting git. Null when missing, a folder, or behind a linked folder. */
  async capture(path: string): Promise<Entry | null> {
    checkPath(path)
    const files = new WorkingFiles(this.home.root, this.home.objects)
    const sighting = await files.sight(path)
    const entry = await files.store(sighting)
    await this.permissions.note([sighting], () => new Map(entry ? [[path, entry]] : []))
    return entry
  }

  /** Stores the ignored files and lists the folders that lie beside `tree`, a snapshot that began at `takenAt`. */
  async surroundings(tree: string, takenAt: number): Promise<StoredRecord> {
    const ignoredAmong = (paths: string[]) => this.underIgnoreRules(paths)
    return this.writeRecord(await this.surroundingsReader.read(tree, takenAt, ignoredAmong))
  }

  async writeRecord(value: object): Promise<StoredRecord> {
    return { record: await this.write(Buffer.from(JSON.stringify(value))) }
  }

  /** Null when there is none, or the store has lost it. */
  async readRecord<T>(stored: StoredRecord | undefined, schema: z.ZodType<T>): Promise<T | null> {
    const bytes = stored && (await this.home.objects.read("blob", stored.record))
    return bytes ? schema.parse(JSON.parse(bytes.toString())) : null
  }

  write(bytes: Uint8Array): Promise<string> {
    return this.home.objects.write("blob", bytes)
  }

  async read(blob: string): Promise<Buffer> {
    const bytes = (await this.find([blob])).get(blob)
    if (!bytes) throw lostContent(blob)
    return bytes
  }

  /** Null for a blob that is too large to take apart, which is never loaded whole. */
  async readUnlessLarge(blob: string): Promise<Buffer | null> {
    if (this.large.has(blob)) return null
    const bytes = await readSmallBlob(this.home, blob)
    if (!bytes) this.large.add(blob)
    return bytes
  }

  /** The first match among the lines that differ, which are never held all at once. */
  findInPatch(before: Entry | null, after: Entry, patterns: RegExp[]) {
    return findInPatch(this.home, [before, after], patterns)
  }

  /** Throws if any is lost. A NOT_STORED entry has no blob to read. */
  async readMany(blobs: Iterable<string>): Promise<Map<string, Buffer>> {
    const wanted = [...new Set(blobs)]
    const found = await this.find(wanted)
    const lost = wanted.find((blob) => !found.has(blob))
    if (lost) throw lostContent(lost)
    return found
  }

  /** Those of `paths` that are files in the tree. */
  entries(tree: string, paths: Iterable<string>): Promise<Map<string, Entry>> {
    return this.home.trees.entries(tree, paths)
  }

  list(tree: string): Promise<Listing> {
    return this.home.trees.list(tree)
  }

  view(tree: string) {
    return this.home.trees.view(tree)
  }

  /** Sorted by path. A rename is a removal and an addition. */
  diff(from: string, to: string): Promise<FileEdit[]> {
    return this.home.trees.diff(from, to)
  }

  /** A tree with these files replaced or removed. A new file displaces a folder or file that is in its way. */
  overlay(tree: string, changes: Map<string, Entry | null>): Promise<string> {
    return this.home.trees.overlay(tree, changes)
  }

  /** Those of `paths` that snapshots leave out, or would if they existed. */
  async ignored(paths: Iterable<string>): Promise<Set<string>> {
    const { home } = this
    const asked = [...new Set(paths)]
    asked.forEach(checkPath)
    if (asked.length === 0) return new Set()
    await checkRoot(home.root)
    return home.exclusively(async () => {
      const matched = await this.matchingRules(asked)
      if (matched.every(isPrivate)) return new Set(matched)
      // A rule does not hold for a file that git tracks or that was in a snapshot before.
      const { tree, tracked } = await takeSnapshot(home, this.permissions)
      const included = new Set([...tracked, ...(await this.entries(tree, matched)).keys()])
      return new Set(matched.filter((path) => !included.has(path)))
    })
  }

  /** Those of `paths` that git would ignore, also where snapshots go on including them. */
  underIgnoreRules(paths: string[]): Promise<Set<string>> {
    return this.home.exclusively(async () => {
      const tracked = new Set((await readState(this.home.stateFile)).tracked.paths)
      return new Set((await this.matchingRules(paths)).filter((path) => !tracked.has(path)))
    })
  }

  /** Copies blobs that may only be borrowed, out of reach of the user's `git gc`. Passes over ids with no bytes. */
  async retain(blobs: Iterable<string>): Promise<void> {
    const wanted = [...new Set(blobs)]
    const isOurs = await mapLimited(wanted, (blob) => this.home.objects.freshen(blob))
    const others = wanted.filter((_, index) => !isOurs[index])
    for (const batch of chunk(others, 1000)) {
      await mapLimited([...(await this.find(batch)).values()], (bytes) => this.write(bytes))
    }
  }

  /** Writes the tree's stored files into an empty folder. */
  async checkout(tree: string, targetDir: string): Promise<void> {
    const { home } = this
    const target = resolve(targetDir)
    await mkdir(target, { recursive: true })
    if ((await readdir(target)).length > 0)
      throw new ParallaxError(`${target} is not empty. Choose an empty folder.`, "CONFLICT")
    const stored = [...(await this.list(tree))].filter(([, { mode }]) => mode !== NOT_STORED)
    await home.create()
    const index = resolve(home.dir, `checkout-${randomUUID()}`)
    const git = gitIn(target, {
      ...NO_USER_CONFIG,
      ...borrowingFrom(await findRepository(home.root)),
      GIT_DIR: home.dir,
      GIT_WORK_TREE: target,
      GIT_INDEX_FILE: index,
    })
    try {
      const input = joinNul(stored.map(([path, { mode, blob }]) => `${mode} ${blob}\t${path}`))
      await git(["update-index", "-z", "--index-info"], { input })
      await git(["checkout-index", "--all"])
    } finally {
      await rm(index, { force: true })
    }
  }

  /** In bytes. */
  async size(): Promise<number> {
    return (await filesUnder(this.home.dir)).reduce((sum, { size }) => sum + size, 0)
  }

  /** Drops what neither `keep` nor the last snapshot needs, unless it was stored or used within `graceMs`. */
  prune(keep: Keep, graceMs = HOUR_MS): Promise<void> {
    return this.home.exclusively(() => pruneObjects(this.home, keep, graceMs))
  }

  /** Those that the store has. */
  async find(blobs: string[]) {
    const { home } = this
    const found = new Map<string, Buffer>()
    await mapLimited(blobs, async (blob) => {
      const bytes = await home.objects.read("blob", blob)
      if (bytes) found.set(blob, bytes)
    })
    const others = blobs.filter((blob) => !found.has(blob))
    if (others.length === 0) return found
    await home.create()
    return new Map([...found, ...(await catObjects(home.git, others, borrowingFrom(await findRepository(home.root))))])
  }

  private async matchingRules(paths: string[]) {
    const { home } = this
    await new Survey(home, await readState(home.stateFile), await findRepository(home.root)).writeRules()
    const files = new WorkingFiles(home.root, home.objects)
    const folders = uniq(paths.flatMap(foldersAbove))
    const isDependency = await mapLimited(folders, (folder) => isDependencyFolder(home.root, folder))
    const dependencies = new Set(folders.filter((_, index) => isDependency[index]))
    const isOut = await mapLimited(
      paths,
      async (path) =>
        isPrivate(path) ||
        isInCache(path) ||
        foldersAbove(path).some((folder) => dependencies.has(folder)) ||
        files.isBehindLink(path),
    )
    // The leading `./` keeps git from reading a colon as pathspec magic.
    const input = joinNul(paths.filter((_, index) => !isOut[index]).map((path) => `./${path}`))
    const byGit = await home.git(["check-ignore", "--no-index", "-z", "--stdin"], { input, okCodes: [0, 1] })
    return [...paths.filter((_, index) => isOut[index]), ...splitNul(byGit).map((path) => path.slice(2))]
  }
}

async function checkRoot(root: string) {
  const [real, home] = await Promise.all([orMissing(realpath(root)), orMissing(realpath(homedir()))])
  if (!real)
    throw new ParallaxError(`The workspace ${root} does not exist. Open the project's folder again.`, "UNAVAILABLE")
  if (real !== home && real !== dirname(real)) return
  const what = real === home ? "your home folder" : "the root of a file system"
  throw new ParallaxError(
    `Parallax does not take snapshots of ${root}, ${what}. Open a project's folder instead.`,
    "UNSUPPORTED",
  )
}

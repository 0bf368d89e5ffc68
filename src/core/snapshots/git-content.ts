import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import { join, resolve } from "node:path"
import { chunk, uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { splitLines, splitNul } from "../../base/git"
import { pathsOf } from "../../base/lists"
import { Entry, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import { mapLimited, statOf } from "./disk"
import { conversionsOf, readConverted, readSmall } from "./git-blobs"
import { foldersAbove, isPrivate } from "./paths"
import type { Repository } from "./repository"
import type { SnapshotStore } from "./store"
import { fingerprint } from "./working-files"

/** A file as the user's git has it. `id` may be SHA-256, and its bytes may differ from those of a checkout. */
type GitFile = { mode: string; id: string }
export type GitFiles = Map<string, GitFile>

export const SUBMODULE = "160000"
const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n$/
const FILES_PER_READ = 500

const rowsOf = (output: Buffer) =>
  splitNul(output).map((row) => {
    const tab = row.indexOf("\t")
    return { fields: row.slice(0, tab).split(" "), path: row.slice(tab + 1) }
  })

export async function filesOfCommit({ git }: Repository, commit: string): Promise<GitFiles> {
  const rows = rowsOf(await git(["ls-tree", "-r", "-z", "--end-of-options", commit]))
  return new Map(rows.map(({ path, fields: [mode = "", , id = ""] }) => [path, { mode, id }]))
}

export async function filesOfIndex({ git, top }: Repository, indexFile?: string): Promise<GitFiles> {
  // Git runs hooks in the top folder, and may name the index relative to it.
  const env = indexFile ? { GIT_INDEX_FILE: resolve(top, indexFile) } : undefined
  const files: GitFiles = new Map()
  for (const { path, fields } of rowsOf(await git(["ls-files", "--stage", "-z"], { env }))) {
    const [mode = "", id = "", stage] = fields
    if (stage !== "0")
      throw new ParallaxError(`${path} has a merge conflict. Resolve it and stage the file.`, "CONFLICT")
    files.set(path, { mode, id })
  }
  // `git add --intent-to-add` leaves an empty entry that a commit would not hold.
  if ([...files.values()].some(({ id }) => EMPTY_BLOBS.includes(id))) {
    const head = splitLines(await git(["rev-parse", "--quiet", "--verify", "HEAD"], { okCodes: [0, 1] }))[0]
    const base = head ?? (await git(["hash-object", "-t", "tree", "--stdin"])).toString().trim()
    const changed = async (flag: string) =>
      splitNul(await git(["diff-index", "--cached", "--relative", "--name-status", "-z", flag, base, "--"], { env }))
    const describe = (fields: string[]) => chunk(fields, 2).map((pair) => pair.join(""))
    const [visible, real] = await Promise.all([changed("--ita-visible-in-index"), changed("--ita-invisible-in-index")])
    const staged = new Set(describe(real))
    for (const change of describe(visible)) if (!staged.has(change)) files.delete(change.slice(1))
  }
  return files
}

const EMPTY_BLOBS = ["sha1", "sha256"].map((algorithm) => createHash(algorithm).update("blob 0\0").digest("hex"))

/** The paths at which `versions` are what a checkout of `files` gives. */
export async function heldVersions(
  store: SnapshotStore,
  repository: Repository,
  files: GitFiles,
  versions: ReadonlyMap<string, Entry | null>,
) {
  const held = new Set<string>()
  const unsure: { path: string; file: GitFile; entry: Entry }[] = []
  const ignoresModes = once(async () => {
    const value = await repository.git(["config", "--bool", "core.fileMode"], { okCodes: [0, 1] })
    return process.platform === "win32" || value.toString().trim() === "false"
  })
  for (const [path, entry] of versions) {
    const file = files.get(path)
    if (!file || file.mode === SUBMODULE || !entry) {
      if (!entry && !file && !isInSubmodule(files, path)) held.add(path)
    } else if (
      entry.mode === file.mode ||
      entry.mode === NOT_STORED ||
      (entry.mode !== SYMLINK && (await ignoresModes()))
    ) {
      if (entry.blob === file.id) held.add(path)
      else unsure.push({ path, file, entry })
    }
  }
  for (const batch of chunk(unsure, FILES_PER_READ)) {
    const committed = await readSmall(
      repository,
      batch.map(({ file }) => file.id),
    )
    const ours = await store.readMany(
      batch.filter(({ entry }) => entry.mode !== NOT_STORED).map(({ entry }) => entry.blob),
    )
    for (const { path, file, entry } of batch) {
      const [blob, bytes] = [committed.get(file.id), ours.get(entry.blob)]
      const isHeld = bytes
        ? blob && isCheckoutOf(blob, bytes)
        : await isLargeCheckoutOf(store, repository, path, entry, file.id, blob)
      if (isHeld) held.add(path)
    }
    const unlike = batch.filter(({ path, file }) => !held.has(path) && committed.has(file.id))
    const conversions = await conversionsOf(repository, pathsOf(unlike))
    await mapLimited(unlike, async ({ path, file, entry }) => {
      const conversion = conversions.get(path)
      const converted = conversion && (await readConverted(repository, path, file.id, conversion).catch(() => null))
      if (converted && ours.get(entry.blob)?.equals(converted)) held.add(path)
    })
  }
  return held
}

/** `files` as a tree of the store, which takes an entry from `present` wherever that is the same content. */
export async function importTree(store: SnapshotStore, repository: Repository, files: GitFiles, present: string) {
  const now = await store.list(present)
  const held = await heldVersions(store, repository, files, now)
  const changes = new Map<string, Entry | null>()
  const nested = await nestedRepositories(
    repository,
    files,
    [...now.keys()].filter((path) => !files.has(path)),
  )
  for (const path of now.keys()) {
    if (!held.has(path) && !foldersAbove(path).some((folder) => nested.has(folder))) changes.set(path, null)
  }
  const sparse = await outsideSparseCheckout(repository)
  const differing = [...files].filter(
    ([path, { mode }]) =>
      mode !== SUBMODULE && !held.has(path) && !isPrivate(path) && (now.has(path) || !sparse.has(path)),
  )
  for (const batch of chunk(differing, FILES_PER_READ)) {
    const blobs = await readSmall(
      repository,
      batch.map(([, { id }]) => id),
    )
    const conversions = await conversionsOf(
      repository,
      batch.flatMap(([path, { mode }]) => (mode === SYMLINK ? [] : path)),
    )
    await mapLimited(batch, async ([path, { mode, id }]) => {
      const conversion = blobs.has(id) && conversions.get(path)
      const bytes = conversion ? await readConverted(repository, path, id, conversion) : blobs.get(id)
      changes.set(path, bytes ? Entry.parse({ mode, blob: await store.write(bytes) }) : fingerprint(`not stored ${id}`))
    })
  }
  return store.overlay(present, changes)
}

const rootOf = ({ top, descent }: Repository) => join(top, ...descent)

const isInSubmodule = (files: GitFiles, path: string) =>
  foldersAbove(path).some((folder) => files.get(folder)?.mode === SUBMODULE)

/** The submodules and other repositories that hold any of `paths`. */
async function nestedRepositories(repository: Repository, files: GitFiles, paths: string[]) {
  const folders = uniq(paths.flatMap(foldersAbove))
  const isNested = await mapLimited(
    folders,
    async (folder) => files.get(folder)?.mode === SUBMODULE || statOf(join(rootOf(repository), folder, ".git")),
  )
  return new Set(folders.filter((_, index) => isNested[index]))
}

/** Tracked files that are absent by design, and so are no difference. */
async function outsideSparseCheckout({ git, gitDir }: Repository) {
  if (!(await statOf(join(gitDir, "info", "sparse-checkout")))) return new Set<string>()
  const rows = splitNul(await git(["ls-files", "-t", "-z"]))
  return new Set(rows.filter((row) => row.startsWith("S ")).map((row) => row.slice(2)))
}

const lfsHashIn = (blob?: Buffer) => (blob && blob.length < 1024 ? LFS_POINTER.exec(blob.toString())?.[1] : undefined)

function isCheckoutOf(blob: Buffer, bytes: Buffer) {
  if (blob.equals(bytes)) return true
  const lfsHash = lfsHashIn(blob)
  if (lfsHash) return lfsHash === createHash("sha256").update(bytes).digest("hex")
  // Git converts text only, and only ever stores LF for CRLF.
  return !bytes.includes(0) && blob.toString("latin1") === bytes.toString("latin1").replaceAll("\r\n", "\n")
}

/** The store has no bytes for a large file, so it can be compared only while that version is on disk. */
async function isLargeCheckoutOf(
  store: SnapshotStore,
  repository: Repository,
  path: string,
  entry: Entry,
  id: string,
  blob?: Buffer,
) {
  const lfsHash = lfsHashIn(blob)
  if ((blob && !lfsHash) || !sameEntry(await store.capture(path), entry)) return false
  const file = join(rootOf(repository), path)
  const hash = createHash(lfsHash || id.length === 64 ? "sha256" : "sha1")
  if (!lfsHash) hash.update(`blob ${(await statOf(file))?.size}\0`)
  for await (const batch of createReadStream(file)) hash.update(batch as Buffer)
  return hash.digest("hex") === (lfsHash ?? id)
}

function once<T>(work: () => Promise<T>) {
  let result: Promise<T> | undefined
  return () => (result ??= work())
}

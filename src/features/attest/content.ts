// Compares a commit with a snapshot. Unlike `treeOfCommit`, it takes nothing on trust: not submodules, nested
// repositories, files outside a sparse checkout, or line ends that git was never told to convert.
import { join } from "node:path"
import { chunk } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { catObjects, notFetched, splitLines } from "../../base/git"
import { shortId, some } from "../../base/words"
import { type Commit, findCommit } from "../../core/snapshots/commits"
import { statOf } from "../../core/snapshots/disk"
import { presentAmong } from "../../core/snapshots/git-blobs"
import { filesOfCommit, type GitFiles, heldVersions, importTree } from "../../core/snapshots/git-content"
import { isPrivate } from "../../core/snapshots/paths"
import { type Repository, repositoryAt } from "../../core/snapshots/repository"
import type { SnapshotStore } from "../../core/snapshots/store"
import { CONFIG_PATH } from "../../core/store/paths"
import { Entry, SYMLINK } from "../../protocol/content"

const SUBMODULE = "160000"
const PATHS_PER_COMMAND = 50

/** The files that one repository gives to a commit's content: the commit's own, or a submodule's. */
interface Part {
  repository: Repository
  /** Empty, or a submodule's path and a slash. */
  prefix: string
  files: GitFiles
}

const rootOf = ({ top, descent }: Repository) => join(top, ...descent)

/** With `isOptional`, a submodule that is not checked out counts as empty. */
async function partsOf(repository: Repository, commit: string, isOptional: boolean, prefix = ""): Promise<Part[]> {
  const files = await filesOfCommit(repository, commit)
  const parts = [{ repository, prefix, files }]
  for (const [path, { mode, id }] of files) {
    if (mode === SUBMODULE || isPrivate(path)) files.delete(path)
    if (mode !== SUBMODULE) continue
    const inner = await repositoryAt(join(rootOf(repository), path))
    if (inner && (await findCommit(inner, id)))
      parts.push(...(await partsOf(inner, id, isOptional, `${prefix}${path}/`)))
    else if (inner || !isOptional)
      throw new ParallaxError(
        `The submodule ${prefix}${path} lacks its commit ${shortId(id)} here. Run \`git submodule update --init --recursive\`, and fetch it if it is shallow.`,
        "UNAVAILABLE",
      )
  }
  return parts
}

/** Where git converted a file on its way in, its own settings must explain that. They are asked about the disk. */
async function unexplained({ repository, files }: Part, paths: string[]) {
  const onDisk = await Promise.all(paths.map((path) => statOf(join(rootOf(repository), path))))
  let left = paths.filter((_, index) => onDisk[index]?.isFile())
  for (const flags of [["--no-filters"], []]) {
    const ids: string[] = []
    for (const batch of chunk(left, PATHS_PER_COMMAND))
      ids.push(...splitLines(await repository.git(["hash-object", ...flags, "--", ...batch])))
    left = left.filter((path, index) => ids[index] !== files.get(path)?.id)
  }
  return left
}

async function compare(store: SnapshotStore, parts: Part[], tree: string, askGit: boolean) {
  const entries = await store.list(tree)
  const extra = new Set(entries.keys())
  const differing: { part: Part; paths: string[] }[] = []
  for (const part of parts) {
    const { repository, prefix, files } = part
    const versions = new Map([...files.keys()].map((path) => [path, entries.get(prefix + path) ?? null]))
    for (const path of files.keys()) extra.delete(prefix + path)
    const held = await heldVersions(store, repository, files, versions)
    const isConverted = (path: string) =>
      versions.get(path)?.blob !== files.get(path)?.id && files.get(path)?.mode !== SYMLINK
    if (askGit) for (const path of await unexplained(part, [...held].filter(isConverted))) held.delete(path)
    differing.push({ part, paths: [...files.keys()].filter((path) => !held.has(path)) })
  }
  return { extra: [...extra], differing }
}

/** `extra` is in `tree` alone. `differing` is in the commit, and missing or otherwise in `tree`, which is on disk. */
export async function differences(store: SnapshotStore, repository: Repository, commit: Commit, tree: string) {
  const { extra, differing } = await compare(store, await partsOf(repository, commit.id, false), tree, true)
  return { extra, differing: differing.flatMap(({ part, paths }) => paths.map((path) => part.prefix + path)) }
}

async function requireFetched({ repository, prefix, files }: Part) {
  const present = await presentAmong(
    repository,
    [...files.values()].map(({ id }) => id),
  )
  const lacking = [...files].filter(([, { id }]) => !present.has(id)).map(([path]) => prefix + path)
  if (lacking.length > 0) throw notFetched(`the committed content of ${some(lacking)}`)
}

/** A commit as a tree of the store, in the line ends of `like` where that holds the same. Null is no content at all. */
export async function contentOf(
  store: SnapshotStore,
  repository: Repository,
  commit: Commit | null,
  like: string,
  { isBase }: { isBase: boolean },
) {
  // A base may have a submodule that the change removed.
  const parts = commit ? await partsOf(repository, commit.id, isBase) : []
  for (const part of parts) await requireFetched(part)
  const rough = await importTree(store, repository, parts[0]?.files ?? new Map<string, never>(), like)
  const { extra, differing } = await compare(store, parts, rough, false)
  const entries = await store.list(rough)
  const changes = new Map<string, Entry | null>(extra.map((path) => [path, null]))
  for (const { part, paths } of differing) {
    // Of the commit's own files, only those outside a sparse checkout are left to import.
    const files = paths.flatMap((path) => {
      const file = part.files.get(path)
      return file && (part.prefix || !entries.has(path)) ? { ...file, path: part.prefix + path } : []
    })
    const blobs = await catObjects(
      part.repository.git,
      files.map(({ id }) => id),
    )
    for (const { path, mode, id } of files) {
      const bytes = blobs.get(id)
      if (!bytes) throw notFetched(path)
      changes.set(path, Entry.parse({ mode, blob: await store.write(bytes) }))
    }
  }
  return store.overlay(rough, changes)
}

/** The text of the config in a commit. */
export async function configAt({ git }: Repository, commit: Commit | null) {
  const name = `${commit?.id}:./${CONFIG_PATH}`
  return (commit && (await catObjects(git, [name])).get(name)?.toString()) ?? null
}

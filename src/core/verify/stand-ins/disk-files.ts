import { readdir } from "node:fs/promises"
import { join, posix } from "node:path"
import { fileKind, isThirdParty, languageOf } from "../../../toolchains/file-kinds"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { mapLimited, orMissing, textOf } from "../../snapshots/disk"
import { idOf } from "../../snapshots/objects"
import type { SnapshotStore } from "../../snapshots/store"

/** For each function, what it made of each blob. */
const digests = new WeakMap<object, Map<string, unknown>>()

/** A snapshot that is read from the disk, which is much faster for many files. */
export async function filesOnDisk(
  { root, store }: { root: string; store: SnapshotStore },
  tree: string,
): Promise<ProjectFiles> {
  const { paths, entryAt } = await store.view(tree)
  const read = async (path: string) => (entryAt(path) ? textOf(join(root, path)) : null)

  async function digest<T>(path: string, work: (text: string) => T) {
    const known = digests.get(work) ?? new Map<string, unknown>()
    digests.set(work, known)
    const blob = entryAt(path)?.blob ?? ""
    if (known.has(blob)) return known.get(blob) as T
    const text = (await read(path)) ?? ""
    // A match would keep the whole text alive, and its copy does not.
    const result = structuredClone(work(text))
    // The file may have changed since the snapshot, so this goes by what was read.
    known.set(idOf("blob", Buffer.from(text)), result)
    return result
  }
  return { paths, read, digest }
}

const mayNameFiles = (path: string) => !isThirdParty(path) && (languageOf(path) !== null || fileKind(path) === "check")

/** Those of `words` that the project's code or settings have, alone or as part of a path. */
export async function mentionedAmong(files: ProjectFiles, words: string[]) {
  const sought = new Set(words)
  const found = new Set<string>()
  await mapLimited(sought.size > 0 ? files.paths.filter(mayNameFiles) : [], async (path) => {
    for (const word of (await files.read(path))?.split(/[^\p{L}\p{N}_-]+/u) ?? []) if (sought.has(word)) found.add(word)
  })
  return found
}

/** The files below a folder, relative to it. Follows no link. */
export async function filesBelow(folder: string, enters: (name: string) => boolean = () => true) {
  const files: string[] = []
  for (let level = ["."]; level.length > 0;) {
    const below: string[] = []
    await mapLimited(level, async (dir) => {
      for (const entry of (await orMissing(readdir(join(folder, dir), { withFileTypes: true }))) ?? []) {
        if (entry.isFile()) files.push(posix.join(dir, entry.name))
        else if (entry.isDirectory() && enters(entry.name)) below.push(posix.join(dir, entry.name))
      }
    })
    level = below
  }
  return files
}

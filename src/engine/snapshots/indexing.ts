import { randomUUID } from "node:crypto"
import { copyFile, rm, stat, utimes } from "node:fs/promises"
import { join } from "node:path"
import { chunksOf, statOf } from "./disk"
import { joinNul } from "./git"
import { borrowingFrom, type PrivateRepository } from "./private-repository"
import type { Repository } from "./repository"
import type { State } from "./state"
import { MAX_FILE_BYTES, type Sighting } from "./working-files"

/** Up to here a batch is copied whole, and so outlives the user's `.git`. Larger ones borrow what git has already. */
const COPY_LIMIT = { files: 5000, bytes: 64 * 1024 * 1024 }
/** Git's packing of a batch takes quadratic time. */
const FILES_PER_PACK = 20_000
export const RECENT_MS = 2000

/** Git walks into a nested repository only if the index has a path inside it. This one is in no snapshot. */
const placeholderIn = (folder: string) => `${folder}/.parallax/nested`

/** Git refuses some names and links that resemble its own files. */
const mayBeRefused = ({ path, stat }: Sighting) => /(^|\/)\.git(\/|$)/i.test(path) || stat?.isSymbolicLink()

export const canIndex = (file: Sighting) =>
  file.stamp !== null && (file.stat?.size ?? 0) <= MAX_FILE_BYTES && !mayBeRefused(file)

export async function lenderIdOf(repository: Repository | null) {
  const objects = repository && (await statOf(join(repository.commonDir, "objects")))
  return objects ? `${repository.commonDir}:${objects.ino}:${objects.birthtimeNs}` : null
}

/** Moves `state` to a new index that has these files as they are now. */
export async function indexFiles(home: PrivateRepository, state: State, files: Sighting[], user: Repository | null) {
  const present = files.filter(({ stat }) => stat)
  const bytes = present.reduce((sum, { stat }) => sum + Number(stat?.size), 0)
  const lender = present.length > COPY_LIMIT.files || bytes > COPY_LIMIT.bytes ? user : null
  // An empty file bypasses the pack, and git would mark the user's copy of that blob as used.
  await home.objects.write("blob", Buffer.alloc(0))
  await editIndex(home, state, async (env) => {
    // Removing an entry first makes git read the file even if its size and times look the same.
    const input = joinNul(files.map(({ path }) => path))
    if (state.index) await home.git(["update-index", "--force-remove", "-z", "--stdin"], { env, input })
    for (const chunk of chunksOf(present.map(({ path }) => path).sort(), FILES_PER_PACK)) {
      await home.git(["-c", "core.bigFileThreshold=0", "update-index", "--add", "--replace", "-z", "--stdin"], {
        env: { ...env, ...borrowingFrom(lender) },
        input: joinNul(chunk),
      })
    }
  })
  if (lender) state.lender = await lenderIdOf(lender)
}

/** Moves `state` to a new index with which git treats these repositories as plain folders. */
export async function openNested(home: PrivateRepository, state: State, folders: string[]) {
  const blob = await home.objects.write("blob", Buffer.alloc(0))
  const input = joinNul(folders.map((folder) => `100644 ${blob}\t${placeholderIn(folder)}`))
  const nested = [...new Set([...state.nested, ...folders])]
  await editIndex(home, state, (env) => home.git(["update-index", "-z", "--index-info"], { env, input }), nested)
  state.nested = nested
}

async function editIndex(
  home: PrivateRepository,
  state: State,
  edit: (env: Record<string, string>) => Promise<unknown>,
  nested = state.nested,
) {
  const name = randomUUID()
  const env = { GIT_INDEX_FILE: home.indexFile(name) }
  try {
    if (state.index) {
      // Git distrusts entries that are as new as the index, so the copy keeps the original's time.
      const { atime, mtime } = await stat(home.indexFile(state.index))
      await copyFile(home.indexFile(state.index), env.GIT_INDEX_FILE)
      await utimes(env.GIT_INDEX_FILE, atime, mtime)
    }
    await edit(env)
    // Without the user's objects in sight, git writes every tree into our store.
    const tree = (await home.git(["write-tree", "--missing-ok"], { env })).toString().trim()
    state.base = await home.trees.overlay(tree, new Map(nested.map((folder) => [placeholderIn(folder), null])))
    state.index = name
  } catch (error) {
    await rm(env.GIT_INDEX_FILE, { force: true })
    throw error
  }
}

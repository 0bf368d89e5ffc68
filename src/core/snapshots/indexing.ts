import { randomUUID } from "node:crypto"
import { copyFile, rm, stat, utimes } from "node:fs/promises"
import { join } from "node:path"
import { chunk, sumBy, uniq } from "es-toolkit"
import { joinLines, joinNul, splitLines, splitNul } from "../../base/git"
import { statOf } from "./disk"
import { borrowingFrom, type PrivateRepository } from "./private-repository"
import type { Repository } from "./repository"
import type { State } from "./state"
import { MAX_FILE_BYTES, type Sighting } from "./working-files"

/** Up to here a batch is copied whole, and so outlives the user's `.git`. Larger ones borrow what git has already. */
const COPY_LIMIT = { files: 5000, bytes: 64 * 1024 * 1024 }
/** Git's packing of a batch takes quadratic time. */
const FILES_PER_PACK = 20_000
const INTO_ONE_PACK = ["-c", "core.bigFileThreshold=0"]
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
  const bytes = sumBy(present, ({ stat }) => Number(stat?.size))
  const lender = present.length > COPY_LIMIT.files || bytes > COPY_LIMIT.bytes ? user : null
  await editIndex(home, state, async (env) => {
    const update = (flags: string[], paths: string[], config: string[] = []) =>
      home.git([...config, "update-index", ...flags, "-z", "--stdin"], { env, input: joinNul(paths) })
    // Removing an entry first makes git read the file even if its size and times look the same.
    if (state.index) await update(["--force-remove"], pathsOf(files))
    let toCopy = pathsOf(present)
    if (lender) {
      await update(["--add", "--replace", "--info-only"], toCopy)
      toCopy = await lackingBlobs(home, toCopy, { ...env, ...borrowingFrom(lender) })
      if (toCopy.length > 0) await update(["--force-remove"], toCopy)
    }
    for (const batch of chunk(toCopy, FILES_PER_PACK)) await update(["--add", "--replace"], batch, INTO_ONE_PACK)
  })
  if (lender) state.lender = await lenderIdOf(lender)
}

const pathsOf = (files: Sighting[]) => files.map(({ path }) => path)

/** Those of the indexed `paths` whose content neither store has. */
async function lackingBlobs(home: PrivateRepository, paths: string[], env: Record<string, string>) {
  const rows = splitNul(await home.git(["ls-files", "--stage", "-z"], { env }))
  const input = joinLines(rows.map((row) => row.slice("100644 ".length, row.indexOf("\t") - " 0".length)))
  const answers = splitLines(await home.git(["cat-file", "--batch-check=%(objectname)", "--buffer"], { env, input }))
  const lacking = rows.filter((_, index) => answers[index]?.endsWith(" missing"))
  const lackingPaths = new Set(lacking.map((row) => row.slice(row.indexOf("\t") + 1)))
  return paths.filter((path) => lackingPaths.has(path))
}

/** Moves `state` to a new index with which git treats these repositories as plain folders. */
export async function openNested(home: PrivateRepository, state: State, folders: string[]) {
  const blob = await home.objects.write("blob", Buffer.alloc(0))
  const input = joinNul(folders.map((folder) => `100644 ${blob}\t${placeholderIn(folder)}`))
  const nested = uniq([...state.nested, ...folders])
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

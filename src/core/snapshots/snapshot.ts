import { readdir, rm, utimes } from "node:fs/promises"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { NOT_STORED, type Skipped } from "../../protocol/content"
import { mapLimited, stampOf, statOf, STATS_AT_ONCE } from "./disk"
import { canIndex, indexFiles, lenderIdOf, RECENT_MS } from "./indexing"
import type { Permissions } from "./permissions"
import type { PrivateRepository } from "./private-repository"
import { findRepository, type Repository } from "./repository"
import { emptyState, readState, type State } from "./state"
import { Survey } from "./survey"
import { EMPTY_TREE } from "./trees"
import { MAX_FILE_BYTES, type Sighting, WorkingFiles } from "./working-files"

/** With more changed files than this, git stores them and the index is rewritten. */
const MAX_UNINDEXED = 100

/** Call it while holding the store's lock. */
export async function takeSnapshot(home: PrivateRepository, permissions: Permissions) {
  const { seen, sawAll, ...snapshot } = await readContent(home)
  const entriesAt = (paths: string[]) => home.trees.entries(snapshot.tree, paths)
  if (await permissions.isBegun()) await permissions.note(seen, entriesAt)
  else await permissions.begin(sawAll ? seen : await sightAll(home, snapshot.tree, seen), entriesAt)
  return snapshot
}

async function sightAll(home: PrivateRepository, tree: string, seen: Sighting[]) {
  const files = new WorkingFiles(home.root, home.objects)
  const sighted = new Set(seen.map(({ path }) => path))
  const others = [...(await home.trees.list(tree)).keys()].filter((path) => !sighted.has(path))
  return [...seen, ...(await mapLimited(others, (path) => files.sight(path), STATS_AT_ONCE))]
}

async function readContent(home: PrivateRepository) {
  const [user, last] = await Promise.all([findRepository(home.root), readState(home.stateFile)])
  if (await isUsable(home, last, user)) {
    try {
      return await advance(home, structuredClone(last), user, [])
    } catch (error) {
      // Perhaps the index or a tree is damaged. Any other fault comes up again below.
      if (!(error instanceof ParallaxError) || last.tree === EMPTY_TREE) throw error
    }
  }
  const known = await home.trees.list(last.tree).catch(() => new Map<string, unknown>())
  return advance(home, emptyState(), user, [...known.keys()])
}

async function isUsable(home: PrivateRepository, state: State, user: Repository | null) {
  if (state.lender && state.lender !== (await lenderIdOf(user))) return false
  return state.tree === EMPTY_TREE || home.objects.freshen(state.tree)
}

async function advance(home: PrivateRepository, state: State, user: Repository | null, known: string[]) {
  const last = { ...state }
  const files = new WorkingFiles(home.root, home.objects)
  const candidates = await new Survey(home, state, user).candidates()
  // Git reads a missing index as an empty one, and would have reported no edits.
  if (state.index && !(await statOf(home.indexFile(state.index)))) {
    throw new ParallaxError(`The snapshot store ${home.dir} was changed while in use. Try again.`, "CONFLICT")
  }
  const rewritten = await recheckRecent(home, state, files)
  const paths = new Set([...known, ...candidates, ...rewritten, ...state.unindexed.map(({ path }) => path)])
  const seen = await mapLimited([...paths].sort(), (path) => files.sight(path), STATS_AT_ONCE)
  const unindexed = await indexIfMany(home, state, seen, user)

  const before = new Map(last.unindexed.map((file) => [file.path, file]))
  const stored = await mapLimited(unindexed, async (file) => {
    const { path, stamp } = file
    const earlier = before.get(path)
    return stamp !== null && earlier?.stamp === stamp ? earlier : { path, stamp, entry: await files.store(file) }
  })
  const isSame = stored.length === before.size && stored.every((file) => file === before.get(file.path))
  if (!isSame || state.base !== last.base) {
    state.tree = await home.trees.overlay(state.base, new Map(stored.map(({ path, entry }) => [path, entry])))
  }
  state.unindexed = await worthWatching(home, state, stored)
  await home.put("state.json", JSON.stringify(state))
  if (state.index !== last.index) await removeOtherIndexes(home, state)
  return {
    tree: state.tree,
    skipped: skippedIn(state, unindexed),
    tracked: state.tracked.paths,
    seen,
    sawAll: !last.index,
  }
}

/** A missing file matters only if the index has it, or if it may come back unseen behind an ignore rule. */
async function worthWatching(home: PrivateRepository, state: State, files: State["unindexed"]) {
  const missing = files.filter(({ entry }) => !entry).map(({ path }) => path)
  if (missing.length === 0) return files
  const watched = new Set([...state.tracked.paths, ...(await home.trees.entries(state.base, missing)).keys()])
  return files.filter(({ path, entry }) => entry || watched.has(path))
}

/** The recently indexed files that were written again. Once their second is over, git's own comparison is enough. */
async function recheckRecent(home: PrivateRepository, state: State, files: WorkingFiles) {
  if (!state.index || state.recent.length === 0) return []
  const now = new Date()
  const rewritten = await mapLimited(
    state.recent,
    async ({ path, stamp }) => (stampOf((await files.sight(path)).stat) === stamp ? [] : [path]),
    STATS_AT_ONCE,
  )
  if (now.getTime() - state.indexedAt > RECENT_MS) {
    state.recent = []
    // Otherwise git would go on hashing every file that is as new as the index.
    await utimes(home.indexFile(state.index), now, now)
  }
  return rewritten.flat()
}

/** Returns the files that remain outside the index. */
async function indexIfMany(home: PrivateRepository, state: State, seen: Sighting[], user: Repository | null) {
  const tracked = new Set(state.tracked.paths)
  const batch = new Set(seen.filter((file) => canIndex(file) && (file.stat || !tracked.has(file.path))))
  if (batch.size <= MAX_UNINDEXED) return seen
  const startedAt = Date.now()
  try {
    await indexFiles(home, state, [...batch], user)
  } catch (error) {
    // Git gives up on the whole batch when one file vanishes or cannot be read.
    if (error instanceof ParallaxError) return seen
    throw error
  }
  // A file written while git read it stays under our own watch.
  const unsettled = await mapLimited(
    [...batch],
    async (file) => (!file.stat || stampOf(await statOf(join(home.root, file.path))) === file.stamp ? [] : [file.path]),
    STATS_AT_ONCE,
  )
  const files = new WorkingFiles(home.root, home.objects)
  const again = await mapLimited(unsettled.flat(), (path) => files.sight(path))
  const recent = new Map(state.recent.map((file) => [file.path, file]))
  for (const { path, stat, sightedAt } of batch) {
    if (stat && sightedAt - Number(stat.ctimeMs) < RECENT_MS) recent.set(path, { path, stamp: stampOf(stat) })
    else recent.delete(path)
  }
  state.recent = [...recent.values()]
  state.indexedAt = startedAt
  return [...seen.filter((file) => !batch.has(file)), ...again]
}

async function removeOtherIndexes(home: PrivateRepository, { index }: State) {
  const others = (await readdir(home.indexFile(""))).filter((name) => name !== index)
  await mapLimited(others, (name) => rm(home.indexFile(name), { force: true }).catch(() => {}))
}

function skippedIn(state: State, seen: Sighting[]): Skipped[] {
  const notStored = new Set(state.unindexed.filter(({ entry }) => entry?.mode === NOT_STORED).map(({ path }) => path))
  const files = seen.flatMap(({ path, stat }) => {
    if (!stat) return path.includes("\uFFFD") ? { path, reason: "its name is not valid UTF-8" } : []
    if (!notStored.has(path)) return []
    return { path, reason: stat.size > MAX_FILE_BYTES ? `larger than ${MAX_FILE_BYTES / 2 ** 20} MB` : "not readable" }
  })
  return [...state.dependencies.map((path) => ({ path, reason: "a dependency or cache folder" })), ...files]
}

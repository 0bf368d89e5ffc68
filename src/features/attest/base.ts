import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { shortId } from "../../base/words"
import { buildsOn, type Commit, listCommits, OFF_TRUNK, parentOf, requireCommit } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import type { SnapshotStore } from "../../core/snapshots/store"
import { contentOf } from "./content"
import { readNotes } from "./notes"

const MOST_COMMITS = 50

/** What it takes to compare commits with snapshots. */
export interface Comparing {
  store: SnapshotStore
  repository: Repository
  /** Files that checks wrote, which are no part of the content. */
  outputs: Set<string>
}

/** In how many files a snapshot differs from a base. */
export async function distance({ store, repository, outputs }: Comparing, base: Commit | null, tree: string) {
  const content = await contentOf(store, repository, base, tree, { isBase: true })
  return pathsOf(await store.diff(content, tree)).filter((path) => !outputs.has(path)).length
}

/**
 * The commit that the change began from: the nearest that best fits its baseline. A gate's range may begin at any
 * commit that is attested or on a remote's main branch, so the search goes past none of those.
 */
export async function findBase(comparing: Comparing, commit: Commit, baseline: string | null) {
  const { repository } = comparing
  let best = await parentOf(repository, commit)
  if (!best || !baseline) return best
  const flags = ["--first-parent", `--max-count=${MOST_COMMITS}`, ...OFF_TRUNK]
  const recent = await listCommits(repository, [best.id], flags)
  const notes = await readNotes(
    repository,
    recent.map(({ id }) => id),
  )
  let least = await distance(comparing, best, baseline)
  for (const passed of recent) {
    if (least === 0 || notes.has(passed.id) || passed.parents.length !== 1) break
    const earlier = await parentOf(repository, passed)
    const apart = await distance(comparing, earlier, baseline)
    if (apart > least) break
    if (apart < least) best = earlier
    least = apart
  }
  return best
}

export async function requireBase(repository: Repository, revision: string, tip: Commit) {
  const base = await requireCommit(repository, revision)
  if (base.id !== tip.id && (await buildsOn(repository, { base, tip }))) return base
  throw new ParallaxError(
    `${shortId(tip.id)} does not build on "${revision}". Name an earlier commit of its history, or rebase first.`,
    "INVALID_INPUT",
  )
}

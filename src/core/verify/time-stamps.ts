import { utimes } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { TOOLCHAINS } from "../../toolchains"
import { treeFiles } from "../checks/tree-files"
import type { Workspace } from "../journal/workspace"
import { mapLimited, statOf } from "../snapshots/disk"
import type { Job } from "./plan"

/** An ordinary write sets both of a file's times at once. */
const ORDINARY_GAP_MS = 20n

/** Every file that a tool may remember in another version, also one that is back as it began. */
async function possiblyRemembered({ journal, store }: Workspace, { seen, baselines }: Job) {
  const state = await journal.read()
  const lastChecked = state.changes.flatMap(({ receipts }) => receipts).at(-1)?.tree
  const trees = uniq([...baselines.map(({ tree }) => tree), state.changes.at(-1)?.start, lastChecked])
  const edits = await Promise.all(trees.map(async (tree) => (tree ? store.diff(tree, seen.tree) : [])))
  const tracked = [...state.baselines.flatMap(({ files }) => files), ...state.ignoredWrites]
  return uniq(pathsOf([...edits.flat(), ...tracked]))
}

/**
 * Build tools and linters skip a file that looks no newer than their last run, as one does after `mv`, `cp -p` or
 * `touch -r`. Such a file gets the present time, and tools forget what no time would make them redo.
 */
export async function distrustTimeStamps(workspace: Workspace, job: Job) {
  const { root, store } = workspace
  const changed = await possiblyRemembered(workspace, job)
  const files = await treeFiles(store, job.seen.tree)
  const now = new Date()
  await mapLimited(changed, async (path) => {
    const stat = await statOf(join(root, path))
    if (stat?.isFile() && stat.ctimeMs - stat.mtimeMs > ORDINARY_GAP_MS) await utimes(join(root, path), now, now)
  })
  for (const { run } of TOOLCHAINS) await run?.forget?.(root, changed, files)
}

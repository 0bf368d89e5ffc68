import { ParallaxError } from "../../base/errors"
import type { Workspace } from "../../core/journal/workspace"
import { forkPoint, requireCommit, requireFullHistory } from "../../core/snapshots/commits"
import { treeOfCommit } from "../../core/snapshots/history"
import { findRepository } from "../../core/snapshots/repository"

/** All that `tree` has changed since HEAD left `base`, committed or not. What `base` gained since is not the branch's. */
export async function branchEdits({ root, store }: Workspace, base: string, tree: string) {
  const repository = await findRepository(root)
  if (!repository) throw new ParallaxError("--base names a commit, and this folder is not in a git repository.")
  const [from, head] = [await requireCommit(repository, base), await requireCommit(repository, "HEAD")]
  const fork = await forkPoint(repository, from.id, head.id)
  if (fork) return store.diff(await treeOfCommit(store, root, fork, tree), tree)
  await requireFullHistory(repository, `the commit where HEAD left "${base}"`)
  throw new ParallaxError(`HEAD shares no history with "${base}". Name the branch that it forks from.`, "INVALID_INPUT")
}

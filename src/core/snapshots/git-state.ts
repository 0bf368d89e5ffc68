import { join } from "node:path"
import { splitNul } from "../../base/git"
import type { Merge } from "../../protocol/head"
import { textOf } from "./disk"
import { findRepository, type Repository } from "./repository"

/** The commits in the user's stash, oldest first, and the merge that git is in the middle of. */
export async function readGitState(root: string): Promise<{ stashes: string[]; merge?: Merge }> {
  const repository = await findRepository(root)
  if (!repository) return { stashes: [] }
  // Git keeps the stash as a reflog.
  const [log, merge] = await Promise.all([textOf(join(repository.commonDir, "logs/refs/stash")), mergeIn(repository)])
  return { stashes: [...log.matchAll(/^[0-9a-f]+ ([0-9a-f]+) /gm)].flatMap(([, commit]) => commit ?? []), merge }
}

const MARKS = [
  ["rebase", "rebase-merge/onto"],
  ["rebase", "rebase-apply/onto"],
  ["merge", "MERGE_HEAD"],
  ["pick", "CHERRY_PICK_HEAD"],
] as const

async function mergeIn({ gitDir }: Repository) {
  const merges = await Promise.all(
    MARKS.map(async ([kind, file]) => {
      const theirs = /^[0-9a-f]{40,64}/.exec(await textOf(join(gitDir, file)))?.[0]
      return theirs ? { kind, theirs } : undefined
    }),
  )
  return merges.find(Boolean)
}

/** A stash never changes, and every command's edits are compared with each one. */
const stashedPaths = new Map<string, Promise<Set<string>>>()

/** The files that a stash changes or adds, relative to the root. */
export function pathsInStash(root: string, commit: string) {
  async function list() {
    const git = (await findRepository(root))?.git
    const names = async (...args: string[]) => (git ? splitNul(await git(args).catch(() => Buffer.alloc(0))) : [])
    return new Set([
      ...(await names("diff-tree", "-r", "-z", "--name-only", "--relative", `${commit}^1`, commit)),
      ...(await names("ls-tree", "-r", "-z", "--name-only", `${commit}^3`)),
    ])
  }
  const key = `${commit} ${root}`
  const paths = stashedPaths.get(key) ?? list()
  stashedPaths.set(key, paths)
  return paths
}

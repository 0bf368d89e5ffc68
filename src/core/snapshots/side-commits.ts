// A command can make commits that HEAD's reflog never sees: in another worktree or clone, or with plumbing.
import { join } from "node:path"
import { joinLines, splitLines } from "../../base/git"
import { textOf } from "./disk"
import { findRepository, type Repository } from "./repository"

const NO_WORK = ["stash", "notes/*", "tags/*", "prefetch/*"].map((name) => `--exclude=refs/${name}`)

/** A broken ref must not stop a command. */
const revList = ({ git }: Repository, flags: string[], revisions: string[] = []) =>
  git(["rev-list", "--ignore-missing", ...flags, "--stdin"], { input: joinLines(revisions) }).then(splitLines, () => [])

const without = (commits: string[]) => commits.map((commit) => `^${commit}`)

/** The commits at which refs and worktrees stand. Null without a repository. */
export async function tipsOf(root: string) {
  const repository = await findRepository(root)
  return repository && revList(repository, ["--no-walk", "--all"])
}

/**
 * The commits that are new since `tips`, other than those `known` and those fetched. What came from an address and
 * not from a remote may be from the agent's own clone, so it counts as fetched only if it is older than `sinceMs`.
 */
export async function commitsMadeAside(root: string, tips: string[], known: string[], sinceMs: number) {
  const repository = await findRepository(root)
  if (!repository) return []
  const isKnown = new Set(known)
  const fresh = (await revList(repository, [...NO_WORK, "--all"], without(tips))).filter((id) => !isKnown.has(id))
  if (fresh.length === 0) return []

  const logged = (how: string) => revList(repository, ["--walk-reflogs", "-E", `--grep-reflog=^(${how})`, "--remotes"])
  const pushed = new Set(await logged("update by push"))
  const remote = (await revList(repository, ["--no-walk", "--remotes"])).filter((id) => !pushed.has(id))
  const byAddress = (await textOf(join(repository.gitDir, "FETCH_HEAD"))).match(/^[0-9a-f]+/gm) ?? []
  const fetched = new Set([
    ...(await revList(repository, [], [...remote, ...(await logged("fetch|pull")), ...without(tips)])),
    ...(await revList(repository, [`--min-age=${Math.floor(sinceMs / 1000)}`], [...byAddress, ...without(tips)])),
  ])
  return fresh.filter((id) => !fetched.has(id)).reverse()
}

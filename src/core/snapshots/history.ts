import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { joinLines, splitLines } from "../../base/git"
import type { Entry, FileEdit } from "../../protocol/content"
import type { Head } from "../../protocol/head"
import { filesOfCommit, filesOfIndex, type GitFiles, heldVersions, importTree } from "./git-content"
import { isDetached } from "./head"
import { hasCommit, movesBetween } from "./reflog"
import { findRepository, type Repository } from "./repository"
import type { SnapshotStore } from "./store"

export { readHead } from "./head"

/** Reflog messages of commands that make a commit, as opposed to moving HEAD to one. */
const PLAIN_COMMIT = /^(commit( \((initial|amend|cherry-pick)\))?|revert|am|cherry-pick): /
const MAKES_COMMIT = [
  PLAIN_COMMIT,
  /^commit \(merge\): /,
  /^(rebase|pull)\b.* \((pick|reword|edit|squash|fixup|continue|merge)\): /,
  /^(merge|pull)\b.*: Merge made by /,
]
const FAST_FORWARD = /^(?!commit)[^:]*: fast-forward$/i

/** The commits created in this clone between two readings, as opposed to those checked out, pulled or reset to. */
export async function commitsMadeSince(root: string, from: Head | null, to: Head, sinceMs: number): Promise<string[]> {
  const repository = await findRepository(root)
  if (!repository) return []
  const second = Math.floor(sinceMs / 1000)
  const logged = (await movesBetween(repository, from, to, second)).filter(
    ({ message }) => MAKES_COMMIT.some((pattern) => pattern.test(message)) && !FAST_FORWARD.test(message),
  )
  // The reflog misses commits made with plumbing or in another worktree, and it can be turned off.
  const newer = await repository.git(["rev-list", "--ignore-missing", `--max-age=${second + 1}`, "--stdin"], {
    input: joinLines(from ? [to.commit, `^${from.commit}`] : [to.commit]),
  })
  return uniq([...logged.map(({ commit }) => commit), ...splitLines(newer).reverse()])
}

/** Whether HEAD went back in its own history, by a reset or by checking out a bare commit. A change of branch is none. */
export async function isRewind(root: string, from: Head | null, to: Head): Promise<boolean> {
  const repository = from && from.commit !== to.commit && (await findRepository(root))
  if (!repository) return false
  const wasReset = (await movesBetween(repository, from, to)).some(({ message }) => message.startsWith("reset: "))
  if (!(wasReset || (await isDetached(repository))) || !(await hasCommit(repository, from.commit))) return false
  return (await forkPoint(repository, from.commit, to.commit)) === to.commit
}

/** Whether the repository at `root` has this commit's files. */
export async function isKnownCommit(root: string, commit: string): Promise<boolean> {
  const repository = await findRepository(root)
  return repository !== null && hasCommit(repository, commit)
}

/** Which edits merely bring in content from commits that are not the agent's. */
export async function incomingPaths(
  store: SnapshotStore,
  root: string,
  { from: last, to, agentCommits }: { from: Head | null; to: Head; agentCommits: string[] },
  edits: FileEdit[],
): Promise<Set<string>> {
  const incoming = new Set<string>()
  const repository = edits.length > 0 && last?.commit !== to.commit && (await findRepository(root))
  if (!repository) return incoming
  const own = new Set(agentCommits)
  // An amend changes what HEAD builds on, yet checks nothing out.
  const moves = await movesBetween(repository, last, to)
  if (moves.length > 0 && moves.every(({ commit, message }) => own.has(commit) && PLAIN_COMMIT.test(message))) {
    return incoming
  }
  const from = last && (await hasCommit(repository, last.commit)) ? last : null
  const starts = from ? await nearestOthers(repository, from.commit, own) : []
  const sources = (await nearestOthers(repository, to.commit, own)).filter((commit) => !starts.includes(commit))
  if (sources.length === 0) return incoming

  const old: GitFiles = from ? await filesOfCommit(repository, from.commit) : new Map<string, never>()
  const mergedInto = from && own.has(to.commit) && (await buildsOn(repository, to, from)) ? from.commit : null
  for (const source of sources) {
    const files = await filesOfCommit(repository, source)
    // A merge brings in what the other side changed. Going back to its older version of a file is the agent's choice.
    const fork = mergedInto && (await forkPoint(repository, mergedInto, source))
    const bases = fork ? [old, await filesOfCommit(repository, fork)] : [old]
    const moved = edits.filter(({ path }) => bases.every((base) => differ(base, files, path)))
    const versions = new Map(moved.map(({ path, after }) => [path, after]))
    for (const path of await heldVersions(store, repository, files, versions)) incoming.add(path)
  }
  return incoming
}

/** `commit` itself, or else its nearest ancestors that are not in `own`. */
export async function nearestOthers({ git }: Repository, commit: string, own: Set<string>) {
  if (!own.has(commit)) return [commit]
  const args = ["rev-list", "--no-walk", "--parents", "--ignore-missing", "--stdin"]
  const rows = splitLines(await git(args, { input: joinLines([...own]) })).map((row) => row.split(" "))
  const parents = new Map(rows.map(([id, ...rest]) => [id, rest]))
  const reached = new Set([commit])
  for (const id of reached) parents.get(id)?.forEach((parent) => reached.add(parent))
  return [...reached].filter((id) => !own.has(id))
}

export async function forkPoint({ git }: Repository, a: string, b: string) {
  return splitLines(await git(["merge-base", "--end-of-options", a, b], { okCodes: [0, 1] }))[0]
}

async function buildsOn({ git }: Repository, to: Head, from: Head) {
  const input = joinLines([from.commit, `^${to.commit}`])
  return (await git(["rev-list", "--max-count=1", "--stdin"], { input })).length === 0
}

export const differ = (a: GitFiles, b: GitFiles, path: string) =>
  a.get(path)?.id !== b.get(path)?.id || a.get(path)?.mode !== b.get(path)?.mode

/** Which of these versions are what the commit holds. */
export async function committedPaths(
  store: SnapshotStore,
  root: string,
  commit: string,
  files: Map<string, Entry | null>,
): Promise<Set<string>> {
  const repository = files.size > 0 && (await findRepository(root))
  return repository ? heldVersions(store, repository, await filesOfCommit(repository, commit), files) : new Set()
}

/** The commit's content as a tree of the store, comparable with the snapshot `present`. */
export async function treeOfCommit(
  store: SnapshotStore,
  root: string,
  commit: string,
  present: string,
): Promise<string> {
  const repository = await requireRepository(root)
  return importTree(store, repository, await filesOfCommit(repository, commit), present)
}

/** The same for the staged content. In a commit hook, GIT_INDEX_FILE in `env` names the index being committed. */
export async function treeOfIndex(
  store: SnapshotStore,
  root: string,
  present: string,
  env: Record<string, string | undefined>,
): Promise<string> {
  const repository = await requireRepository(root)
  return importTree(store, repository, await filesOfIndex(repository, env.GIT_INDEX_FILE), present)
}

export async function requireRepository(root: string) {
  const repository = await findRepository(root)
  if (!repository) throw new ParallaxError(`${root} is not in a git repository, so it has no commits or staged files.`)
  return repository
}

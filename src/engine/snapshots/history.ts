import { createReadStream } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import type { Entry, FileEdit } from "../../protocol/content"
import { Head } from "../../protocol/head"
import { ParallaxError } from "../errors"
import { orMissing, statOf, textOf } from "./disk"
import { joinLines, splitLines } from "./git"
import { filesOfCommit, filesOfIndex, type GitFiles, heldVersions, importTree } from "./git-content"
import { findRepository, type Repository } from "./repository"
import type { SnapshotStore } from "./store"

/** Reflog messages of commands that make a commit, as opposed to moving HEAD to one. */
const PLAIN_COMMIT = /^(commit( \((initial|amend|cherry-pick)\))?|revert|am|cherry-pick): /
const MAKES_COMMIT = [
  PLAIN_COMMIT,
  /^commit \(merge\): /,
  /^(rebase|pull)\b.* \((pick|reword|edit|squash|fixup|continue|merge)\): /,
  /^(merge|pull)\b.*: Merge made by /,
]
const FAST_FORWARD = /^(?!commit)[^:]*: fast-forward$/i

const isCommitId = (value: string) => Head.shape.commit.safeParse(value).success
const reflogOf = ({ gitDir }: Repository) => join(gitDir, "logs", "HEAD")

/** Null without git or before the first commit. */
export async function readHead(root: string): Promise<Head | null> {
  const repository = await findRepository(root)
  const commit = repository && (await resolveHead(repository))
  return commit ? { commit, reflogSize: Number((await statOf(reflogOf(repository)))?.size ?? 0) } : null
}

async function resolveHead({ gitDir, commonDir, git }: Repository) {
  const head = (await textOf(join(gitDir, "HEAD"))).trim()
  if (isCommitId(head)) return head
  // A repository that keeps its refs in a reftable names the branch `.invalid` here.
  const branch = /^ref: (refs\/heads\/[^.].*)$/.exec(head)?.[1]
  if (branch) {
    const loose = (await textOf(join(commonDir, branch))).trim()
    if (isCommitId(loose)) return loose
    if (!loose) {
      const packed = await textOf(join(commonDir, "packed-refs"))
      const end = packed.indexOf(` ${branch}\n`)
      return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end)
    }
  }
  return splitLines(await git(["rev-parse", "--quiet", "--verify", "HEAD"], { okCodes: [0, 1] }))[0]
}

/** The commits created in this clone between two readings, as opposed to those checked out, pulled or reset to. */
export async function commitsMadeSince(root: string, from: Head | null, to: Head, sinceMs: number): Promise<string[]> {
  const repository = await findRepository(root)
  if (!repository) return []
  const second = Math.floor(sinceMs / 1000)
  const entries = await reflogBetween(repository, from, to)
  // Dates can be set at will, so they count only where no offset marks the new entries.
  const firstNew = from ? (wasExpired(from, to) ? Infinity : 0) : entries.findLastIndex(({ wasUnborn }) => wasUnborn)
  const logged = entries
    .filter(({ time }, index) => (firstNew >= 0 && index >= firstNew) || time >= second)
    .filter(({ message }) => MAKES_COMMIT.some((pattern) => pattern.test(message)) && !FAST_FORWARD.test(message))
  // The reflog misses commits made with plumbing or in another worktree, and it can be turned off.
  const newer = await repository.git(["rev-list", "--ignore-missing", `--max-age=${second + 1}`, "--stdin"], {
    input: joinLines(from ? [to.commit, `^${from.commit}`] : [to.commit]),
  })
  return [...new Set([...logged.map(({ commit }) => commit), ...splitLines(newer).reverse()])]
}

/** Whether HEAD went back in its own history, by a reset or by checking out a bare commit. A change of branch is none. */
export async function isRewind(root: string, from: Head | null, to: Head): Promise<boolean> {
  const repository = from && from.commit !== to.commit && (await findRepository(root))
  if (!repository) return false
  const isDetached = isCommitId((await textOf(join(repository.gitDir, "HEAD"))).trim())
  const wasReset = (await reflogBetween(repository, from, to)).some(({ message }) => message.startsWith("reset: "))
  return (isDetached || wasReset) && (await forkPoint(repository, from.commit, to.commit)) === to.commit
}

const wasExpired = (from: Head, to: Head) => to.reflogSize < from.reflogSize

async function reflogBetween(repository: Repository, from: Head | null, to: Head) {
  const start = from && !wasExpired(from, to) ? from.reflogSize : 0
  if (start === to.reflogSize) return []
  const log = await orMissing(text(createReadStream(reflogOf(repository), { start, end: to.reflogSize - 1 })))
  return [...(log ?? "").matchAll(/^([0-9a-f]+) ([0-9a-f]+) [^\t\n]* (\d+) [+-]\d+\t?(.*)$/gm)].map(
    ([, old = "", commit = "", time, message = ""]) => ({
      wasUnborn: /^0+$/.test(old),
      commit,
      time: Number(time),
      message,
    }),
  )
}

/** Which edits merely bring in content from commits that are not the agent's. */
export async function incomingPaths(
  store: SnapshotStore,
  root: string,
  { from, to, agentCommits }: { from: Head | null; to: Head; agentCommits: string[] },
  edits: FileEdit[],
): Promise<Set<string>> {
  const incoming = new Set<string>()
  const repository = edits.length > 0 && from?.commit !== to.commit && (await findRepository(root))
  if (!repository) return incoming
  const own = new Set(agentCommits)
  // An amend changes what HEAD builds on, yet checks nothing out.
  const moves = await reflogBetween(repository, from, to)
  if (moves.length > 0 && moves.every(({ commit, message }) => own.has(commit) && PLAIN_COMMIT.test(message))) {
    return incoming
  }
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
async function nearestOthers({ git }: Repository, commit: string, own: Set<string>) {
  if (!own.has(commit)) return [commit]
  const args = ["rev-list", "--no-walk", "--parents", "--ignore-missing", "--stdin"]
  const rows = splitLines(await git(args, { input: joinLines([...own]) })).map((row) => row.split(" "))
  const parents = new Map(rows.map(([id, ...rest]) => [id, rest]))
  const reached = new Set([commit])
  for (const id of reached) parents.get(id)?.forEach((parent) => reached.add(parent))
  return [...reached].filter((id) => !own.has(id))
}

async function forkPoint({ git }: Repository, a: string, b: string) {
  return splitLines(await git(["merge-base", "--end-of-options", a, b], { okCodes: [0, 1] }))[0]
}

async function buildsOn({ git }: Repository, to: Head, from: Head) {
  const input = joinLines([from.commit, `^${to.commit}`])
  return (await git(["rev-list", "--max-count=1", "--stdin"], { input })).length === 0
}

const differ = (a: GitFiles, b: GitFiles, path: string) =>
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

async function requireRepository(root: string) {
  const repository = await findRepository(root)
  if (!repository) throw new ParallaxError(`${root} is not in a git repository, so it has no commits or staged files.`)
  return repository
}

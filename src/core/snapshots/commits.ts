import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { joinLines, splitLines } from "../../base/git"
import { shortId } from "../../base/words"
import { textOf } from "./disk"
import { findRepository, type Repository } from "./repository"

export interface Commit {
  id: string
  tree: string
  parents: string[]
  title: string
}

/** `base` is null for a range that begins with the first commit. */
export interface Range {
  base: Commit | null
  tip: Commit
}

const DEEPEN = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."

export async function repositoryOf(root: string) {
  const repository = await findRepository(root)
  if (repository) return repository
  throw new ParallaxError(`${root} is not in a git repository, and an attestation is about a commit.`)
}

/** The project's folder in its repository. */
export const folderOf = ({ descent }: Repository) => descent.join("/") || "."

/** The commits whose parents a shallow clone hides. */
const cutOff = async ({ commonDir }: Repository) =>
  new Set((await textOf(join(commonDir, "shallow"))).split("\n").filter(Boolean))

/** Call it before saying that history lacks something. */
export async function requireFullHistory(repository: Repository, what: string) {
  if ((await cutOff(repository)).size === 0) return
  throw new ParallaxError(`This clone is shallow, and lacks ${what}. ${DEEPEN}`, "UNAVAILABLE")
}

export async function requireParents(repository: Repository, commits: Commit[]) {
  const cut = await cutOff(repository)
  const first = commits.find(({ id }) => cut.has(id))
  if (first) await requireFullHistory(repository, `the history before ${shortId(first.id)}`)
}

/** `revisions` are full ids, with `^` before those to leave out. */
export async function listCommits({ git }: Repository, revisions: string[], flags: string[] = []): Promise<Commit[]> {
  const args = ["rev-list", "--format=%x00%H %T %P%x00%s", "--encoding=UTF-8", ...flags, "--stdin"]
  const rows = splitLines(await git(args, { input: joinLines(revisions) })).filter((row) => row.startsWith("\0"))
  return rows.map((row) => {
    const [, ids = "", title = ""] = row.split("\0")
    const [id = "", tree = "", ...parents] = ids.trim().split(" ")
    return { id, tree, parents, title }
  })
}

/** Leaves out what the remotes' main branches hold. */
export const OFF_TRUNK = ["--not", ...["HEAD", "main", "master"].map((name) => `--remotes=*/${name}`), "--not"]

export async function findCommit(repository: Repository, revision: string) {
  const idOf = async (name: string) => {
    const args = ["rev-parse", "--quiet", "--verify", "--end-of-options", name]
    return /^([0-9a-f]+)\n$/.exec((await repository.git(args, { okCodes: [0, 1, 128] })).toString())?.[1]
  }
  // In `:/text`, a suffix would be read as more text.
  const object = await idOf(revision)
  const id = object && (await idOf(`${object}^{commit}`))
  return id ? (await listCommits(repository, [id], ["--no-walk"]))[0] : undefined
}

export async function requireCommit(repository: Repository, revision: string) {
  const commit = await findCommit(repository, revision)
  if (commit) return commit
  await requireFullHistory(repository, `the commit "${revision}"`)
  throw new ParallaxError(`"${revision}" names no commit in this clone. Check the name, or fetch it.`, "INVALID_INPUT")
}

export async function parentOf(repository: Repository, commit: Commit) {
  await requireParents(repository, [commit])
  return commit.parents[0] ? requireCommit(repository, commit.parents[0]) : null
}

export async function forkPoint({ git }: Repository, a: string, b: string) {
  return splitLines(await git(["merge-base", a, b], { okCodes: [0, 1] }))[0]
}

export async function buildsOn(repository: Repository, { base, tip }: Range) {
  if (!base || (await forkPoint(repository, base.id, tip.id)) === base.id) return true
  await requireParents(repository, await listCommits(repository, [tip.id, `^${base.id}`]))
  return false
}

/** `A..B`, or `A...B` to begin where B left A. A side that is left out is HEAD, as in git. */
export async function parseRange(repository: Repository, text: string): Promise<Range> {
  const [from, dots, to, ...more] = text.split(/(\.{2,3})/)
  if (!dots || more.length > 0)
    throw new ParallaxError(`"${text}" is no range. Give two commits, such as origin/main..HEAD.`, "INVALID_INPUT")
  const [start, tip] = await Promise.all([
    requireCommit(repository, from || "HEAD"),
    requireCommit(repository, to || "HEAD"),
  ])
  const fork = await forkPoint(repository, start.id, tip.id)
  if (fork === tip.id) throw new ParallaxError(`Nothing to judge: ${text} holds no commit.`, "INVALID_INPUT")
  if (dots === "..") return { base: start, tip }
  if (fork) return { base: await requireCommit(repository, fork), tip }
  await requireFullHistory(repository, `the commit where ${text} forks`)
  throw new ParallaxError(
    `The two sides of ${text} share no history. Name the branch that it forks from.`,
    "INVALID_INPUT",
  )
}

export const baseMoved = ({ base, tip }: Range) =>
  `The base has moved: ${shortId(tip.id)} does not build on ${shortId(base?.id ?? "")}, so nothing has checked the two together. Rebase or merge, then verify and attest again.`

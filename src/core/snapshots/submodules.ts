// What git brought into submodules or took out of them, as opposed to what somebody wrote there.
import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import { gitIn } from "../../base/git"
import type { FileEdit } from "../../protocol/content"
import type { Head, Submodule } from "../../protocol/head"
import { orMissing } from "./disk"
import { filesOfCommit, type GitFiles, heldVersions, SUBMODULE } from "./git-content"
import { commitsMadeSince, differ, forkPoint, nearestOthers } from "./history"
import { hasCommit } from "./reflog"
import { findRepository, type Repository, repositoryAt } from "./repository"
import type { SnapshotStore } from "./store"

const byPath = (head: Head | null) => new Map(head?.submodules?.map((one) => [one.path, one]))

export async function commitsMadeInSubmodules(root: string, from: Head | null, to: Head, sinceMs: number) {
  const earlier = byPath(from)
  const made: string[] = []
  for (const now of to.submodules ?? []) {
    const was = earlier.get(now.path) ?? null
    if (was?.commit === now.commit && was.reflogSize === now.reflogSize) continue
    const repository = await repositoryAt(join(root, now.path))
    if (!repository || !(await hasCommit(repository, now.commit))) continue
    made.push(...(await commitsMadeSince(repository.top, was, now, sinceMs)))
  }
  return made
}

/** A repository that holds submodules. */
interface Parent {
  /** Relative to the root, with a closing slash unless it is the root. */
  prefix: string
  repository: Repository
  /** The commits that it stands on and that are not the agent's. They say where its submodules belong. */
  commits: string[]
  /** Whether it has itself moved or gone, which can take a submodule away. */
  mayDrop: boolean
}

/** Which edits merely take a file from one commit of a submodule to another that the agent did not make or choose. */
export async function incomingFromSubmodules(
  store: SnapshotStore,
  root: string,
  { from, to, agentCommits }: { from: Head | null; to: Head; agentCommits: string[] },
  edits: FileEdit[],
): Promise<string[]> {
  const [earlier, present] = [byPath(from), byPath(to)]
  const paths = uniq([...earlier.keys(), ...present.keys()]).sort()
  const hasMoved = (path: string) => earlier.get(path)?.commit !== present.get(path)?.commit
  const top = edits.length > 0 && paths.some(hasMoved) && (await findRepository(root))
  if (!top) return []

  const own = new Set(agentCommits)
  const commits = await nearestOthers(top, to.commit, own)
  const mayDrop = from?.commit !== to.commit && !own.has(to.commit)
  const parents: Parent[] = [{ prefix: "", repository: top, commits, mayDrop }]
  const incoming: string[] = []
  for (const path of paths) {
    const [was, now] = [earlier.get(path), present.get(path)]
    const holder = paths.findLast((other) => path.startsWith(`${other}/`))
    const parent = parents.find(({ prefix }) => prefix === (holder ? `${holder}/` : ""))
    const repository = parent && (await objectsOf(root, parent, now ?? was))
    if (!parent || !repository) continue
    const known = await Promise.all([was, now].map(async (one) => !one || hasCommit(repository, one.commit)))
    if (known.includes(false)) continue

    if (hasMoved(path)) {
      const pins = await pinsOf(parent, path)
      const isGitsDoing = now
        ? pins.includes(now.commit) || (await wasPulled(repository, was, now, own))
        : (pins.length === 0 && parent.mayDrop) || (await wasDeinitialised(root, parent, was))
      if (!isGitsDoing) continue
      const [older, newer] = await Promise.all([filesOf(repository, was), filesOf(repository, now)])
      incoming.push(...(await cleanSteps(store, repository, older, newer, edits)))
    }
    const commits = now ? await nearestOthers(repository, now.commit, own) : []
    parents.push({ prefix: `${path}/`, repository, commits, mayDrop: hasMoved(path) })
  }
  return incoming
}

/** Reads a submodule's objects from the root, since its folder may be gone. Git keeps them in the parent's `modules/`. */
async function objectsOf(root: string, parent: Parent, submodule?: Submodule): Promise<Repository | null> {
  if (!submodule) return null
  const checkedOut = await repositoryAt(join(root, submodule.path))
  const gitDir = checkedOut?.gitDir ?? join(parent.repository.gitDir, "modules", submodule.name)
  if (!(await orMissing(readdir(gitDir)))?.includes("HEAD")) return null
  const git = gitIn(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root })
  return { top: root, descent: [], gitDir, commonDir: checkedOut?.commonDir ?? gitDir, git }
}

/** The commits that the parent records for a submodule. */
async function pinsOf({ prefix, repository, commits }: Parent, path: string) {
  const trees = await Promise.all(commits.map((commit) => filesOfCommit(repository, commit)))
  return trees.flatMap((files) => {
    const file = files.get(path.slice(prefix.length))
    return file?.mode === SUBMODULE ? file.id : []
  })
}

/** As `update --remote` does. Adding a submodule, committing in it or going back in its history is a choice. */
async function wasPulled(repository: Repository, was: Submodule | undefined, now: Submodule, own: Set<string>) {
  return !!was && !own.has(now.commit) && (await forkPoint(repository, was.commit, now.commit)) !== now.commit
}

/** Unlike `rm` and `git rm`, `deinit` leaves an empty folder and takes the submodule out of the config. */
async function wasDeinitialised(root: string, parent: Parent, was?: Submodule) {
  if (!was || (await orMissing(readdir(join(root, was.path))))?.length !== 0) return false
  const url = await parent.repository.git(["config", "--local", `submodule.${was.name}.url`], { okCodes: [0, 1] })
  return url.length === 0
}

async function filesOf(repository: Repository, submodule?: Submodule): Promise<GitFiles> {
  if (!submodule) return new Map()
  const files = await filesOfCommit(repository, submodule.commit)
  return new Map([...files].map(([path, file]) => [`${submodule.path}/${path}`, file]))
}

/** Where the file was not the older commit's, somebody's uncommitted work was thrown away. */
async function cleanSteps(
  store: SnapshotStore,
  repository: Repository,
  older: GitFiles,
  newer: GitFiles,
  edits: FileEdit[],
) {
  const moved = edits.filter(({ path }) => differ(older, newer, path))
  const [wasClean, isClean] = await Promise.all([
    heldVersions(store, repository, older, new Map(moved.map(({ path, before }) => [path, before]))),
    heldVersions(store, repository, newer, new Map(moved.map(({ path, after }) => [path, after]))),
  ])
  return [...wasClean].filter((path) => isClean.has(path))
}

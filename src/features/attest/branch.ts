import { ParallaxError } from "../../base/errors"
import { readText } from "../../base/files/files"
import { lapsedAnswers } from "../../core/change/answers"
import type { Workspace } from "../../core/journal/workspace"
import { forkPoint, repositoryOf, requireCommit, requireFullHistory } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { observe } from "../../core/tracking/observe"
import type { Environment } from "../../protocol/checks"
import { contentOf } from "./content"
import { rerunOn } from "./rerun"

export interface BranchRequest {
  base: string
  env: Environment
  signal?: AbortSignal
}

/** Where `tip` left `base`. What the base has gained since is no work of the branch. */
export async function requireFork(repository: Repository, base: string, tip: string) {
  const [from, to] = [await requireCommit(repository, base), await requireCommit(repository, tip)]
  const fork = await forkPoint(repository, from.id, to.id)
  if (fork) return requireCommit(repository, fork)
  await requireFullHistory(repository, `the commit where the branch left "${base}"`)
  throw new ParallaxError(
    `The branch shares no history with "${base}". Name the one that it forks from.`,
    "INVALID_INPUT",
  )
}

/** Judges the files on disk as CI would judge them in a pull request. Null when none differs from the base. */
export async function judgeBranch(workspace: Workspace, { base, env, signal }: BranchRequest) {
  const { root, store, journal, paths } = workspace
  const repository = await repositoryOf(root)
  const fork = await requireFork(repository, base, "HEAD")
  const draft = await journal.preview()
  const { seen } = await observe(workspace, draft)
  const { state } = draft
  const atFork = await contentOf(store, repository, fork, seen.tree, { isBase: true })
  const outputs = await store.entries(atFork, state.outputs)
  const tree = await store.overlay(seen.tree, new Map(state.outputs.map((path) => [path, outputs.get(path) ?? null])))
  if (tree === atFork) return null

  async function approvalsFor(ids: string[]) {
    const lapsed = await lapsedAnswers(
      workspace,
      state,
      state.rulings.flatMap(({ asked }) => asked?.file ?? []),
    )
    const answers = state.rulings.filter(({ finding, accepted }) => accepted && ids.includes(finding))
    return new Map(answers.flatMap(({ finding }) => (lapsed.includes(finding) ? [] : [[finding, "the author"]])))
  }
  const tip = { name: "these files", tree, config: await readText(paths.config), isOnDisk: true }
  return rerunOn(workspace, repository, tip, fork, { env, signal, withGrades: true, approvalsFor })
}

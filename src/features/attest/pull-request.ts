/** Turns a pull request on GitHub into a range, and its approvals into answers. */
import { omitBy } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import { sureQuestionIds } from "../../core/evidence/questions"
import type { Workspace } from "../../core/journal/workspace"
import { findCommit, type Range, requireCommit } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { requireFork } from "./branch"
import { contentOf } from "./content"
import { readApprovals, readPullRequest } from "./github"
import { fetchCommit } from "./notes"
import { rerun, type RerunRequest } from "./rerun"

/** With these, the branch's tests could use the token, or write to later steps and to the summary. */
const OF_THE_JOB = /^(GITHUB_(TOKEN|ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|GH_TOKEN|ACTIONS_\w+|INPUT_\w+)$/

async function questionsBySyntax({ store }: Workspace, repository: Repository, { base, tip }: Range) {
  const tree = await contentOf(store, repository, tip, (await store.snapshot()).tree, { isBase: false })
  return sureQuestionIds(store, await contentOf(store, repository, base, tree, { isBase: true }), tree)
}

export async function openPullRequest(workspace: Workspace, repository: Repository, given: RerunRequest) {
  const pull = await readPullRequest(given.env)
  // The event's commit may be older than the one that the branch has since been rebased on.
  const base = (await findCommit(repository, `refs/remotes/origin/${pull.base.ref}`))?.id ?? pull.base.sha
  const rangeTo = async (tip: string) => ({
    base: await requireFork(repository, base, tip),
    tip: await requireCommit(repository, tip),
  })
  const env = omitBy(given.env, (_, name) => OF_THE_JOB.test(String(name)))

  /** The questions of a commit that was approved. Only a run shows some, and it is made only for one still wanted. */
  async function questionsAt(commit: string, wanted: string[]) {
    if (commit === pull.head.sha) return wanted
    // After a forced push, only the server has it.
    if (!(await findCommit(repository, commit)) && !(await fetchCommit(repository, "origin", commit))) return []
    const range = await rangeTo(commit)
    const sure = await questionsBySyntax(workspace, repository, range)
    if (wanted.every((id) => sure.includes(id))) return sure
    const { findings } = await rerun(workspace, repository, range, { env, signal: given.signal })
    return [...sure, ...findings.flatMap(({ question }) => question?.id ?? [])]
  }

  async function approvalsFor(ids: string[]) {
    const approved = new Map<string, string>()
    const approvals = lastPerKey(await readApprovals(given.env, pull), ({ commit }) => commit)
    for (const { login, commit } of approvals.reverse()) {
      const wanted = ids.filter((id) => !approved.has(id))
      const asked = wanted.length > 0 ? await questionsAt(commit, wanted) : []
      for (const id of wanted) if (asked.includes(id)) approved.set(id, login)
    }
    return approved
  }
  return { range: await rangeTo(pull.head.sha), asked: { ...given, env, approvalsFor } }
}

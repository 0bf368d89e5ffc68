import { PERSON } from "../../../protocol/change"
import type { Environment } from "../../../protocol/checks"
import type { GradedLines } from "../../../protocol/grades"
import { Config } from "../../../protocol/config"
import type { Workspace } from "../../journal/workspace"
import { requireCommit } from "../../snapshots/commits"
import { requireRepository, treeOfCommit } from "../../snapshots/history"
import { enterChangeToCheck } from "../begin"
import { evidenceContext } from "../context"
import { planJob } from "../plan"
import { stopGrading } from "./background"
import { gradeJob, newGrading } from "./record"
import { whileUnchanged } from "./watch"

export interface ProveRequest {
  env: Environment
  /** The revision from which the lines differ. By default, what a check would be judged against. */
  base?: string
  signal?: AbortSignal
}

async function treeAt({ root, store }: Workspace, revision: string) {
  const commit = await requireCommit(await requireRepository(root), revision)
  return treeOfCommit(store, root, commit.id, (await store.snapshot()).tree)
}

/** Grades the lines that a check would judge now, to the end. It opens no change and records no receipt. */
export async function prove(workspace: Workspace, { env, base, signal }: ProveRequest): Promise<GradedLines> {
  await stopGrading(workspace)
  await workspace.ensureStateFolder()
  const against = base === undefined ? undefined : await treeAt(workspace, base)
  const draft = await workspace.journal.preview()
  const known = new Set(draft.state.changes.map(({ id }) => id))
  const change = await enterChangeToCheck(workspace, draft, { session: PERSON, source: "person", against })
  const { state } = draft
  if (!state.seen) throw new Error("A change was entered with no snapshot")
  const { tree } = state.seen
  const judged = await planJob(workspace, state, change, state.seen, env)
  // A baseline leaves out what the person has edited since, and they ask about that too.
  const job = { ...judged, baselines: [{ tree: change.start, plan: judged.plan }, ...judged.baselines] }
  const started = newGrading(known.has(change.id) ? change.id : null, { tree, basis: job.basis })
  // 0 turns off only what nobody asked for.
  const budgetMs = job.config.gradeBudgetMs || Config.parse({}).gradeBudgetMs
  return whileUnchanged(workspace, { tree, signal }, (either) => {
    const context = evidenceContext(workspace, { config: job.config, env, signal: either })
    return gradeJob(workspace, started, { context, planned: () => Promise.resolve(job), budgetMs })
  })
}

/** Grades the lines of a job, and keeps the journal up with what is known. */
import { randomUUID } from "node:crypto"
import { once } from "es-toolkit"
import { digest } from "../../../base/hash"
import { thisProcess } from "../../../base/process/owner"
import type { GradedLines, GradingRecord } from "../../../protocol/grades"
import type { WorkspaceState } from "../../../protocol/workspace"
import { surroundingsOf } from "../../change/alerts"
import { readGrades, scopeOf } from "../../change/grades"
import { treeFiles } from "../../checks/tree-files"
import type { EvidenceContext } from "../../evidence"
import { signatureOf } from "../../evidence/run-cache"
import { ScratchRuns } from "../../evidence/scratch-runs"
import { gradeLines } from "../../grades"
import { changedSources } from "../../grades/changed-lines"
import { stillHolding } from "../../grades/reuse"
import { Sheet } from "../../grades/sheet"
import type { GradingTask } from "../../grades/task"
import type { Workspace } from "../../journal/workspace"
import type { Job } from "../plan"

export const newGrading = (
  change: string | null,
  { tree, basis }: { tree: string; basis: string[] },
): GradingRecord => ({
  id: randomUUID(),
  change,
  tree,
  scope: scopeOf(basis),
  owner: thisProcess(),
})

const withoutUnreviewed = ({ store }: Workspace, { review }: WorkspaceState, tree: string) =>
  store.overlay(tree, new Map(review.pending.map(({ path, all }) => [path, all.base])))

async function settingOf({ context, tree, bases, checks }: GradingTask, state: WorkspaceState) {
  const { fingerprint } = await new ScratchRuns(context, [...bases, tree]).installed()
  return digest([fingerprint, surroundingsOf(state), checks.map(signatureOf)])
}

async function reusable(
  { store }: Workspace,
  state: WorkspaceState,
  own: GradingRecord,
  { context, checks }: GradingTask,
) {
  const earlier = state.gradings.filter(({ setting, lines }) => lines && setting === own.setting)
  const record = earlier.findLast(({ tree }) => tree === own.tree) ?? earlier.at(-1)
  if (!record) return []
  const grades = await readGrades(store, record)
  return stillHolding(context, { tree: record.tree, lines: [...grades.lines, ...grades.earlier] }, own.tree, checks)
}

/** `started` is ended in the journal whatever happens. Throws when `context.signal` aborts. */
export async function gradeJob(
  workspace: Workspace,
  started: GradingRecord,
  {
    context,
    planned,
    ...how
  }: Pick<GradingTask, "budgetMs" | "isInBackground"> & { context: EvidenceContext; planned: () => Promise<Job> },
): Promise<GradedLines> {
  const { store, journal } = workspace
  let record = started
  const save = (update: Partial<GradingRecord>) =>
    journal.transact((draft) => draft.append({ type: "graded", grading: (record = { ...record, ...update }) }))
  const end = once((update: Partial<GradingRecord> = {}) => save({ ...update, owner: null }))
  try {
    const [{ subject: tree, baselines, plan }, state] = [await planned(), await journal.read()]
    const bases = baselines.map((baseline) => baseline.tree)
    const files = await treeFiles(store, tree)
    const sources = await changedSources(store, tree, bases, await withoutUnreviewed(workspace, state, tree))
    const sheet = await Sheet.of(sources, files)
    const stored = (complete: boolean) => store.writeRecord({ ...sheet.lines(), complete })
    const onProgress = async () => save({ lines: await stored(false) })
    const checks = plan.checks.filter(({ runsTests }) => runsTests)
    const task = { context, tree, files, bases, checks, onProgress, ...how }
    if (sources.length > 0) {
      record = { ...record, setting: await settingOf(task, state) }
      sheet.reuse(await reusable(workspace, state, record, task))
      await onProgress()
    }
    const complete = await gradeLines(task, sheet)
    await end({ lines: await stored(complete) })
    return { ...sheet.lines(), complete }
  } finally {
    await end()
  }
}

import { uniq } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import { shortId, some } from "../../base/words"
import type { CheckRun, Verdict } from "../../protocol/checks"
import type { Finding, FindingDraft } from "../../protocol/findings"
import type { WorkspaceState } from "../../protocol/workspace"
import { findingId } from "../change/finding-ids"
import { type Evidence, type EvidenceContext, gatherEvidence, rememberRuns } from "../evidence"
import { findUntested } from "../grades/required"
import type { Workspace } from "../journal/workspace"
import { unsavedPaths } from "../write/unsaved-paths"
import type { Job } from "./plan"
import { findingsOnPlan } from "./plan-findings"

export interface Weighed extends Omit<Evidence, "findings"> {
  findings: Finding[]
}

/** Everything that a verdict does not say by itself. */
export async function weigh(
  workspace: Workspace,
  context: EvidenceContext,
  { job, runs, verdict }: { job: Job; runs: CheckRun[]; verdict: Verdict },
): Promise<Weighed> {
  const gathered: Evidence[] = []
  for (const baseline of job.baselines) {
    gathered.push(await gatherEvidence(context, { tree: job.subject, plan: job.plan, runs }, baseline))
  }
  const fromEvidence = gathered.flatMap(({ findings }) => findings)
  const drafts = [
    ...fromEvidence,
    ...notCovered(job),
    ...findingsOnPlan(job, runs, fromEvidence),
    ...flaky(await workspace.journal.read(), job, verdict),
    ...retried(runs),
    ...(await unsaved(workspace)),
  ]
  await rememberRuns(context, job.subject, runs, {
    trusted: verdict === "pass" && !drafts.some(({ blocking }) => blocking),
  })
  const bases = job.baselines.map(({ tree }) => tree)
  if (verdict === "pass") drafts.push(...(await findUntested(context, job.subject, bases, job.plan.checks)))
  const findings = await bindFindings(workspace, drafts, job.seen.tree)
  const own = gathered.at(-1)
  return {
    findings,
    proof: own?.proof ?? null,
    failingOnOldCode: own?.failingOnOldCode,
    failures: own?.failures ?? null,
  }
}

export async function bindFindings({ store }: Workspace, drafts: FindingDraft[], tree: string): Promise<Finding[]> {
  const entries = await store.entries(tree, uniq(drafts.flatMap(({ files }) => files)))
  const named = drafts.map((draft) => ({ ...draft, id: findingId(draft, entries, tree) }))
  // Where baselines disagree about one finding, the blocking view stands.
  return lastPerKey(
    named.toSorted((a, b) => Number(a.blocking) - Number(b.blocking)),
    ({ id }) => id,
  )
}

export function notCovered({ plan, files }: Pick<Job, "plan" | "files">): FindingDraft[] {
  const changed = new Set(files)
  const uncovered = plan.checks.length > 0 ? plan.uncovered.filter((path) => changed.has(path)) : []
  const parsed = plan.onlyParsed?.filter((path) => changed.has(path)) ?? []
  return [...uncovered, ...parsed].map((file, index) => {
    const blocking = index < uncovered.length
    const message = blocking
      ? `${file} is not covered: no check of this project vouches for it. Add one, or a person can accept this.`
      : `${file} parses, but no check of this project runs it. Try it in a browser.`
    return { kind: "not-covered", blocking, message, file, files: [file] }
  })
}

function flaky(state: WorkspaceState, job: Job, verdict: Verdict): FindingDraft[] {
  const opposite = { pass: "fail", fail: "pass", skipped: null, unknown: null }[verdict]
  const ids = job.plan.checks.map(({ id }) => id).join()
  const other = state.changes
    .flatMap(({ receipts }) => receipts)
    .findLast(
      ({ tree, verdict, runs }) =>
        verdict === opposite && job.sameContent.has(tree) && runs.map(({ check }) => check.id).join() === ids,
    )
  if (!other) return []
  const message = `Flaky: this same content ${other.verdict === "pass" ? "passed" : "failed"} in receipt ${shortId(other.id)}.`
  return [{ kind: "flaky", blocking: false, message, files: [] }]
}

function retried(runs: CheckRun[]): FindingDraft[] {
  const names = runs
    .flatMap(({ report }) => report?.tests ?? [])
    .flatMap(({ name, isFlaky }) => (isFlaky ? `"${name}"` : []))
  if (names.length === 0) return []
  const message = `Flaky: ${some(names)} failed, and passed when the runner tried again.`
  return [{ kind: "flaky", blocking: false, message, files: [] }]
}

async function unsaved(workspace: Workspace): Promise<FindingDraft[]> {
  const inside = [...(await unsavedPaths(workspace)).keys()]
  if (inside.length === 0) return []
  const message = `Unsaved text in ${some(inside)} was not covered: the check ran on what is on disk.`
  return [{ kind: "unsaved", blocking: false, message, files: [] }]
}

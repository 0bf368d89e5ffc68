import type { CheckRun } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { droppedSteps } from "../checks/ci/dropped"
import { noTests } from "../checks/unrun-tests"
import type { Job } from "./plan"

/** What the choice of checks leaves open, short of what the evidence has `said`. */
export function findingsOnPlan(job: Pick<Job, "plan" | "files" | "baselines">, runs: CheckRun[], said: FindingDraft[]) {
  const { plan, files, baselines } = job
  const isSaid = (kind: FindingDraft["kind"]) => said.some((finding) => finding.kind === kind)
  const hasPassed = runs.length > 0 && runs.every(({ verdict }) => verdict === "pass")
  return [
    ...(isSaid("check-changed") ? [] : baselines.flatMap((baseline) => droppedSteps(baseline.plan, plan, files))),
    ...(hasPassed && !isSaid("no-tests") ? noTests(runs, plan) : []),
  ]
}

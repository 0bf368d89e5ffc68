/** Judges stored content against a base, in scratch copies. The hook, `gate --rerun` and the report on a branch share it. */
import { pathsOf } from "../../base/lists"
import type { FindingDraft } from "../../protocol/findings"
import { checksOn } from "../checks/installed"
import { treeFiles } from "../checks/tree-files"
import { type EvidenceContext, gatherEvidence, runInScratch } from "../evidence"
import { findUntested } from "../grades/required"
import { summarise } from "./execute"
import { notCovered } from "./findings"
import { findingsOnPlan } from "./plan-findings"
import { withProgress } from "./progress"
import { inStepWith, runPlan } from "./run-plan"
import { asFinding } from "./stand-ins/types"
import { unmetDependencies } from "./stand-ins/unmet"

export interface InCopy {
  tree: string
  base: string
  /** The base with the tests that a person has typed since, which raise no question. */
  withTyping?: string
  /** It is what is on disk, which may run with the user's rights, as it does at every verification. */
  isOnDisk?: boolean
}

export async function checkInCopy(given: EvidenceContext, { tree, base, withTyping = base, isOnDisk }: InCopy) {
  const { root, env, store, config } = given
  const files = pathsOf(await store.diff(base, tree))
  const discover = async (one: string) => checksOn({ root, env }, await treeFiles(store, one), files, config.checks)
  const original = { tree: withTyping, plan: await discover(base) }
  const planned = { tree, plan: await discover(tree) }
  const context = withProgress(given, { checks: planned.plan.checks, changed: files }, (one) => given.onProgress?.(one))
  const own = isOnDisk ? { ...context, mayRunUnconfined: () => Promise.resolve(true) } : context
  const { plan, runs } = await runPlan(context, planned, [original], (check) => runInScratch(own, tree, check))
  const [baseline = original] = inStepWith({ plan }, [original])
  const outcome = summarise(runs, { plan })

  /** All that the verdict does not say by itself. A finding with an `id` is about something outside the content. */
  async function weigh() {
    const evidence = await gatherEvidence(context, { tree, plan, runs }, baseline)
    const content = { tree, files: await treeFiles(store, tree), bases: [base], checks: plan.checks }
    const findings: FindingDraft[] = [
      ...evidence.findings,
      ...notCovered({ plan, files }),
      ...findingsOnPlan({ plan, files, baselines: [baseline] }, runs, evidence.findings),
      ...(outcome.verdict === "pass" ? await findUntested(context, tree, [base], plan.checks) : []),
    ]
    const unmet = await unmetDependencies(context, { ...content, workBeganAt: Infinity })
    return { ...evidence, findings, standIns: unmet.map(asFinding) }
  }
  return { files, plan, baseline, outcome, weigh }
}

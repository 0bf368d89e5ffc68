import type { Check, CheckRun } from "../../protocol/checks"
import { commandsIn } from "../checks/shell"
import { reserveFor, withReserve } from "../checks/unrun-tests"
import type { Baseline, EvidenceContext, Subject } from "../evidence"
import { excuseOldErrors } from "../evidence/old-errors"
import { withoutUnstartable } from "./unstartable"

/** The baselines, with the checks that the present plan has called up from its reserve, and less those that cannot start. */
export const inStepWith = ({ plan }: Pick<Subject, "plan">, baselines: Baseline[]) =>
  baselines.map((baseline) => {
    const checks = baseline.plan.checks.filter(({ id }) => !plan.unstartable?.includes(id))
    return { ...baseline, plan: withReserve({ ...baseline.plan, checks }, plan.checks) }
  })

/** Runs a plan's checks, and those in its reserve if they ran no test. Errors that were there before do not fail it. */
export async function runPlan(
  context: EvidenceContext,
  { tree, plan: planned }: Omit<Subject, "runs">,
  baselines: Baseline[],
  run: (check: Check) => Promise<CheckRun>,
): Promise<Subject> {
  const runs: CheckRun[] = []
  async function runEach(checks: Check[]) {
    for (const check of checks) {
      if (runs.length > 0 && (context.signal?.aborted || runs.at(-1)?.timedOut)) return
      runs.push(await run(check))
    }
  }
  await runEach(planned.checks)
  const mayRun = (check: Check) => commandsIn(check).every((command) => context.mayRun?.(command) ?? true)
  const called = reserveFor(runs, planned).filter(mayRun)
  await runEach(called)
  const ran = { tree, plan: withReserve(planned, called), runs }
  if (context.signal?.aborted) return ran
  const subject = await withoutUnstartable(context, ran, baselines)
  return { ...subject, runs: await excuseOldErrors(context, subject, baselines) }
}

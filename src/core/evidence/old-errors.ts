/** Tells the lint and type errors that the baseline had already from those that the change brought. */
import { isEqual } from "es-toolkit"
import { count } from "../../base/words"
import { type Check, type CheckRun, nameOf, type NotChecked } from "../../protocol/checks"
import { projectOf } from "../../toolchains/project"
import { setOf } from "../../toolchains/shared/path-index"
import { isCheck } from "../checks/ci/follow"
import { checkOfCommand, commandsOfCheck } from "../checks/ci/units"
import { treeFiles } from "../checks/tree-files"
import { replacedDependencies } from "./old-failures"
import { signatureOf } from "./run-cache"
import { addsNoError } from "./same-errors"
import { ScratchRuns } from "./scratch-runs"
import type { Baseline, EvidenceContext, Subject } from "./types"

async function areAllOld(context: EvidenceContext, subject: Subject, baseline: Baseline, now: CheckRun) {
  const { store } = context
  const { check } = now
  if (!baseline.plan.checks.some((old) => signatureOf(old) === signatureOf(check))) return false
  const edits = await store.diff(baseline.tree, subject.tree)
  if (await replacedDependencies(store, edits)) return false
  const [had, has] = [await treeFiles(store, baseline.tree), await treeFiles(store, subject.tree)]
  const isMoved = (path: string) => !setOf(had.paths).has(path) || !setOf(has.paths).has(path)
  const commands = await commandsOfCheck(check, projectOf(has))
  const wordsOf = (all: typeof commands) => all.map(({ words }) => words)
  if (!isEqual(wordsOf(commands), wordsOf(await commandsOfCheck(check, projectOf(had))))) return false

  const scratchRuns = new ScratchRuns(context, [baseline.tree, subject.tree], subject)
  async function isOld(run: CheckRun) {
    if (edits.length === 0) return addsNoError(run, run)
    const recorded = await scratchRuns.inWorkspace(baseline.tree, run.check)
    if (recorded && addsNoError(run, recorded, isMoved)) return true
    if (recorded?.verdict === "pass" && !recorded.hasOldErrors) return false
    return addsNoError(run, await scratchRuns.run(baseline.tree, run.check, { forNames: true }), isMoved)
  }
  if (commands.length <= 1) return isOld(now)

  // The first command to fail ends a script, so each is tried alone.
  if (!commands.every((command) => isCheck(command) || command.kind === "build") || !(await isOld(now))) return false
  const parts: Check[] = commands.map(checkOfCommand)
  for (const part of parts) {
    const run = await scratchRuns.run(subject.tree, part)
    if (run.verdict !== "pass" && !(await isOld(run))) return false
  }
  return true
}

/** The runs, in which a check that runs no test passes if every baseline has all of its errors too. */
export async function excuseOldErrors(context: EvidenceContext, subject: Subject, baselines: Baseline[]) {
  const runs: CheckRun[] = []
  for (const run of subject.runs) {
    let isExcused = run.verdict === "fail" && !run.check.runsTests && baselines.length > 0
    for (const baseline of baselines) isExcused &&= await areAllOld(context, subject, baseline, run)
    runs.push(isExcused ? { ...run, verdict: "pass", hasOldErrors: true } : run)
  }
  return runs
}

export function describeOldErrors({ check, failures }: CheckRun): NotChecked {
  const what = `${failures.length > 0 ? count(failures.length, "error") : "the errors"} of ${nameOf(check)}`
  return { what, why: "there before this change" }
}

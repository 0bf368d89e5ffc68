/** A pass needs tests: what to do when the chosen checks run none. */
import { isWithin } from "../../base/files/paths"
import { some } from "../../base/words"
import { type Check, type CheckRun, commandLine } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { toolchainOf } from "../../toolchains"
import type { CheckPlan } from "./discover"

/** A runner whose output is not understood is taken at its word. */
const ranTests = ({ check, report }: CheckRun) =>
  report ? report.counts.passed + report.counts.failed > 0 : check.runsTests

const isForAnyLanguage = (check: Check) => !toolchainOf(check)?.files.languages

/** The runs that passed without a test, though their folder has tests that no other run can have reached. */
function emptyRuns(runs: CheckRun[], { testFiles = {} }: CheckPlan) {
  return runs.flatMap((run) => {
    const file = testFiles[run.check.id]
    const mayHaveRunIt = (other: CheckRun) =>
      ranTests(other) &&
      (isForAnyLanguage(other.check) || isForAnyLanguage(run.check) || other.check.ecosystem === run.check.ecosystem) &&
      isWithin(other.check.dir, file ?? run.check.dir)
    const hasTests = file !== undefined || Boolean(run.report?.counts.skipped)
    return run.verdict === "pass" && hasTests && !runs.some(mayHaveRunIt) ? [{ check: run.check, file }] : []
  })
}

/** The checks that had stepped back for one which then ran no test. */
export function reserveFor(runs: CheckRun[], plan: CheckPlan): Check[] {
  const empty = runs.filter((run) => run.verdict === "pass" && run.check.runsTests && !ranTests(run))
  return (plan.reserve ?? []).filter(({ dir }) => empty.some(({ check }) => isWithin(dir, check.dir)))
}

/** The plan with those of `called` that it had in reserve. */
export const withReserve = (plan: CheckPlan, called: Check[]): CheckPlan => ({
  ...plan,
  checks: [...plan.checks, ...(plan.reserve ?? []).filter(({ id }) => called.some((check) => check.id === id))],
})

export function noTests(runs: CheckRun[], plan: CheckPlan): FindingDraft[] {
  const [empty] = emptyRuns(runs, plan)
  if (empty) {
    const tests = empty.file ? `the project has tests, such as ${empty.file}` : "it skipped them all"
    const message = `No tests ran: \`${commandLine(empty.check)}\` passed without any, though ${tests}. Make the check run them.`
    return [{ kind: "no-tests", blocking: true, message, files: [] }]
  }
  if (runs.some(ranTests)) return []
  const message = `No tests ran: \`${some(runs.map(({ check }) => commandLine(check)))}\` passed without any.`
  return [{ kind: "no-tests", blocking: false, message, files: [] }]
}

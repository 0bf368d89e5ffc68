import { constants } from "node:os"
import { describePath } from "../../base/process/programs"
import type { Ending } from "../../base/process/supervise"
import { duration } from "../../base/words"
import type { Check, CheckRun, Environment, TestReport } from "../../protocol/checks"
import { fromToolchains, toolchainOf } from "../../toolchains"
import { noCounts } from "../../toolchains/shared/tally"

interface Facts {
  check: Check
  ending: Ending
  output: string
  report: TestReport | null
  /** Why the report that the check should write cannot be read. */
  reportFault?: string
  env: Environment
  /** The limit that ended the check, if one did. */
  limitMs: number
  fellSilent?: boolean
}
type Outcome = Pick<CheckRun, "verdict" | "reason" | "report">

/** How sh, bash, zsh, cmd.exe and task runners say that a program is missing. */
const NOT_FOUND = [
  /^\S*sh(?:: line \d+|: \d+)?: (\S+): (?:command )?not found$/m,
  /^(?:\S+ )?command not found: (\S+)$/m,
  ...fromToolchains(({ run }) => run?.notFound),
  /^'(.+)' is not recognized as an internal or external command/m,
]

function missingTool({ check, output, report, env }: Facts, code: number) {
  const end = output.slice(-2000)
  const [explained] = fromToolchains(({ run }) => run?.explainMissing?.(end, report))
  if (explained) return explained
  const name = NOT_FOUND.map((pattern) => pattern.exec(end)?.[1]).find(Boolean)
  if (code !== 127 && (!name || report)) return null
  const searched = toolchainOf(check)?.run?.searches
  const places = `${searched ? `in ${searched} or ` : ""}on ${describePath(env)}`
  return `${name ?? "A program that the check calls"} was not found ${places}. Install the project's dependencies.`
}

const REPLAYS = fromToolchains(({ run }) => run?.replays)

function storedResultIn(output: string) {
  const replay = REPLAYS.find(({ line }) => line.test(output))
  return replay ? `The check gave a stored result instead of running. ${replay.remedy}, then verify again.` : null
}

const killedBy = (signal: string) =>
  `The check was ended by ${signal}. It may have crashed or run out of memory; see its output and run it again.`

/** A script's shell reports its child's death as 128 plus the signal's number. */
const signalBehind = (code: number) =>
  (["SIGINT", "SIGABRT", "SIGKILL", "SIGSEGV", "SIGTERM"] as const).find(
    (name) => constants.signals[name] + 128 === code,
  )

const withoutTests = (runner: string): TestReport => ({ runner, counts: noCounts(), tests: [], complete: true })

function outcomeOfSuccess({ check, output, report, reportFault }: Facts): Outcome {
  const reason = storedResultIn(output) ?? reportFault
  if (reason) return { verdict: "unknown", reason, report }
  const ranNone = !report && check.runsTests && toolchainOf(check)?.run?.reportsEveryRun
  return { verdict: "pass", reason: null, report: ranNone ? withoutTests(check.ecosystem) : report }
}

function outcomeOfExit(facts: Facts, code: number): Outcome {
  const { check, output, report } = facts
  if (code === 0) return outcomeOfSuccess(facts)
  // Mocha's exit code is its number of failures, so no code means anything else once a test has failed.
  if (report?.counts.failed) return { verdict: "fail", reason: null, report }

  const [runner] = fromToolchains(({ run }) => run?.foundNoTests?.(check, code, output))
  if (runner) return { verdict: "pass", reason: null, report: report ?? withoutTests(runner) }
  const signal = signalBehind(code)
  const reason = signal ? killedBy(signal) : missingTool(facts, code)
  return { verdict: reason ? "unknown" : "fail", reason, report }
}

/** Tells a check that failed from one that could not give an answer. */
export function outcomeOf(facts: Facts): Outcome {
  const { ending, report, limitMs, fellSilent } = facts
  const unknown = (reason: string): Outcome => ({ verdict: "unknown", reason, report })
  switch (ending.kind) {
    case "exit":
      return outcomeOfExit(facts, ending.code)
    case "signal":
      return unknown(killedBy(ending.signal))
    case "not-started":
      return unknown(ending.reason)
    case "cancel":
      return unknown("The check was cancelled. Run it again for a verdict.")
    case "timeout":
      return unknown(
        `The check timed out after ${duration(limitMs)}${fellSilent ? " without output" : ""}. If it watches files or waits for something, make it run once; ` +
          `if it is slow, set a higher "timeoutMs" or name a narrower check in .parallax/config.json.`,
      )
  }
}

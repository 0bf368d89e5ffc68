import { Command } from "commander"
import { compact } from "es-toolkit"
import { shortId, unbroken } from "../base/words"
import { describeGrades } from "../engine/verdicts"
import type { Trace } from "../protocol/status"
import { exitCodeOf, type JsonOption, report } from "./output"
import { openEngine } from "./root"

const VERIFY = "Run `parallax verify`."

function nextStep(change: Trace | undefined, passesGate: boolean) {
  if (!change || change.state === "idle") return "Run `parallax verify` to check your edits, or `parallax --help`."
  const { state, caveat, receipt, grades, acceptableFailures, editsStopped, overrideRequested } = change
  if (editsStopped) return "The agent's edits are stopped. `parallax resume` lets it go on."
  if (overrideRequested) return "The agent asks you to accept this without a pass. See `parallax accept`."
  switch (state) {
    case "ready":
    case "checking":
      return "Wait for the check."
    case "unverified":
    case "stale":
      return VERIFY
    case "inconclusive":
      return `Mend the cause. ${VERIFY}`
    case "failed":
      return acceptableFailures.length > 0
        ? "Mend those tests, or accept them with `parallax accept --known-failures`."
        : `Mend what .parallax/logs/${receipt?.id}.log shows. ${VERIFY}`
    case "flagged": {
      const id = shortId(change.findings[0]?.id ?? "")
      return caveat === "questions"
        ? "Answer with `parallax accept`."
        : `Mend it, or run \`parallax accept ${id} --reason TEXT\`.`
    }
    default:
      if (!passesGate) return "`parallax trace` shows what the score lacks."
      return grades
        ? "Read the change with `parallax diff`, and commit it."
        : "`parallax prove` shows which lines the tests hold."
  }
}

/** What `parallax` alone does. */
export const state = new Command("parallax").option("--json", "print JSON").action(async (options: JsonOption) => {
  const engine = await openEngine()
  const result = await engine.gate({})
  const { changes, configError } = await engine.status()
  const [change] = changes
  const reason = result.reason ?? "Idle. No change is recorded here."
  const next = nextStep(change, result.ok)
  const facts = "base" in result ? [result.base, ...describeGrades(change?.grades ?? null)] : []
  const text = compact([reason, ...facts, !reason.includes(configError ?? "") && configError, `Next: ${next}`])
  report(options, exitCodeOf(result.ok, result.state === "idle"), {
    json: { ...result, reason, next },
    text: text.map(unbroken).join("\n"),
  })
})

import { Command, Option } from "commander"
import { ParallaxError } from "../base/errors"
import { shortId } from "../base/words"
import type { Engine } from "../engine/engine"
import { describeInFull } from "../engine/verdicts"
import { canOverride, markOf, type Trace } from "../protocol/status"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { askQuestions } from "./questions"
import { openEngine } from "./root"

interface Options extends JsonOption {
  reason?: string
  reject?: boolean
  all?: boolean
  override?: boolean
  knownFailures?: boolean
}

export const accept = new Command("accept")
  .description(
    "record a person's decision on a finding, on known failures or on an override; alone, ask the questions or list what waits",
  )
  .argument("[finding...]", "ids from `parallax trace`, or their beginnings")
  .option("--reason <text>", "why; it is recorded with the decision. A question needs none")
  .option("--all", "every blocking finding")
  .addOption(
    new Option("--known-failures", "the tests that fail at the baseline too, for later changes as well").conflicts(
      "reject",
    ),
  )
  .option("--override", "the present content, without a pass")
  .option("--reject", "reject instead; the agent is told")
  .action(async (ids: string[], options: Options) => {
    requirePerson("accept or reject")
    const engine = await openEngine()
    const change = (await engine.status()).changes[0]
    if (ids.length > 0 || options.all || options.override || options.knownFailures) {
      if (!change) throw new ParallaxError("There is no change to decide on. Run `parallax verify` first.")
      await decide(engine, change, ids, options)
    } else if (options.json || (await askQuestions(engine)) === 0) {
      const { state = "idle", findings = [], acceptableFailures = [], overrideRequested = false } = change ?? {}
      const text = change && canOverride(change) ? choices(change) : "Nothing waits for your decision."
      return report(options, YES, { json: { state, findings, acceptableFailures, overrideRequested }, text })
    }
    const { state, changes } = await engine.status()
    report(options, YES, {
      json: { state, findings: changes[0]?.findings },
      text: `Recorded. The state is ${markOf({ state, caveat: changes[0]?.caveat })}.`,
    })
  })

async function decide(engine: Engine, change: Trace, ids: string[], options: Options) {
  const { findings } = change
  const reason = options.reason?.trim() ?? ""
  const named = ids.map((id) => {
    const [finding, another] = findings.filter((one) => id !== "" && one.id.startsWith(id))
    if (finding && !another) return finding
    throw new ParallaxError(
      `${another ? "Several findings begin" : "No open finding begins"} with "${id}". \`parallax trace\` lists them.`,
      "INVALID_INPUT",
    )
  })
  const blocking = findings.filter((finding) => finding.blocking)
  if (options.all && blocking.length === 0) throw new ParallaxError("No blocking finding is open.")
  const chosen = new Set([...named, ...(options.all ? blocking : [])])
  const needsReason = options.knownFailures || options.override || [...chosen].some(({ question }) => !question)
  if (needsReason && !reason) throw new ParallaxError(choices(change))
  if (options.knownFailures) await engine.acceptKnownFailures(reason)
  for (const { id } of chosen) await engine.ruleOnFinding(id, !options.reject, reason)
  if (options.override) await engine.ruleOnOverride(!options.reject, reason)
}

function choices({ findings, acceptableFailures, overrideRequested, summary }: Trace) {
  return [
    "Name what to decide on, and give --reason for all but a question:",
    ...findings.filter(({ blocking }) => blocking).map((one) => `  ${shortId(one.id)}          ${describeInFull(one)}`),
    ...(acceptableFailures.length > 0 ? [`  --known-failures  ${acceptableFailures.join(", ")}`] : []),
    `  --override        ${overrideRequested ? `the agent asks for one: ${summary}` : "the present content, without a pass"}`,
  ].join("\n")
}

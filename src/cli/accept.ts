import { Command, Option } from "commander"
import { ParallaxError } from "../base/errors"
import { shortId } from "../base/words"
import type { Engine } from "../engine/engine"
import { describeFinding } from "../engine/verdicts"
import { markOf, type Trace } from "../protocol/status"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

interface Options extends JsonOption {
  reason?: string
  reject?: boolean
  all?: boolean
  override?: boolean
  knownFailures?: boolean
}

export const accept = new Command("accept")
  .description("record a person's decision on a finding, on known failures or on an override; alone, list what waits")
  .argument("[finding...]", "ids from `parallax trace`, or their beginnings")
  .option("--reason <text>", "why; it is recorded with the decision")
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
    if (!change) throw new ParallaxError("There is no change to decide on. Run `parallax verify` first.")
    const isNamed = ids.length > 0 || options.all || options.override || options.knownFailures
    if (!isNamed || !options.reason?.trim()) throw new ParallaxError(choices(change))
    await decide(engine, change, ids, options, options.reason)
    const { state, changes } = await engine.status()
    report(options, YES, {
      json: { state, findings: changes[0]?.findings },
      text: `Recorded. The state is ${markOf({ state, caveat: changes[0]?.caveat })}.`,
    })
  })

async function decide(engine: Engine, { findings }: Trace, ids: string[], options: Options, reason: string) {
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
  if (options.knownFailures) await engine.acceptKnownFailures(reason)
  for (const { id } of new Set([...named, ...(options.all ? blocking : [])]))
    await engine.ruleOnFinding(id, !options.reject, reason)
  if (options.override) await engine.ruleOnOverride(!options.reject, reason)
}

function choices({ findings, acceptableFailures, overrideRequested, summary }: Trace) {
  return [
    "Name what to decide on, and give --reason:",
    ...findings
      .filter(({ blocking }) => blocking)
      .map((one) => `  ${shortId(one.id)}          ${describeFinding(one)}`),
    ...(acceptableFailures.length > 0 ? [`  --known-failures  ${acceptableFailures.join(", ")}`] : []),
    `  --override        ${overrideRequested ? `the agent asks for one: ${summary}` : "the present content, without a pass"}`,
  ].join("\n")
}

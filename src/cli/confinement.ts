import { Argument, Command } from "commander"
import { ParallaxError } from "../base/errors"
import { printable } from "../base/words"
import type { Engine } from "../engine/engine"
import { mayBeAgent } from "../engine/project"
import { lookAtConfinement } from "../opencode/doctor/confinement"
import { UNCONFINED_QUESTION, UNCONFINED_RISK } from "../protocol/confinement"
import type { Finding } from "../protocol/findings"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { askYesNo, canAsk } from "./terminal"
import { openEngine } from "./root"

async function ask(engine: Engine) {
  const allowed = await askYesNo(`${UNCONFINED_RISK}\n${UNCONFINED_QUESTION}`)
  await engine.answerUnconfined(allowed)
  return allowed
}

/** Asks, if a finding calls for it and a person is there who has not answered. True when they allow it. */
export async function askIfNeeded(engine: Engine, findings: Finding[]) {
  const finding = findings.find(({ kind }) => kind === "needs-consent")
  if (!finding || (await engine.unconfinedAnswer()) !== null || !(await canAsk(engine))) return false
  console.log(printable(finding.message))
  return ask(engine)
}

export const confinement = new Command("confinement")
  .description("say how old code and original tests are run; allow or refuse runs that cannot be confined")
  .addArgument(new Argument("[answer]", "for this project; allow asks on the terminal").choices(["allow", "refuse"]))
  .action(async (answer: "allow" | "refuse" | undefined, options: JsonOption) => {
    if (answer) requirePerson("allow or refuse unconfined runs")
    const engine = await openEngine()
    if (answer && (await mayBeAgent(engine.workspace, process.env)))
      throw new ParallaxError(
        "Only a person can answer, and an agent's command or a check is running in this project. Try again when it has ended, or answer in the editor.",
        "ESCALATE",
      )
    if (answer === "allow" && !(await canAsk(engine)))
      throw new ParallaxError(
        "Allowing needs a person at a terminal. Run this in one, or answer in the editor.",
        "ESCALATE",
      )
    if (answer === "allow") await ask(engine)
    if (answer === "refuse") await engine.answerUnconfined(false)
    const { detail, fix } = await lookAtConfinement(engine.workspace, process.env)
    report(options, YES, {
      json: { unconfinedAllowed: await engine.unconfinedAnswer(), detail, fix },
      text: [detail, fix].filter(Boolean).join("\n"),
    })
  })

import { Command } from "commander"
import { shortId, titled } from "../base/words"
import {
  describeBase,
  describeFinding,
  describeGrades,
  describeInFull,
  describeReceipt,
  isGood,
  labelOf,
} from "../engine/verdicts"
import { nameOf } from "../protocol/checks"
import { firstFoundChecks } from "../protocol/receipts"
import { isOpenQuestion, markOf } from "../protocol/status"
import { askIfNeeded } from "./confinement"
import { exitCodeOf, interrupted, type JsonOption, report } from "./output"
import { askQuestions } from "./questions"
import { openEngine } from "./root"

export const verify = new Command("verify")
  .description("run the project's check and record a receipt; outside an agent's change, judge against HEAD")
  .option("--verbose", "show the check's output as it runs, on standard error")
  .action(async (options: JsonOption & { verbose?: boolean }) => {
    const engine = await openEngine({ onOutput: options.verbose ? (text) => process.stderr.write(text) : undefined })
    const asked = { env: process.env, signal: interrupted() }
    let receipt = await engine.verify(asked)
    if (!options.json && (await askIfNeeded(engine, receipt.findings))) receipt = await engine.verify(asked)
    if (!options.json) await askQuestions(engine)
    const { state, changes } = await engine.status()
    const findings = changes[0]?.findings ?? []
    const found = firstFoundChecks(await engine.receipts({ limit: 5 })).map(nameOf)
    const text = [
      ...titled('Checks found (to change them, name your own "checks" in .parallax/config.json)', found),
      describeReceipt(receipt),
      ...findings.map(
        (one) =>
          `${one.ruling?.accepted ? "Accepted" : labelOf(one)} ${shortId(one.id)}: ${(isOpenQuestion(one) ? describeInFull : describeFinding)(one)}`,
      ),
      ...(changes[0] ? [describeBase(changes[0]), ...describeGrades(changes[0].grades)] : []),
      `${markOf({ state, caveat: changes[0]?.caveat })}.`,
    ]
    const exitCode = exitCodeOf(isGood(state), receipt.verdict === "skipped")
    report(options, exitCode, { json: { ...receipt, state, findings }, text: text.join("\n") })
  })

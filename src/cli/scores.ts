import { Command } from "commander"
import { unbroken } from "../engine/words"
import { JSON_OPTION, type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

export const scores = new Command("scores")
  .description("list the coherence scores of closed changes, newest first")
  .option(...JSON_OPTION)
  .action(async (options: JsonOption) => {
    const engine = await openEngine()
    const history = [...(await engine.scores()), ...(await engine.history.scores())]
    const lines = history.map(
      ({ at, score, grade, summary }) => `${at}  ${String(score).padStart(3)} ${grade}  ${unbroken(summary)}`,
    )
    report(options, YES, { json: { scores: history }, text: lines.join("\n") || "No change has been scored yet." })
  })

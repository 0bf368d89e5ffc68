import { Command } from "commander"
import { columns, unbroken } from "../base/words"
import { agentsWords } from "../protocol/status"
import { type JsonOption, report, YES } from "./output"
import { openWithImports } from "./root"
import { weeksOf } from "./score-weeks"

const NONE = "No change has been scored yet."

export const scores = new Command("scores")
  .description("list the coherence scores of closed changes, newest first")
  .option("--weekly", "sum them up by week")
  .action(async (options: JsonOption & { weekly?: boolean }) => {
    const engine = await openWithImports()
    const history = [...(await engine.scores()), ...(await engine.oldScores())]
    if (options.weekly) {
      const weeks = weeksOf(history)
      const rows = weeks.map((week) => Object.values(week).map(String))
      const text = columns([["Week of", "Changes", "Average", "Lowest", "Highest"], ...rows], { rightFrom: 1 })
      return report(options, YES, { json: { scores: history, weeks }, text: weeks.length > 0 ? text : NONE })
    }
    const lines = history.map((one) => {
      const summary = "history" in one ? one.summary : agentsWords(one.summary)
      return `${one.at}  ${String(one.score).padStart(3)} ${one.grade}  ${unbroken(summary)}`
    })
    report(options, YES, { json: { scores: history }, text: lines.join("\n") || NONE })
  })

import { Command } from "commander"
import { columns, count, oneLine, paragraphs } from "../base/words"
import { describeLine } from "../engine/verdicts"
import { type GradedLine, headlineOf } from "../protocol/grades"
import { interrupted, type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

const OUT_OF_TIME = 'Time ran out. Run it again to go on, or raise "gradeBudgetMs" in .parallax/config.json.'

export const prove = new Command("prove")
  .description(
    "grade each changed line by whether a test notices when it is broken; outside an agent's change, against HEAD",
  )
  .option("--base <rev>", "grade all that differs from this commit")
  .action(async (options: JsonOption & { base?: string }) => {
    const engine = await openEngine()
    const { lines, complete } = await engine.prove({ env: process.env, base: options.base, signal: interrupted() })
    const text = paragraphs(columns(lines.map(rowOf)), summaryOf(lines), !complete && OUT_OF_TIME)
    report(options, YES, { json: { format: 1, lines, complete }, text })
  })

/** A reason that holds for many lines is given once. */
function rowOf(line: GradedLine, at: number, all: GradedLine[]) {
  const isRepeat = line.reason !== undefined && line.reason === all[at - 1]?.reason
  return [`${oneLine(line.path)}:${line.line}`, line.grade, isRepeat ? "" : describeLine(line)]
}

function summaryOf(lines: GradedLine[]) {
  if (lines.length === 0)
    return "No line of code has changed. Comments, imports, types, logging and tests get no grade."
  return `${headlineOf({ lines, earlier: [], complete: true }) ?? `${count(lines.length, "line")} unmeasured`}.`
}

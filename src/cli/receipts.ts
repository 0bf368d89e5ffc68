import { Command } from "commander"
import { count, duration, shortId } from "../base/words"
import { commandLine } from "../protocol/checks"
import { type LedgerLine, timeOf } from "../protocol/receipts"
import { type JsonOption, report, YES } from "./output"
import { openWithImports } from "./root"

const LATEST = 20
const MARKS = { sealed: "", history: "  [history: no evidence]", altered: "  [added or altered: no evidence]" }

function describe({ integrity, receipt }: LedgerLine) {
  if (!receipt) return "damaged line, skipped"
  const { id, at, verdict, command, args, reason } = receipt
  const what = command === null ? reason : `${commandLine({ command, args })} (${duration(timeOf(receipt))})`
  return `${shortId(id)}  ${at}  ${verdict.padEnd(7)}  ${what}${MARKS[integrity]}`.replace(/(?<!\s)\s*\n\s*/g, " ")
}

export const receipts = new Command("receipts")
  .description(`count the recorded checks, and list the last ${LATEST}`)
  .action(async (options: JsonOption) => {
    const engine = await openWithImports()
    const tally = await engine.tally()
    const lines = (await engine.receipts({ limit: LATEST })).reverse()
    // A program that looks at the last entry must never find a forged pass there, nor history in place of ours.
    const latest = ["history", "sealed"].flatMap((kind) =>
      lines.flatMap(({ integrity, receipt }) => (integrity === kind ? { ...receipt, integrity } : [])),
    )
    const { total, pass, fail, skipped, unknown, altered, damaged } = tally
    const text = [
      `${count(total, "receipt")}: ${pass} pass, ${fail} fail, ${skipped} skipped, ${unknown} unknown`,
      ...(altered + damaged > 0 ? [`Not counted: ${altered} added or altered, ${damaged} damaged`] : []),
      ...lines.map(describe),
    ]
    report(options, YES, { json: { command: "receipts", ...tally, latest }, text: text.join("\n") })
  })

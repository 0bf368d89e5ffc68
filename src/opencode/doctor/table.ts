import { plain } from "../../engine/debates"
import type { Row } from "../../protocol/doctor"
import { summaryOf } from "./rows"

const HEADINGS = ["Check", "State", "Found", "Fix"]
const GAP = "  "

const cellsOf = ({ check, state, detail, fix }: Row) => [check, state, detail, fix ?? ""]

/** A word that is too long, such as a path, stays whole so that it can be copied. */
function wrap(text: string, width: number) {
  const lines: string[] = []
  for (const word of text.split(" ")) {
    const last = lines.at(-1)
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`
    else lines.push(word)
  }
  return lines
}

/** For a terminal, which is too narrow for four columns: the fix goes under what was found. */
export function textTable(rows: Row[], columns = Infinity) {
  const all = [["Check", "State", "Found, and the fix", ""], ...rows.map(cellsOf)]
  const widths = [0, 1].map((at) => Math.max(...all.map((cells) => cells[at]?.length ?? 0)))
  const lead = (cells: string[]) => widths.map((width, at) => (cells[at] ?? "").padEnd(width) + GAP).join("")
  const room = Math.max(30, columns - lead([]).length)
  const lines = all.flatMap((cells) =>
    [cells[2], cells[3] && `Fix: ${cells[3]}`]
      .flatMap((text) => (text ? wrap(text, room) : []))
      .map((line, at) => lead(at === 0 ? cells : []) + line),
  )
  return `${lines.join("\n")}\n\n${summaryOf(rows)}`
}

/** Commands in backticks stay code. Nothing else in a cell is markup. */
const markdownCell = (text: string) =>
  text
    .split(/(`[\w ./@:-]+`)/)
    .map((part, at) => (at % 2 ? part : part.replace(/\S(.*\S)?/, plain).replaceAll("|", "\\|")))
    .join("")

export function markdownTable(rows: Row[]) {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`
  const body = rows.map((one) =>
    cellsOf(one).map((cell, at) => (at === 1 && one.fix ? `**${cell}**` : markdownCell(cell))),
  )
  return `${summaryOf(rows)}\n\n${[HEADINGS, HEADINGS.map(() => "---"), ...body].map(line).join("\n")}\n`
}

import { columns, count } from "../../../base/words"
import type { CostReport, Sum } from "./report"

const HEADINGS = ["cost", "calls", "input", "output", "reasoning", "cache read", "cache write"]

function priceOf({ cost, unpricedTokens }: Sum) {
  if (cost === null) return "unknown"
  const known = cost > 0 && cost < 0.0001 ? "<$0.0001" : `$${cost.toFixed(4)}`
  return unpricedTokens > 0 ? `${known} + unknown` : known
}

const cellsOf = (name: string, sum: Sum) => [
  name,
  priceOf(sum),
  ...[sum.calls, sum.input, sum.output, sum.reasoning, sum.cacheRead, sum.cacheWrite].map((n) =>
    n.toLocaleString("en"),
  ),
]

export function renderCost({ days, scope, total, by, damaged }: CostReport, maxRows = Infinity): string {
  const period = `${scope === "all" ? "all projects" : "this project"} in the last ${count(days, "day")}`
  const skipped = damaged > 0 ? `\n${count(damaged, "record")} of OpenCode's could not be read.` : ""
  if (total.calls === 0) return `OpenCode has no model calls on record for ${period}.${skipped}`
  const sections = Object.entries(by).flatMap(([grouping, rows]) => {
    if (rows.length === 0) return []
    const more = rows.length > maxRows ? [[`and ${rows.length - maxRows} more`]] : []
    return [
      [],
      [`By ${grouping}${grouping === "change" ? ", in the agent's words" : ""}`],
      ...rows.slice(0, maxRows).map((row) => cellsOf(`  ${row.name}`, row)),
      ...more,
    ]
  })
  const table = columns([["", ...HEADINGS], cellsOf("Total", total), ...sections], { rightFrom: 1 })
  return `Cost of ${period}\n\n${table}${skipped}`
}

import { mean } from "es-toolkit"
import { groupBy } from "../base/lists"

const DAY_MS = 24 * 60 * 60 * 1000

/** In UTC. */
function mondayOf(at: string) {
  const day = new Date(at)
  return new Date(day.getTime() - ((day.getUTCDay() + 6) % 7) * DAY_MS).toISOString().slice(0, 10)
}

/** Newest first. An old record may have no date that can be read, and is then in no week. */
export function weeksOf(records: { at: string; score: number }[]) {
  const dated = records.filter(({ at }) => Date.parse(at) > 0)
  return [...groupBy(dated, ({ at }) => mondayOf(at))]
    .map(([week, inWeek]) => {
      const scores = inWeek.map(({ score }) => score).sort((a, b) => a - b)
      const average = Math.round(mean(scores))
      return { week, changes: scores.length, average, lowest: scores[0], highest: scores.at(-1) }
    })
    .sort((a, b) => b.week.localeCompare(a.week))
}

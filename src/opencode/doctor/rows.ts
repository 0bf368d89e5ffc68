import { countBy } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { count, oneLine } from "../../base/words"
import { type Row, RowState } from "../../protocol/doctor"

export type Finding = Omit<Row, "check">

export const ok = (detail: string): Finding => ({ state: "OK", detail, fix: null })
export const notApplicable = (detail: string): Finding => ({ state: "N/A", detail, fix: null })

const needing = (state: RowState) => (detail: string, fix: string) => ({ state, detail, fix })
export const stale = needing("STALE")
export const warn = needing("WARN")
export const broken = needing("BROKEN")
export const unknown = needing("UNKNOWN")

/** A fault in one check costs only its own row. */
export async function row(check: string, look: () => Finding | Promise<Finding>): Promise<Row> {
  let found: Finding
  try {
    found = await look()
  } catch (error) {
    found = unknown(messageOf(error), "Mend that, and run doctor again.")
  }
  const { state, detail, fix } = found
  return { check: oneLine(check), state, detail: oneLine(detail, 2000), fix: fix && oneLine(fix, 2000) }
}

/** The worst that the table says. What could not be looked at is never healthy. */
export function healthOf(rows: Row[]): "healthy" | "broken" | "unknown" {
  const has = (state: RowState) => rows.some((one) => one.state === state)
  if (has("BROKEN")) return "broken"
  return has("UNKNOWN") ? "unknown" : "healthy"
}

export function summaryOf(rows: Row[]) {
  const found = countBy(rows, ({ state }) => state)
  const counts = RowState.options.filter((state) => found[state]).map((state) => `${found[state]} ${state}`)
  return `${count(rows.length, "check")}: ${counts.join(", ")}.`
}

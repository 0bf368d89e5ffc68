/** The rows that tell what a receipt says, under its own row and under its change's. */
import { posix } from "node:path"
import { nameOf, type Verdict } from "../../protocol/checks"
import { type ReceiptSummary, verdictWord } from "../../protocol/receipts"
import type { Target } from "../commands/target"
import { type Icon, ICONS, muted, STATE_ICONS } from "../icons"
import { failuresIn } from "../problems/list"
import { dotted, duration, lines, titleOfTest } from "../text"
import type { Row } from "../tree/row"
import { countsText } from "./describe"

export const OPEN_LOG = { command: "parallax.openReceipt", title: "Open Log" } as const

export const VERDICT_ICONS: Record<Verdict, Icon> = {
  pass: { id: "pass" },
  fail: ICONS.failed,
  skipped: { id: "debug-step-over" },
  unknown: STATE_ICONS.inconclusive,
}

export function runRows({ runs }: ReceiptSummary, target: Target): Row[] {
  return runs.map(({ check, verdict, counts, durationMs, isReused }) => ({
    key: `run:${check.id}`,
    label: nameOf(check),
    description: dotted(
      (check.runsTests && verdict !== "unknown" && countsText(counts)) || verdictWord({ verdict }).toLowerCase(),
      isReused ? "from an earlier run" : duration(durationMs),
    ),
    icon: verdict === "pass" ? VERDICT_ICONS.pass : { id: "output" },
    spoken: verdictWord({ verdict }),
    target,
    click: OPEN_LOG,
  }))
}

export function notCheckedRows({ notChecked = [] }: ReceiptSummary, target: Target): Row[] {
  if (notChecked.length === 0) return []
  const children = notChecked.map(({ what, why }) => ({ key: what, label: what, description: why, target }))
  const description = String(notChecked.length)
  return [{ key: "not-checked", label: "Not checked", description, icon: muted("debug-step-over"), target, children }]
}

export function failureRows(receipt: ReceiptSummary, target: Target, options: { limit: number; isStale?: boolean }) {
  const rows = failuresIn(receipt)
    .slice(0, options.limit)
    .map(({ test, message, file, line, isOld }): Row => {
      const at = line ? `:${line}` : ""
      return {
        key: `failure:${test ?? `${file}${at}`}`,
        label: test ? titleOfTest(test) : message,
        description: dotted(isOld && "failed before too", file && posix.basename(file) + at),
        tooltip: lines(test, message, file && file + at),
        spoken: "failure",
        icon: options.isStale ? muted("close") : { ...ICONS.failed, id: "close" },
        target: { ...target, location: file ? { file, line } : undefined },
        click: file ? { command: "parallax.openLocation", title: "Go to Line" } : OPEN_LOG,
      }
    })
  const more = receipt.failures.length - rows.length
  return more > 0 ? [...rows, { key: "more", label: `${more} more in the log…`, target, click: OPEN_LOG }] : rows
}

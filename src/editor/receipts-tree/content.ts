import { type LedgerLine, type Receipt, timeOf, verdictWord } from "../../protocol/receipts"
import { isStale } from "../../protocol/status"
import type { Target } from "../commands/target"
import { GREEN, ICONS, muted } from "../icons"
import { dotted, duration, lines, when } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { ProjectView } from "../workspace/view"
import { commandOf, NOT_EVIDENCE } from "./describe"
import { oldTraceRows } from "./old-traces"
import { failureRows, notCheckedRows, OPEN_LOG, runRows, VERDICT_ICONS } from "./parts"

const MAX_FAILURES = 50
const SOURCES = { agent: "Run by the agent", auto: "Run automatically", person: "Run by you" }

export const receiptsContent = (views: ProjectView[], now: number): TreeContent => ({
  rows: byFolder(views, (view) => projectRows(view, now)),
})

function projectRows(view: ProjectView, now: number): Row[] {
  const target = { project: view.key }
  const rows = view.ledger.map((line) => lineRow(view, line, now))
  const running = view.status?.running
  if (running) {
    const click = { command: "parallax.showOutput", title: "Show Output" } as const
    rows.unshift({
      key: "running",
      label: "Running",
      description: running.progress?.what ?? running.command,
      icon: ICONS.busy,
      target,
      click,
    })
  }
  if (view.hasOlderReceipts) {
    const click = { command: "parallax.loadOlderReceipts", title: "Load Older Receipts" } as const
    rows.push({ key: `older:${rows.length}`, label: "Load older receipts…", icon: { id: "ellipsis" }, target, click })
  }
  return [...rows, ...oldTraceRows(view, now)]
}

function lineRow(view: ProjectView, line: LedgerLine, now: number): Row {
  const target = { project: view.key, receipt: line.offset }
  const row = { key: String(line.offset), target, click: OPEN_LOG }
  if (line.integrity === "sealed") return { ...row, ...receiptLooks(view, line.receipt, target, now) }

  const tooltip = NOT_EVIDENCE[line.integrity]
  if (line.integrity === "damaged")
    return { ...row, label: "Damaged line", description: "not evidence", tooltip, icon: ICONS.warning }
  const { receipt } = line
  const claim = dotted("not evidence", `claims ${receipt.verdict}`, commandOf(receipt), when(receipt.at, now))
  return line.integrity === "altered"
    ? { ...row, label: "Altered line", description: claim, tooltip, icon: ICONS.warning }
    : { ...row, label: "History", description: claim, tooltip, icon: muted("history") }
}

function receiptLooks({ status, inDoubt }: ProjectView, receipt: Receipt, target: Target, now: number) {
  const stale = status !== null && isStale(receipt, status)
  const green = status?.state === "verified" && !inDoubt && status.changes[0]?.receipt?.id === receipt.id
  const icon = VERDICT_ICONS[receipt.verdict]
  const runs = runRows(receipt, target)
  return {
    // A new key folds its failures away once they are out of date.
    key: `${receipt.offset}${stale ? ":stale" : ""}`,
    label: `${verdictWord(receipt)}${stale ? " (stale)" : ""}`,
    description: dotted(commandOf(receipt), duration(timeOf(receipt)), when(receipt.at, now)),
    tooltip: lines(
      ...runs.map(({ label, description }) => `${label}: ${description}`),
      receipt.reason,
      receipt.failing?.old.length && !receipt.failing.new.length ? "No new failures." : null,
      stale && "The files or the settings have changed since.",
      `${SOURCES[receipt.source]}, ${new Date(receipt.at).toLocaleString()}`,
    ),
    icon: green ? { id: "pass-filled", color: GREEN } : stale ? muted(icon.id) : icon,
    expanded: !stale,
    children: [
      ...failureRows(receipt, target, { limit: MAX_FAILURES, isStale: stale }),
      ...(runs.length > 1 ? runs : []),
      ...notCheckedRows(receipt, target),
    ],
  }
}

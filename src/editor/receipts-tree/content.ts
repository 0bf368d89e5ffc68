import { type Failure, nameOf, type Verdict } from "../../protocol/checks"
import { type LedgerLine, type Receipt, timeOf } from "../../protocol/receipts"
import { isStale } from "../../protocol/status"
import type { Target } from "../commands/target"
import { GREEN, ICONS, muted, STATE_ICONS, type Icon } from "../icons"
import { age, dotted, duration, lines } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { ProjectView } from "../workspace/view"
import { commandOf, countsText, NOT_EVIDENCE, verdictWord } from "./describe"
import { oldTraceRows } from "./old-traces"

const MAX_FAILURES = 50
const OPEN_LOG = { command: "parallax.openReceipt", title: "Open Log" } as const
const SOURCES = { agent: "Run by the agent", auto: "Run automatically", person: "Run by you" }

const VERDICT_ICONS: Record<Verdict, Icon> = {
  pass: { id: "pass" },
  fail: ICONS.failed,
  skipped: { id: "debug-step-over" },
  unknown: STATE_ICONS.inconclusive,
}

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
  const claim = dotted("not evidence", `claims ${receipt.verdict}`, commandOf(receipt), age(receipt.at, now))
  return line.integrity === "altered"
    ? { ...row, label: "Altered line", description: claim, tooltip, icon: ICONS.warning }
    : { ...row, label: "History", description: claim, tooltip, icon: muted("history") }
}

function receiptLooks({ status, inDoubt }: ProjectView, receipt: Receipt, target: Target, now: number) {
  const stale = status !== null && isStale(receipt, status)
  const green = status?.state === "verified" && !inDoubt && status.changes[0]?.receipt?.id === receipt.id
  const icon = VERDICT_ICONS[receipt.verdict]
  const failures = receipt.failures.slice(0, MAX_FAILURES).map((failure) => failureRow(failure, receipt, target, stale))
  const more = receipt.failures.length - failures.length
  const runs = receipt.runs.map(({ check, verdict, counts, durationMs, isReused }) => ({
    label: nameOf(check),
    description: dotted(
      verdictWord({ verdict }),
      check.runsTests && countsText(counts),
      isReused ? "from an earlier run" : duration(durationMs),
    ),
  }))
  return {
    // A new key folds its failures away once they are out of date.
    key: `${receipt.offset}${stale ? ":stale" : ""}`,
    label: `${verdictWord(receipt)}${stale ? " (stale)" : ""}`,
    description: dotted(commandOf(receipt), duration(timeOf(receipt)), age(receipt.at, now)),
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
      ...failures,
      ...(more ? [{ key: "more", label: `${more} more in the log…`, target, click: OPEN_LOG }] : []),
      ...(runs.length > 1 ? runs.map((run) => ({ ...run, key: run.label, target, click: OPEN_LOG })) : []),
      ...notCheckedRows(receipt, target),
    ],
  }
}

function notCheckedRows({ notChecked = [] }: Receipt, target: Target): Row[] {
  if (notChecked.length === 0) return []
  const children = notChecked.map(({ what, why }) => ({
    key: what,
    label: what,
    description: why,
    tooltip: lines(what, why),
    target,
  }))
  const description = String(notChecked.length)
  return [{ key: "not-checked", label: "Not checked", description, icon: muted("debug-step-over"), target, children }]
}

function failureRow({ test, message, file, line }: Failure, receipt: Receipt, target: Target, stale: boolean): Row {
  const place = file && (line ? `${file}:${line}` : file)
  const old = test !== undefined && receipt.failing?.old.includes(test)
  return {
    key: `failure:${test ?? place}`,
    label: test ?? message,
    description: dotted(old && "failed before too", place),
    tooltip: lines(test, message, place),
    spoken: "failure",
    icon: old || stale ? muted("close") : { ...ICONS.failed, id: "close" },
    target: { ...target, location: file ? { file, line } : undefined },
    click: file ? { command: "parallax.openLocation", title: "Go to Line" } : OPEN_LOG,
  }
}

import { posix } from "node:path"
import { difference } from "es-toolkit"
import { describeProof } from "../../engine/verdicts"
import { PERSON } from "../../protocol/change"
import type { ReceiptSummary } from "../../protocol/receipts"
import { agentsWords, canOverride, markOf, type State, type Trace } from "../../protocol/status"
import type { Target } from "../commands/target"
import { undecidedIn } from "../findings"
import { iconOf, ICONS } from "../icons"
import { failureRows, notCheckedRows, runRows } from "../receipts-tree/parts"
import { gradeRows } from "../review/grade-words"
import { count, dotted, lines, when } from "../text"
import { actionRow, type Row } from "../tree/row"
import type { ProjectView } from "../workspace/view"
import { findingRow, rulingText } from "./findings"
import { stepsRow } from "./steps"

const MAX_FILES = 200
const MAX_FAILURES = 8
const COMPARING = { status: "running", note: "comparing" } as const
const NEEDS_A_RUN: State[] = ["unverified", "stale", "inconclusive"]
const SHOW_TRACE = { command: "parallax.showTrace", title: "Show Trace" } as const

function titleOf({ summary, preflight, session, edits }: Trace) {
  const given = summary ?? preflight?.criteria
  if (given !== undefined) return agentsWords(given)
  if (session === PERSON) return "Your own check"
  return edits.length > 0 ? "Change without a preflight" : "Check with no edits"
}

/** The newest change, with its evidence. What waits for the person is listed above it. */
export function changeRow(view: ProjectView, trace: Trace, now: number): Row {
  const { state, receipt, override, grades } = trace
  const target = { project: view.key, change: trace.id }
  const doubted = view.inDoubt && state === "verified"
  const marked = view.review?.graded.flatMap((file) => file.lines) ?? []
  const steps = trace.steps.map((step) => (doubted && step.id === "gate" ? { ...step, ...COMPARING } : step))
  // A consent that is still open has a row above, and one that was refused needs none.
  const findings = difference(trace.findings, undecidedIn(trace)).filter(({ kind }) => kind !== "needs-consent")
  const verify = actionRow("play", { command: "parallax.verify", title: "Verify Now" }, target)
  return {
    key: "change",
    label: doubted ? "Comparing" : markOf(trace),
    description: titleOf(trace),
    tooltip: lines(titleOf(trace), !doubted && trace.explanation, `Began at ${when(trace.openedAt, now)}`),
    icon: doubted ? ICONS.busy : iconOf(trace),
    context: canOverride(trace) ? "change.overridable" : "change",
    target,
    expanded: true,
    children: [
      ...(NEEDS_A_RUN.includes(state) ? [verify] : []),
      ...(receipt && state !== "checking" && !doubted ? receiptRows(trace, receipt, target) : []),
      ...(override ? [{ key: "ruled", label: "Override", description: rulingText(override), icon: ICONS.person }] : []),
      ...(view.inDoubt ? [] : gradeRows(grades, marked, target)),
      ...findings.map((finding) => findingRow(finding, target)),
      ...filesRows(view, trace, target),
      stepsRow(trace, steps, target),
    ],
  }
}

function receiptRows({ state, acceptableFailures }: Trace, receipt: ReceiptSummary, ofChange: Target): Row[] {
  const target = { ...ofChange, receipt: receipt.offset }
  const onOldCode = describeProof(receipt)
  const title = `Accept as ${acceptableFailures.length > 1 ? "Known Failures" : "a Known Failure"}…`
  const accept = actionRow("person", { command: "parallax.acceptKnownFailures", title }, target)
  return [
    ...failureRows(receipt, target, { limit: MAX_FAILURES }),
    ...runRows(receipt, target),
    ...(state === "failed" && acceptableFailures.length > 0 ? [accept] : []),
    ...(onOldCode ? [{ key: "proof", label: onOldCode, icon: { id: "beaker" } }] : []),
    ...notCheckedRows(receipt, target),
  ]
}

function filesRows({ review }: ProjectView, { edits }: Trace, target: Target): Row[] {
  const oldPaths = new Map(review?.files.map(({ path, from }) => [path, from]))
  const sourceOf = (path: string) => edits.find((edit) => edit.path === oldPaths.get(path))
  const sources = new Set(edits.flatMap(({ path }) => (oldPaths.get(path) && sourceOf(path)) || []))
  const files = edits.filter((edit) => !sources.has(edit))
  if (files.length === 0) return []
  const children = files.slice(0, MAX_FILES).map(({ path, before, after }): Row => {
    const folder = posix.dirname(path)
    const source = sourceOf(path)
    const what = source ? `renamed from ${source.path}` : !before ? "added" : !after ? "deleted" : ""
    return {
      key: path,
      label: posix.basename(path),
      description: dotted(folder !== "." && folder, what),
      tooltip: dotted(path, what || "modified"),
      file: path,
      context: after ? "file" : "file.deleted",
      target: { ...target, edit: { path, before: source?.before ?? before, after }, location: { file: path } },
      click: { command: "parallax.openDiff", title: "Compare with Baseline" },
    }
  })
  if (files.length > MAX_FILES)
    children.push({ key: "more", label: `${files.length - MAX_FILES} more…`, target, click: SHOW_TRACE })
  return [{ key: "files", label: count(files.length, "changed file"), icon: { id: "files" }, children }]
}

/** Changes that are over, each with the verdict that it ended with. None is green: that speaks of the present files. */
export function earlierRows({ key: project }: ProjectView, changes: Trace[], now: number): Row[] {
  const children = changes.map((trace): Row => {
    const { id, lastWord, openedAt } = trace
    return {
      key: id,
      label: lastWord.state === "idle" || lastWord.state === "ready" ? "Nothing changed" : markOf(lastWord),
      description: dotted(when(openedAt, now), titleOf(trace)),
      icon: lastWord.state === "verified" ? { id: "pass" } : { id: iconOf(lastWord).id },
      context: "earlier",
      target: { project, change: id },
      click: SHOW_TRACE,
    }
  })
  if (children.length === 0) return []
  const description = String(children.length)
  return [{ key: "earlier", label: "Earlier changes", description, icon: { id: "history" }, children }]
}

import { posix } from "node:path"
import { upperFirst } from "es-toolkit"
import { capped } from "../../base/words"
import { describeProof, diffLinesOf } from "../../engine/verdicts"
import { PERSON, type Ruling } from "../../protocol/change"
import type { FileEdit } from "../../protocol/content"
import {
  agentsWords,
  canOverride,
  isOpenQuestion,
  markOf,
  NEEDS_OK,
  type JudgedFinding,
  type Step,
  type Trace,
} from "../../protocol/status"
import type { Target } from "../commands/target"
import { FINDING_TITLES } from "../findings"
import { gradeRows } from "../review/grade-words"
import { iconOf, ICONS, muted, type Icon } from "../icons"
import { age, dotted, lines, count } from "../text"
import type { Row } from "../tree/row"
import type { ProjectView } from "../workspace/view"

const MAX_FILES = 200
const MAX_LINES = 30
const MAX_QUESTION_LINES = 6
const COMPARING = { status: "running", note: "comparing" } as const
const SHOW_TRACE = { command: "parallax.showTrace", title: "Show Trace" } as const

// A finished step is ticked but not green: only a verified change is.
export const STEP_LOOKS: Record<Step["status"], { icon: Icon; spoken: string }> = {
  pending: { icon: muted("circle-large-outline"), spoken: "pending" },
  running: { icon: ICONS.busy, spoken: "running" },
  done: { icon: { id: "check" }, spoken: "done" },
  failed: { icon: ICONS.failed, spoken: "failed" },
  attention: { icon: ICONS.warning, spoken: "needs attention" },
  "not-needed": { icon: muted("dash"), spoken: "not needed" },
}

function titleOf({ summary, preflight, session, edits }: Trace) {
  const given = summary ?? preflight?.criteria
  if (given !== undefined) return agentsWords(given)
  if (session === PERSON) return "Your own check"
  return edits.length > 0 ? "Change without a preflight" : "Check with no edits"
}

export function changeRow(view: ProjectView, trace: Trace, newest: boolean, now: number): Row {
  const target = { project: view.key, change: trace.id }
  const doubted = view.inDoubt && trace.state === "verified"
  const marked = view.review?.graded.flatMap((file) => file.lines) ?? []
  const word = newest || trace.state !== "idle" ? markOf(trace) : "Earlier"
  return {
    // A new key folds a change up once a newer one begins.
    key: `${trace.id}${newest ? ":newest" : ""}`,
    label: doubted ? "Comparing" : word,
    description: titleOf(trace),
    tooltip: lines(titleOf(trace), !doubted && trace.explanation, `Began ${age(trace.openedAt, now)}`),
    icon: doubted ? ICONS.busy : iconOf(trace),
    context: newest && canOverride(trace) ? "change.overridable" : "change",
    target,
    expanded: newest,
    children: [
      ...(newest ? questionRows(trace, target) : []),
      ...trace.findings.map((finding) => findingRow(finding, target)),
      ...(view.inDoubt ? [] : gradeRows(trace.grades, marked, target)),
      ...trace.steps.map((step) => stepRow(doubted && step.id === "gate" ? { ...step, ...COMPARING } : step, target)),
      ...evidenceRows(trace, target),
      ...(trace.edits.length ? [filesRow(trace.edits, target)] : []),
    ],
  }
}

const rulingText = (ruling: Ruling) =>
  `${ruling.accepted ? "Accepted" : "Rejected"}${ruling.reason && `: ${ruling.reason}`}`

function questionRows(trace: Trace, target: Target): Row[] {
  const rows: Row[] = []
  const add = (context: string, label: string, description: string, icon: Icon, children?: Row[]) =>
    rows.push({ key: context, context, label, description, icon, target, children })

  if (trace.editsStopped)
    add("stopped", "Edits stopped", "Three checks failed in a row", { ...ICONS.warning, id: "debug-pause" })
  if (trace.overrideRequested)
    add("override", "Override requested", "The agent asks to finish without a pass", ICONS.warning)
  else if (trace.override) add("override.ruled", "Override", rulingText(trace.override), { id: "person" })
  if (trace.state === "failed" && trace.acceptableFailures.length) {
    const description = `${count(trace.acceptableFailures.length, "test")} failed before this change too`
    add("knownFailures", "No new failures", description, ICONS.info, textRows(trace.acceptableFailures, target))
  }
  return rows
}

function findingLooks(finding: JudgedFinding) {
  const { ruling, blocking } = finding
  if (isOpenQuestion(finding)) return { standing: NEEDS_OK, icon: ICONS.question, context: "finding.open" }
  if (!ruling && blocking) return { standing: "Blocking finding", icon: ICONS.warning, context: "finding.open" }
  if (!ruling) return { standing: "Note", icon: ICONS.info, context: "note" }
  const context = ruling.accepted ? "finding.accepted" : "finding.rejected"
  return { standing: rulingText(ruling), icon: blocking ? ICONS.failed : { id: "person" }, context }
}

function findingRow(finding: JudgedFinding, target: Target): Row {
  const { file, line, ruling } = finding
  const place = file && (line ? `${file}:${line}` : file)
  const { standing, icon, context } = findingLooks(finding)
  const withNoPlace: Row["click"] =
    finding.kind === "needs-consent" ? { command: "parallax.chooseUnconfined", title: "Decide" } : SHOW_TRACE
  const click: Row["click"] = file ? { command: "parallax.openLocation", title: "Go to Line" } : withNoPlace
  const own = { ...target, finding: finding.id, location: file ? { file, line } : undefined }
  const details = [
    ...(finding.question ? capped(diffLinesOf(finding.question), MAX_QUESTION_LINES) : []),
    ...(finding.agentsReason ? [agentsWords(finding.agentsReason)] : []),
  ]
  return {
    key: `finding:${finding.id}`,
    label: FINDING_TITLES[finding.kind],
    description: dotted(ruling && standing, place, finding.message),
    tooltip: lines(finding.message, place, standing),
    spoken: ruling ? undefined : standing,
    icon,
    context,
    target: own,
    click,
    children: details.map((label, index) => ({ key: String(index), label, tooltip: label, target: own, click })),
    expanded: isOpenQuestion(finding),
  }
}

const stepRow = (step: Step, target: Target): Row => ({
  key: `step:${step.id}`,
  label: step.title,
  description: step.text !== null && step.id !== "gate" ? agentsWords(step.note) : step.note,
  tooltip: lines(
    dotted(step.title, step.id === "gate" || step.text === null ? step.note : ""),
    step.text && agentsWords(step.text),
  ),
  ...STEP_LOOKS[step.status],
  children: textRows(step.text ? agentsWords(step.text).split("\n") : [], target),
})

function textRows(texts: string[], target: Target): Row[] {
  const all = texts.filter((text) => text.trim())
  const shown = all.length > MAX_LINES ? [...all.slice(0, MAX_LINES), `${all.length - MAX_LINES} more…`] : all
  return shown.map((label, index) => ({ key: String(index), label, target, click: SHOW_TRACE }))
}

function evidenceRows({ receipt, score, state, decision }: Trace, target: Target): Row[] {
  const rows: Row[] = []
  const onOldCode = receipt && describeProof(receipt)
  if (onOldCode) rows.push({ key: "proof", label: onOldCode, icon: { id: "beaker" } })
  // Work that is under way, or that the user has edited since, would be graded F.
  if (score && (state === "verified" || (decision && state !== "stale")))
    rows.push({
      key: "score",
      label: "Coherence score",
      description: `${score.value} (${score.grade})`,
      icon: { id: "dashboard" },
      context: "score",
      target,
      children: score.parts.map(({ name, points, of }) => ({
        key: name,
        label: upperFirst(name),
        description: `${points} of ${of}`,
      })),
    })
  return rows
}

function filesRow(edits: FileEdit[], target: Target): Row {
  const children = edits.slice(0, MAX_FILES).map((edit): Row => {
    const folder = posix.dirname(edit.path)
    const what = !edit.before ? "added" : !edit.after ? "deleted" : ""
    return {
      key: edit.path,
      label: posix.basename(edit.path),
      description: dotted(folder !== "." && folder, what),
      tooltip: dotted(edit.path, what || "modified"),
      file: edit.path,
      context: edit.after ? "file" : "file.deleted",
      target: { ...target, edit, location: { file: edit.path } },
      click: { command: "parallax.openDiff", title: "Compare with Baseline" },
    }
  })
  if (edits.length > MAX_FILES) children.push(...textRows([`${edits.length - MAX_FILES} more…`], target))
  const description = String(edits.length)
  return { key: "files", label: "Changed files", description, icon: { id: "files" }, children, expanded: true }
}

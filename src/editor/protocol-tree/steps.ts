import { upperFirst } from "es-toolkit"
import { capped } from "../../base/words"
import { agentsWords, type Step, type Trace } from "../../protocol/status"
import type { Target } from "../commands/target"
import { type Icon, ICONS, muted } from "../icons"
import { dotted, lines } from "../text"
import type { Row } from "../tree/row"

const MAX_LINES = 30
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

/** The six steps and the score, folded into one row. */
export function stepsRow(trace: Trace, steps: Step[], target: Target): Row {
  const needed = steps.filter(({ status }) => status !== "not-needed")
  const done = needed.filter(({ status }) => status === "done")
  // Work that is under way, or that the user has edited since, would be graded F.
  const score = trace.state === "verified" || (trace.decision && trace.state !== "stale") ? trace.score : null
  const scoreRows = (score ? [score] : []).map(({ value, grade, parts }) => ({
    key: "score",
    label: "Coherence score",
    description: `${value} (${grade})`,
    icon: { id: "dashboard" },
    context: "score",
    target,
    children: parts.map(({ name, points, of }) => ({
      key: name,
      label: upperFirst(name),
      description: `${points} of ${of}`,
    })),
  }))
  return {
    key: "steps",
    label: "Steps",
    description: dotted(`${done.length} of ${needed.length} done`, score && `score ${score.value}`),
    icon: { id: "tasklist" },
    target,
    children: [...steps.map((step) => stepRow(step, target)), ...scoreRows],
  }
}

function stepRow({ id, title, status, note, text }: Step, target: Target): Row {
  const written = (text ? agentsWords(text).split("\n") : []).filter((line) => line.trim())
  return {
    key: id,
    label: title,
    description: text !== null && id !== "gate" ? agentsWords(note) : note,
    tooltip: lines(dotted(title, id === "gate" || text === null ? note : ""), text && agentsWords(text)),
    ...STEP_LOOKS[status],
    children: capped(written, MAX_LINES).map((label, at) => ({ key: String(at), label, target, click: SHOW_TRACE })),
  }
}

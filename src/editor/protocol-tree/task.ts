import { titleOf } from "../../engine/runs"
import { type StageView, type TaskStatus, type TaskView } from "../../protocol/task"
import type { Action, Target } from "../commands/target"
import { type Icon, ICONS } from "../icons"
import { lines } from "../text"
import type { Row } from "../tree/row"
import type { ProjectView } from "../workspace/view"
import { STEP_LOOKS } from "./steps"

const OPEN_PLAN: Action = { command: "parallax.task.openPlan", title: "Open Plan" }
const OPEN_RECEIPT: Action = { command: "parallax.task.openReceipt", title: "Open Receipt" }
const SHOW_DEBATE: Action = { command: "parallax.debate.show", title: "Show Review" }

// None is green: only a verified change is.
const TASK_ICONS: Record<TaskStatus, Icon> = {
  running: ICONS.busy,
  approval: { ...ICONS.warning, id: "person" },
  paused: { ...ICONS.warning, id: "debug-pause" },
  resting: { id: "debug-pause" },
  interrupted: { ...ICONS.warning, id: "debug-disconnect" },
  done: { id: "checklist" },
  dropped: { id: "close" },
}

/** The newest task, until it is dropped or later work has followed its receipt. */
export function taskRows({ key, task, status, inDoubt, questions = [], prompts = [] }: ProjectView): Row[] {
  const newest = status?.changes[0]
  const isPast = task?.receipt ? task.receipt.change !== newest?.id : newest && newest.session !== task?.session
  if (!task || task.status === "dropped" || (task.status === "done" && isPast)) return []
  // The agent stands still while an edit or a permission waits.
  const isHeld = task.status === "running" && questions.length + prompts.length > 0
  const target = { project: key, task: task.id }
  const [subject = "", ...body] = task.commitMessage?.split("\n") ?? []
  const why: Row = { key: "why", label: task.detail, icon: ICONS.info, target, click: OPEN_RECEIPT }
  const message: Row = {
    ...{ key: "message", label: "Commit message", description: subject, tooltip: [subject, ...body].join("\n") },
    ...{ icon: { id: "git-commit" }, context: "task.message", target, click: OPEN_RECEIPT },
  }
  function asShown(stage: StageView): StageView {
    if (isHeld && stage.status === "running") return { ...stage, status: "attention" }
    const isDoubted = inDoubt && stage.id === "receipt" && stage.status === "done"
    return isDoubted ? { ...stage, status: "running", note: "comparing" } : stage
  }
  return [
    {
      key: `task:${task.id}`,
      label: `Task: ${isHeld ? "Waiting for you" : task.headline}`,
      description: titleOf(task),
      tooltip: lines(task.outcome, task.detail),
      icon: TASK_ICONS[isHeld ? "approval" : task.status],
      context: `task.${task.status}`,
      target,
      expanded: true,
      children: [
        ...(task.stoppedByUser ? [why] : []),
        ...task.stages.map((stage) => stageRow(task, asShown(stage), target)),
        ...(subject ? [message] : []),
      ],
    },
  ]
}

function stageRow(task: TaskView, { id, title, status, note }: StageView, target: Target): Row {
  const debate = id === "review" ? task.reviews.at(-1)?.debate : undefined
  const clicks: Partial<Record<StageView["id"], Action>> = {
    ...(task.plan && { plan: OPEN_PLAN }),
    ...(debate && { review: SHOW_DEBATE }),
    receipt: OPEN_RECEIPT,
  }
  return {
    key: id,
    label: title,
    description: note,
    ...STEP_LOOKS[status],
    target: { ...target, debate },
    click: clicks[id],
  }
}

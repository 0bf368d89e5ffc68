/** All that waits for the person in one folder. The Protocol view lists these rows, and the status bar leads to them. */
import { posix } from "node:path"
import { uniq } from "es-toolkit"
import { some } from "../../base/words"
import { obstacleOf } from "../../engine/horizon"
import { titleOf } from "../../engine/runs"
import { type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import type { Feature, PlanView } from "../../protocol/horizon"
import type { Trace } from "../../protocol/status"
import type { TaskView } from "../../protocol/task"
import type { Action, Target } from "../commands/target"
import { undecidedIn } from "../findings"
import { ICONS } from "../icons"
import { duration } from "../text"
import { actionRow, type Row } from "../tree/row"
import type { FolderView, WaitingEdit } from "../workspace/view"
import { findingRow } from "./findings"

type Answer = [icon: string, title: string, command: Action["command"]]

/** VS Code shows a row's buttons only under the pointer, so each answer has a row of its own. */
function waiting(row: Row & { target: Target }, ...answers: Answer[]): Row {
  const answerRows = answers.map(([icon, title, command]) => actionRow(icon, { command, title }, row.target))
  return { icon: ICONS.waiting, ...row, children: [...(row.children ?? []), ...answerRows] }
}

export function waitingRows(view: FolderView): Row[] {
  const { key: project, questions = [], prompts = [], status, task, debates, plans } = view
  const [change] = status?.changes ?? []
  const ownDebates = debates.filter(({ id }) => id !== task?.waiting?.debate)
  return [
    ...questions.map((edit) => editRow(edit, project)),
    // An edit that waits here has a prompt in OpenCode too.
    ...(prompts.length > questions.length ? [promptRow(prompts, project)] : []),
    ...(change ? changeRows(view, change) : []),
    ...(status?.timedOutAfterMs ? [timeoutRow(status.timedOutAfterMs, project)] : []),
    ...(task ? taskRows(task, project) : []),
    ...ownDebates.flatMap((debate) => debateRows(debate, project)),
    ...plans.flatMap((plan) => planRows(plan, project)),
  ]
}

function editRow({ id, kind, paths }: WaitingEdit, project: string): Row {
  const row = {
    key: `edit:${id}`,
    description: some(paths.map((path) => posix.basename(path))),
    target: { project, review: { question: id } },
    click: { command: "parallax.showWaitingEdit", title: "Show the edit" } as const,
  }
  return kind === "edit"
    ? waiting(
        { ...row, label: "Edit to approve" },
        ["check", "Approve", "parallax.approveEdit"],
        ["close", "Reject…", "parallax.rejectEdit"],
      )
    : waiting(
        { ...row, label: "Edit waits for a save" },
        ["save", "Save and Continue", "parallax.approveEdit"],
        ["close", "Refuse the Edit", "parallax.rejectEdit"],
      )
}

function promptRow(permissions: string[], project: string): Row {
  const click = { command: "parallax.start", title: "Go to OpenCode" } as const
  const row = { key: "prompt", label: "OpenCode asks", description: `may it use ${some(uniq(permissions))}?` }
  return waiting({ ...row, target: { project }, click }, ["terminal", click.title, click.command])
}

function changeRows({ key: project, needsConsent }: FolderView, change: Trace): Row[] {
  const target = { project, change: change.id }
  const rows = undecidedIn(change).map((finding) => {
    const row = findingRow(finding, target)
    return finding.question
      ? waiting(row, ["check", "Approve", "parallax.approveQuestion"], ["close", "Reject", "parallax.rejectQuestion"])
      : waiting(row, ["check", "Accept…", "parallax.acceptFinding"], ["close", "Reject…", "parallax.rejectFinding"])
  })
  if (needsConsent) {
    const click = { command: "parallax.chooseUnconfined", title: "Decide" } as const
    const row = { key: "consent", label: "Runs need your consent", target, click }
    rows.push(waiting(row, ["shield", "Allow or Refuse…", click.command]))
  }
  if (change.editsStopped) {
    const row = { key: "stopped", label: "Edits stopped", description: "3 failures in a row", target }
    rows.push(waiting(row, ["debug-continue", "Resume Edits", "parallax.resumeEdits"]))
  }
  if (change.overrideRequested) {
    const tooltip = "The agent asks to finish without a pass."
    rows.push(
      waiting(
        { key: "override", label: "Override requested", tooltip, target },
        ["check", "Accept Without a Pass…", "parallax.acceptOverride"],
        ["close", "Reject…", "parallax.rejectOverride"],
      ),
    )
  }
  return rows
}

function timeoutRow(limitMs: number, project: string): Row {
  const description = `after ${duration(limitMs)}`
  const tooltip = `The check was stopped ${description}. Automatic checks are paused.`
  const click = { command: "parallax.extendTimeout", title: "Allow more time" } as const
  const row = { key: "timeout", label: "Check timed out", description, tooltip, target: { project }, click }
  return waiting(row, ["watch", "Allow More Time…", click.command])
}

const ANSWER: Answer = ["reply", "Answer…", "parallax.debate.answer"]
const SHOW_DEBATE: Action = { command: "parallax.debate.show", title: "Show the debate" }

function taskRows(task: TaskView, project: string): Row[] {
  if (!task.waiting || task.stoppedByUser) return []
  const { kind, sentence, debate } = task.waiting
  const row = { key: `task:${task.id}:${kind}`, tooltip: sentence, target: { project, task: task.id } }
  if (kind === "approval") {
    const click = { command: "parallax.task.approve", title: "Read the plan" } as const
    const plan = { ...row, label: "Plan to approve", description: titleOf(task), click }
    return [waiting(plan, ["note", "Read and Decide…", click.command])]
  }
  if (debate) {
    const target = { project, debate }
    return [waiting({ ...row, label: "Task asks", description: sentence, target, click: SHOW_DEBATE }, ANSWER)]
  }
  const click = { command: "parallax.task.openReceipt", title: "Show why" } as const
  return [
    waiting(
      { ...row, label: "Task paused", description: sentence, click },
      ["debug-continue", "Resume", "parallax.task.resume"],
      ["close", "Drop…", "parallax.task.drop"],
    ),
  ]
}

function debateRows({ id, kind, status, question }: DebateView, project: string): Row[] {
  if (status !== "waiting") return []
  const row = { key: `debate:${id}`, label: `${KIND_WORDS[kind]} asks`, description: question?.title }
  return [waiting({ ...row, target: { project, debate: id }, click: SHOW_DEBATE }, ANSWER)]
}

function planRows(
  { plan, status, needsPerson, isRunning, detail, awaitingApproval }: PlanView,
  project: string,
): Row[] {
  if (!needsPerson && !isRunning) return []
  const target = { project, plan: plan.setup.id }
  const rows = plan.features.flatMap((feature) => featureRows(feature, target))
  const click = { command: "parallax.horizon.openReport", title: "Open the report" } as const
  const row = { key: `plan:${plan.setup.id}`, description: detail, target, click }
  if (awaitingApproval.length > 0)
    rows.push(waiting({ ...row, label: "Horizon asks" }, ["thumbsup", "Approve", "parallax.horizon.approve"]))
  else if (status === "waiting")
    rows.push(waiting({ ...row, label: "Horizon waits" }, ["debug-continue", "Try Again", "parallax.horizon.resume"]))
  else if (needsPerson && plan.pause)
    rows.push(waiting({ ...row, label: "Horizon paused" }, ["debug-continue", "Resume", "parallax.horizon.resume"]))
  else if (needsPerson && rows.length === 0) rows.push(waiting({ ...row, label: "Horizon needs you" }))
  return rows
}

function featureRows(feature: Feature, ofPlan: Target): Row[] {
  const { id, name, status } = feature
  if (status !== "blocked" && status !== "flagged") return []
  const target = { ...ofPlan, feature: id }
  const click = { command: "parallax.horizon.openAudit", title: "Show why" } as const
  const why = obstacleOf(feature)
  const children = why ? [{ key: "why", label: why, target, click }] : []
  const row = { key: `feature:${ofPlan.plan}:${id}`, description: name, target, click, children }
  const skip: Answer = ["debug-step-over", "Skip", "parallax.horizon.skip"]
  return [
    status === "blocked"
      ? waiting({ ...row, label: "Feature blocked" }, ["unlock", "Unblock…", "parallax.horizon.unblock"], skip)
      : waiting(
          { ...row, label: "Feature flagged" },
          ["check", "Accept…", "parallax.horizon.accept"],
          ["debug-restart", "Retry Afresh", "parallax.horizon.retry"],
        ),
  ]
}

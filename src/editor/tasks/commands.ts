import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { titleOf } from "../../engine/runs"
import type { Order, Stage, TaskView } from "../../protocol/task"
import type { ProjectCall } from "../app"
import { agrees } from "../ask"
import { run } from "../commands/run"
import { closePage, showPage } from "../documents/rendered"
import { notify } from "../notify"
import { otherColumn } from "../tabs"
import { askOpenCode } from "../terminal/requests"
import { inert } from "../text"
import { type TaskPage, taskPageUri } from "./documents"
import { manageGoals } from "./goals"
import { freshTask, give, startFor } from "./orders"

const PATHS = [
  { label: "Plan First", description: "You approve a short plan before anything is edited", flags: {} },
  { label: "Plan and Debate", description: "A reviewer goes over the plan before you do", flags: { debate: true } },
  { label: "Build at Once", description: "No plan, for a small task", flags: { noPlan: true } },
]

const isUnfinished = (task: TaskView | undefined): task is TaskView =>
  task !== undefined && task.status !== "done" && task.status !== "dropped"

function agreesToDrop(task: TaskView, button: string) {
  const detail = `${task.headline}. ${inert(task.detail)}\n\nA dropped task cannot be resumed. The files stay as they are.`
  return agrees(inert(`Drop the unfinished task "${titleOf(task)}"?`), detail, button)
}

async function drop(call: ProjectCall) {
  const task = await freshTask(call)
  if (!isUnfinished(task) || (await agreesToDrop(task, "Drop Task"))) await give(call, { type: "drop", task: task.id })
}

/** A review's question has to be answered before the task can go on. */
async function resume(call: ProjectCall) {
  const { id, question, waiting } = await freshTask(call)
  if (question) return run("parallax.debate.answer", { project: call.project.key, debate: waiting?.debate })
  await give(call, { type: "resume", task: id })
}

async function newTask(call: ProjectCall, until?: Stage) {
  await call.project.refresh()
  const before = call.project.view.task
  // It is dropped only as the new one starts, so leaving off later loses nothing.
  if (isUnfinished(before) && !(await agreesToDrop(before, "Drop It for a New Task"))) return
  const title = until ? "Plan a Task" : "New Task"
  const prompt = "What should be true when it is done?"
  const outcome = await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true })
  if (!outcome?.trim()) return
  const paths = PATHS.filter(({ flags }) => !until || !flags.noPlan)
  const path = await vscode.window.showQuickPick(paths, {
    title,
    placeHolder: "Select how it begins",
    ignoreFocusOut: true,
  })
  if (!path) return
  await run("parallax.showProtocol")
  // If another task has begun meanwhile, the engine refuses to drop that one unasked.
  await give(call, { type: "start", outcome, until, task: before?.id ?? "", ...path.flags })
}

/** The approval is for the text that was shown, so a plan that is revised meanwhile is not approved unread. */
async function approve(call: ProjectCall) {
  const task = await freshTask(call)
  const { status, plan, waiting } = task
  const uri = taskPageUri("Plan", call.project.key, task)
  if (plan !== null && task.stage !== "plan") return notify.info("You have approved this plan already.")
  if (status !== "approval" || plan === null) throw new ParallaxError("No plan is waiting for approval.")
  await showPage(uri, otherColumn())
  const choices: (vscode.QuickPickItem & { order?: Order; debate?: string })[] = [
    ...(waiting?.debate
      ? [{ label: "Settle the Review's Points", description: "Your rulings go into the plan", debate: waiting.debate }]
      : []),
    { label: "Approve", description: "Build this plan", order: { type: "approve", plan } },
    { label: "Debate It", description: "A reviewer goes over it first", order: { type: "debate" } },
    { label: "Ask for Changes", description: "Tell the agent in OpenCode" },
  ]
  const picked = await vscode.window.showQuickPick(choices, { title: "Task Plan", ignoreFocusOut: true })
  if (!picked) return
  if (picked.debate) return run("parallax.debate.show", { project: call.project.key, debate: picked.debate })
  if (!picked.order) return showConversation(call)
  await closePage(uri)
  await give(call, { ...picked.order, task: task.id })
}

async function showConversation(call: ProjectCall) {
  const { app, project } = call
  const { id, session } = await freshTask(call)
  if (session && app.terminals.of(project)) await askOpenCode(call, { type: "show-session", session })
  await startFor(call, id)
}

async function copyMessage(call: ProjectCall) {
  const { commitMessage } = await freshTask(call)
  if (commitMessage === null) throw new ParallaxError("The task has no final receipt, and so no commit message yet.")
  await vscode.env.clipboard.writeText(commitMessage)
  vscode.window.setStatusBarMessage("Copied the commit message", 8000)
}

const ordering = (order: Order) => ({ inProject: (call: ProjectCall) => give(call, order) })

const opening = (page: TaskPage) => ({
  inProject: async (call: ProjectCall) => showPage(taskPageUri(page, call.project.key, await freshTask(call))),
})

export const TASK_COMMANDS = {
  "parallax.task.new": { inProject: (call: ProjectCall) => newTask(call) },
  "parallax.task.plan": { inProject: (call: ProjectCall) => newTask(call, "plan") },
  "parallax.task.approve": { inProject: approve },
  "parallax.task.debate": ordering({ type: "debate" }),
  "parallax.task.build": ordering({ type: "stage", stage: "build" }),
  "parallax.task.document": ordering({ type: "stage", stage: "document" }),
  "parallax.task.review": ordering({ type: "stage", stage: "review" }),
  "parallax.task.receipt": ordering({ type: "stage", stage: "receipt" }),
  "parallax.task.resume": { inProject: resume },
  "parallax.task.pause": ordering({ type: "pause" }),
  "parallax.task.drop": { inProject: drop },
  "parallax.task.openPlan": opening("Plan"),
  "parallax.task.openReceipt": opening("Receipt"),
  "parallax.goals": { inProject: manageGoals },
  "parallax.task.copyMessage": { inProject: copyMessage },
}

import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import type { Order, Stage, TaskView } from "../../protocol/task"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { closeTabs, otherColumn } from "../tabs"
import { askOpenCode } from "../terminal/requests"
import { planUri, receiptUri } from "./documents"
import { manageGoals } from "./goals"

const PATHS = [
  { label: "Plan First", description: "You approve a short plan before anything is edited", flags: {} },
  { label: "Plan and Debate", description: "A reviewer goes over the plan before you do", flags: { debate: true } },
  { label: "Build at Once", description: "No plan, for a small task", flags: { noPlan: true } },
]

async function freshTask({ project }: ProjectCall): Promise<TaskView> {
  await project.refresh()
  const { task, error } = project.view
  if (task) return task
  throw new ParallaxError(error ?? "There is no task here yet. Start one with Parallax: New Task.")
}

/** OpenCode submits no `--prompt` that is a bare command: its list of completions opens instead. */
const startFor = ({ project }: ProjectCall, id: string) =>
  run("parallax.start", { project: project.key, launch: { args: ["--prompt", `/task-resume ${id}`] } })

/** Records the order. If no OpenCode has the task, the folder's takes it up, and one is started if need be. */
async function give(call: ProjectCall, order: Order) {
  const { app, project } = call
  const { id } = await project.engine.tasks.order(order)
  if ((await freshTask(call)).status !== "interrupted") return
  if (!app.terminals.of(project)) return startFor(call, id)
  await askOpenCode(call, { type: "run-task" })
  app.terminals.of(project)?.show()
}

async function newTask(call: ProjectCall, until?: Stage) {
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
  await give(call, { type: "start", outcome, until, ...path.flags })
}

/** The approval is for the text that was shown, so a plan that is revised meanwhile is not approved unread. */
async function approve(call: ProjectCall) {
  const { status, plan } = await freshTask(call)
  if (status !== "approval" || plan === null) throw new ParallaxError("No plan is waiting for approval.")
  const uri = planUri(call.project.key)
  await vscode.window.showTextDocument(uri, { viewColumn: otherColumn() })
  const choices: (vscode.QuickPickItem & { order?: Order })[] = [
    { label: "Approve", description: "Build this plan", order: { type: "approve", plan } },
    { label: "Debate It", description: "A reviewer goes over it first", order: { type: "debate" } },
    { label: "Ask for Changes", description: "Tell the agent in OpenCode" },
  ]
  const picked = await vscode.window.showQuickPick(choices, { title: "Task Plan", ignoreFocusOut: true })
  if (!picked) return
  if (!picked.order) return showConversation(call)
  await closeTabs(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString())
  await give(call, picked.order)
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

const opening = (uriOf: (project: string) => vscode.Uri) => ({
  inProject: (call: ProjectCall) => freshTask(call).then(() => vscode.window.showTextDocument(uriOf(call.project.key))),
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
  "parallax.task.resume": ordering({ type: "resume" }),
  "parallax.task.pause": ordering({ type: "pause" }),
  "parallax.task.drop": ordering({ type: "drop" }),
  "parallax.task.openPlan": opening(planUri),
  "parallax.task.openReceipt": opening(receiptUri),
  "parallax.goals": { inProject: manageGoals },
  "parallax.task.copyMessage": { inProject: copyMessage },
}

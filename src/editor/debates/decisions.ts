import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { viewOf } from "../../engine/runs"
import { type DebateView, KIND_WORDS, OTHER_MEMBERS, type QuestionView } from "../../protocol/debate-view"
import { isOver } from "../../protocol/debate-words"
import type { TaskView } from "../../protocol/task"
import type { ProjectCall } from "../app"
import { give } from "../tasks/orders"
import { askOpenCode } from "../terminal/requests"
import { inert, oneLine } from "../text"
import { chosenDebate } from "./choose"
import { chooseMembers } from "./sets-picker"
import { lostTarget } from "./target"

const OTHER_COUNT = { title: "Another Number…", id: null }

const hasOpenPoints = ({ result }: DebateView) =>
  result?.type === "verdict" && result.deadlocks.some(({ ruling }) => !ruling)

export async function answer(call: ProjectCall): Promise<void> {
  const given = call.target.answer
  const none = "No question is open. It may have been answered in OpenCode."
  // The engine knows whether an answer that comes late is only a repeat.
  const fits = (view: DebateView) => given ?? view.question ?? (call.target.debate && hasOpenPoints(view))
  const view = await chosenDebate(call, fits, none)
  // A deadlock is answered in the panel, which has both positions.
  if (view && !given && !view.question) return call.app.debates.panels.show(call.project, view.id)
  const question = given?.question ?? view?.question?.id
  const choice = given?.choice ?? (view?.question ? await ask(view, view.question) : undefined)
  if (!view || question === undefined || choice === undefined) return
  const models = choice === OTHER_MEMBERS && view.question?.id === question ? await chooseMembers(call) : []
  if (!models) return
  const record = () => call.project.engine.debates.answer(view.id, question, choice, models)
  const task = await taskOf(call, view)
  await (task && !task.question ? record() : goOn(call, view, task, record))
}

/** The unfinished task that has yet to take this review's result. */
async function taskOf({ project }: ProjectCall, view: DebateView) {
  const task = await project.engine.tasks.store.newest()
  return task?.debate === view.id && !task.endedAt ? viewOf(task, null) : undefined
}

/** Has an OpenCode go on with the debate after `first`, unless one does. A task's review goes on with its task. */
function goOn(call: ProjectCall, { id }: DebateView, task: TaskView | undefined, first = async () => {}) {
  const { debates } = call.project.engine
  return debates.whileStarting(id, async () => {
    if (task) {
      await give(call, { type: "resume", task: task.id }, first)
      return call.project.view.task?.status === "running"
    }
    await first()
    return (await debates.get(id)).starting && Boolean(await askOpenCode(call, { type: "resume-debate", id }))
  })
}

async function ask(view: DebateView, { kind, title, details, choices }: QuestionView): Promise<string | undefined> {
  const explained = choices.map(
    ({ label, detail, recommended }) =>
      `${inert(label)}${recommended && !/recommended/i.test(label) ? " (recommended)" : ""}: ${inert(detail)}`,
  )
  const detail = [
    inert(`${KIND_WORDS[view.kind]}: ${view.title}`),
    ...details.map((text) => inert(text, 2000)),
    explained.join("\n"),
  ]
  const buttons: (vscode.MessageItem & { id?: string | null })[] = [
    ...choices.map(({ id, label }) => ({ id, title: inert(label) })),
    ...(kind === "continuation" ? [OTHER_COUNT] : []),
    // The usual Cancel would read as cancelling the debate.
    { title: "Decide Later", isCloseAffordance: true },
  ]
  const show = kind === "failure" ? vscode.window.showWarningMessage : vscode.window.showInformationMessage
  const pressed = await show(inert(title), { modal: true, detail: detail.join("\n\n") }, ...buttons)
  if (pressed?.id !== null) return pressed?.id
  return vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: "More Rounds",
    prompt: "How many more rounds?",
    validateInput: (text) => (/^[1-9]\d*$/.test(text.trim()) ? null : "Give a whole number above 0."),
  })
}

export async function cancel(call: ProjectCall): Promise<void> {
  const fits = ({ status }: DebateView) => !isOver(status) || (call.target.debate && status === "cancelled")
  const view = await chosenDebate(call, fits, "There is no debate to cancel: it has ended.")
  if (!view || view.status === "cancelled") return
  const detail = "Every member stops, and there is no result. A cancelled debate cannot be resumed."
  const buttons = [{ title: "Cancel Debate" }, { title: "Keep It", isCloseAffordance: true }]
  const pressed = await vscode.window.showWarningMessage(
    inert(`Cancel "${view.title}"?`),
    { modal: true, detail },
    ...buttons,
  )
  if (pressed === buttons[0]) await call.project.engine.debates.cancel(view.id)
}

export async function resume(call: ProjectCall): Promise<void> {
  const fits = ({ status }: DebateView) => status === "interrupted" || (call.target.debate && !isOver(status))
  const view = await chosenDebate(call, fits, "No debate is waiting to be resumed.")
  if (!view) return
  if (view.status !== "interrupted" || (await goOn(call, view, await taskOf(call, view))))
    call.app.debates.panels.show(call.project, view.id)
}

/** Records the user's ruling on a deadlock. A task acts on it. Any other is drafted in OpenCode's prompt, for them to send. */
export async function takeSide(call: ProjectCall): Promise<void> {
  const { app, project, target } = call
  if (!target.debate || !target.side) throw lostTarget()
  const { kind, title, result, task } = await project.engine.debates.get(target.debate)
  const deadlock = result?.type === "verdict" && result.deadlocks.find(({ finding }) => finding === target.finding)
  if (!deadlock) throw new ParallaxError("That point is not in deadlock.")
  await project.engine.debates.rule(target.debate, deadlock.finding, target.side)
  if (deadlock.ruling) return
  const open = await project.engine.tasks.store.newest()
  if (open?.id === task && !open.endedAt)
    return viewOf(open, null).status === "interrupted" ? give(call, { type: "resume", task }) : undefined
  const text = `On ${deadlock.finding} of the ${kind} review "${title}" (${deadlock.claim}) I side with the ${target.side}: ${deadlock[target.side]}`
  if (await askOpenCode(call, { type: "append-prompt", text: `${oneLine(text, 2000)} ` }))
    app.terminals.of(project)?.show()
}

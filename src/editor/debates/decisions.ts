import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { type DebateView, KIND_WORDS, type QuestionView } from "../../protocol/debate-view"
import { isOver } from "../../protocol/debate-words"
import type { ProjectCall } from "../app"
import { askOpenCode } from "../terminal/requests"
import { inert, oneLine } from "../text"
import { chosenDebate } from "./choose"

const OTHER_COUNT = { title: "Another Number…", id: null }

export async function answer(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(
    call,
    ({ question }) => question,
    "No question is open. It may have been answered in OpenCode.",
  )
  if (!view?.question) return
  const { question, choice } = call.target.answer ?? {
    question: view.question.id,
    choice: await ask(view, view.question),
  }
  if (choice === undefined) return
  const { debates } = call.project.engine
  await debates.answer(view.id, question, choice)
  if ((await debates.get(view.id)).status === "interrupted")
    await askOpenCode(call, { type: "resume-debate", id: view.id })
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
  const view = await chosenDebate(call, ({ status }) => !isOver(status), "There is no debate to cancel: it has ended.")
  if (!view) return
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
  const view = await chosenDebate(call, ({ status }) => status === "interrupted", "No debate is waiting to be resumed.")
  if (view && (await askOpenCode(call, { type: "resume-debate", id: view.id })))
    call.app.debates.panels.show(call.project, view.id)
}

/** Records the user's ruling on a deadlock, and drafts it in OpenCode's prompt. They read it and send it themselves. */
export async function takeSide(call: ProjectCall): Promise<void> {
  const { app, project, target } = call
  if (!target.debate || !target.side) return
  const { kind, title, result } = await project.engine.debates.get(target.debate)
  const deadlock = result?.type === "verdict" && result.deadlocks.find(({ finding }) => finding === target.finding)
  if (!deadlock) throw new ParallaxError("That point is not in deadlock.")
  await project.engine.debates.rule(target.debate, deadlock.finding, target.side)
  const text = `On ${deadlock.finding} of the ${kind} review "${title}" (${deadlock.claim}) I side with the ${target.side}: ${deadlock[target.side]}`
  if (await askOpenCode(call, { type: "append-prompt", text: `${oneLine(text, 2000)} ` }))
    app.terminals.of(project)?.show()
}

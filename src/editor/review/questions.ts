import * as vscode from "vscode"
import { some } from "../../base/words"
import type { App } from "../app"
import { pickOne } from "../ask"
import { targetIn } from "../commands/target"
import { inert } from "../text"
import type { Question } from "../workspace/questions"

/** The question that a button names or whose diff it is on, or else the one that the user picks. */
async function questionOf({ projects }: App, argument: unknown): Promise<Question | undefined> {
  const id = argument instanceof vscode.Uri ? argument.query : targetIn(argument)?.review?.question
  const items = projects.all
    .flatMap(({ questions }) => [...questions.open.values()])
    .filter((question) => question.id === (id ?? question.id))
    .map((question) => ({ label: inert(some(question.paths)), question }))
  return (await pickOne(items, { placeHolder: "Select an edit", none: "No such edit waits for you." }))?.question
}

export const showWaitingEdit = async (app: App, argument: unknown) => (await questionOf(app, argument))?.show()

export const approveEdit = async (app: App, argument: unknown) => (await questionOf(app, argument))?.approve()

export async function rejectEdit(app: App, argument: unknown): Promise<void> {
  const question = await questionOf(app, argument)
  if (question?.kind !== "edit") return question?.settle({ approved: false, reason: "" })
  const reason = await vscode.window.showInputBox({
    title: inert(`Reject the Edit of ${some(question.paths)}`),
    placeHolder: "Your reason, which the agent is told",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "Give a reason, so that the agent can do better."),
  })
  if (reason) question.settle({ approved: false, reason: reason.trim() })
}

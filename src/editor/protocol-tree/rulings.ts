import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import type { ProjectCall } from "../app"
import { pickOne } from "../ask"
import { requireTarget } from "../commands/target"
import { notify } from "../notify"
import { sendPrompt } from "../terminal/prompt"
import { count, inert } from "../text"
import { freshTrace } from "./traces"

export function answerQuestion(call: ProjectCall, accepted: boolean): Promise<void> {
  requireTarget(call.target.finding)
  return ruleOnFinding(call, accepted)
}

export async function ruleOnFinding(call: ProjectCall, accepted: boolean): Promise<void> {
  const { findings } = await freshTrace(call)
  const open = findings.filter(({ id, blocking }) => (call.target.finding ? id === call.target.finding : blocking))
  const items = open.map((finding) => ({
    label: inert(finding.message),
    description: inert(finding.file ?? ""),
    finding,
  }))
  const none = "No such finding is open. Its files may have changed."
  const picked = await pickOne(items, { placeHolder: "Select a finding", none })
  if (!picked) return
  const { id, message, question } = picked.finding
  const reason = question ? "" : await askReason(accepted ? "Accept Finding" : "Reject Finding", message)
  if (reason === undefined) return
  await call.project.engine.ruleOnFinding(id, accepted, reason)
  await call.project.refresh()
  if (accepted) return
  const ask = "I rejected a finding. Mend its cause, then verify again."
  const later = "The agent hears of it with your next message."
  notify.info(`Rejected. The edit stays until it is undone. ${later}`, {
    "Have OpenCode Mend It": () => sendPrompt(call.app, call.project, ask, later),
  })
}

export async function ruleOnOverride({ app, project }: ProjectCall, accepted: boolean): Promise<void> {
  const { explanation } = await freshTrace({ app, project, target: {} })
  const shown = project.view.status?.currentTrees ?? []
  const reason = await askReason(accepted ? "Accept Without a Pass" : "Reject Override", explanation)
  if (!reason) return
  await project.engine.ruleOnOverride(accepted, reason, shown)
  await project.refresh()
}

export async function acceptKnownFailures({ app, project }: ProjectCall): Promise<void> {
  const { acceptableFailures: names } = await freshTrace({ app, project, target: {} })
  if (!names.length) throw new ParallaxError("There are no known failures to accept.")
  const subject = `This holds for later changes too: ${names.join(", ")}`
  const shown = project.view.status?.currentTrees ?? []
  const reason = await askReason(`Accept ${count(names.length, "Known Failure")}`, subject)
  if (!reason) return
  await project.engine.acceptKnownFailures(reason, shown)
  await project.refresh()
}

export async function resumeEdits({ project }: ProjectCall): Promise<void> {
  await project.engine.resumeEdits()
  await project.refresh()
}

async function askReason(title: string, subject: string): Promise<string | undefined> {
  const reason = await vscode.window.showInputBox({
    title,
    prompt: inert(subject, 400),
    placeHolder: "Your reason, for the record",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "Give a reason. It is recorded with your decision."),
  })
  return reason?.trim()
}

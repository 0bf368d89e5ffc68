import * as vscode from "vscode"
import { lookAtConfinement } from "../../opencode/doctor/confinement"
import { UNCONFINED_QUESTION, UNCONFINED_RISK } from "../../protocol/confinement"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify } from "../notify"
import { inert } from "../text"
import type { Projects } from "../workspace/projects"

const ALLOW = "Allow Unconfined Runs"
const REFUSE = "Refuse"

/** The question itself, with its risk. Closing it answers nothing. */
export async function chooseUnconfined({ app, project }: ProjectCall): Promise<void> {
  const { engine } = project
  const lacksEvidence = project.view.status?.changes[0]?.findings.some(({ kind }) => kind === "needs-consent")
  const { detail: standing } = await lookAtConfinement(engine.workspace, app.terminals.envOf(project))
  const detail = `${inert(standing, 600)}\n\n${UNCONFINED_RISK}\n\nYour answer holds for ${inert(project.folder.name)} until you change it.`
  // The first button is the one that Enter presses.
  const choice = await vscode.window.showWarningMessage(UNCONFINED_QUESTION, { modal: true, detail }, REFUSE, ALLOW)
  if (!choice) return
  await engine.answerUnconfined(choice === ALLOW)
  await project.refresh()
  if (choice === ALLOW && lacksEvidence) await run("parallax.verify", { project: project.key })
}

/** Brings up the question once for each folder, reloads included. The Protocol view keeps the offer. */
export function offerUnconfined(projects: Projects, storage: vscode.Memento): vscode.Disposable {
  return projects.onDidChange(() => {
    for (const { key, name, needsConsent } of projects.views) {
      const offered = `unconfinedOffered.v1:${key}`
      if (!needsConsent || storage.get(offered)) continue
      void storage.update(offered, true)
      const message = `The old code and tests of ${name} cannot run confined, so some evidence is missing. Unconfined, they could harm your data.`
      notify.warning(message, { "Decide…": () => run("parallax.chooseUnconfined", { project: key }) })
    }
  })
}

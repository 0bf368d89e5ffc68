import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import { lookAtConfinement } from "../../opencode/doctor/confinement"
import { UNCONFINED_QUESTION, UNCONFINED_RISK } from "../../protocol/confinement"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify } from "../notify"
import { inert } from "../text"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"

const ALLOW = "Allow Unconfined Runs"
const REFUSE = "Refuse"

const waitingFinding = ({ view }: Project) =>
  view.status?.changes[0]?.findings.find(({ kind }) => kind === "needs-consent")

/** The question itself, with its risk. Closing it answers nothing. */
export async function chooseUnconfined({ app, project }: ProjectCall): Promise<void> {
  const { engine } = project
  const waiting = waitingFinding(project)
  const { detail: standing } = await lookAtConfinement(engine.workspace, app.terminals.envOf(project))
  const detail = `${inert(standing, 600)}\n\n${UNCONFINED_RISK}\n\nYour answer holds for ${inert(project.folder.name)} until you change it.`
  // The first button is the one that Enter presses.
  const choice = await vscode.window.showWarningMessage(UNCONFINED_QUESTION, { modal: true, detail }, REFUSE, ALLOW)
  if (!choice) return
  await engine.answerUnconfined(choice === ALLOW)
  await project.refresh()
  if (choice === ALLOW && waiting) await run("parallax.verify", { project: project.key })
}

async function offer({ engine, folder, key }: Project) {
  if ((await engine.unconfinedAnswer()) !== null) return
  const message = `The old code and tests of ${folder.name} cannot run confined, so some evidence is missing. Unconfined, they could harm your data.`
  notify.warning(message, { "Decide…": () => run("parallax.chooseUnconfined", { project: key }) })
}

/** Brings up the question once for each folder, reloads included. The finding's row keeps the offer. */
export function offerUnconfined(projects: Projects, storage: vscode.Memento): vscode.Disposable {
  return projects.onDidChange(() => {
    for (const project of projects.all) {
      const offered = `unconfinedOffered.v1:${project.key}`
      if (!waitingFinding(project) || storage.get(offered)) continue
      void storage.update(offered, true)
      offer(project).catch((error: unknown) => notify.error(messageOf(error)))
    }
  })
}

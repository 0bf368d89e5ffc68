import * as vscode from "vscode"
import { applyPlan } from "../../opencode/install/apply"
import { PREDECESSOR } from "../../opencode/install/identify"
import { placesInForce, type Where } from "../../opencode/install/places"
import { Plan } from "../../opencode/install/plan"
import { installsFolder } from "../../opencode/install/record"
import { isReadBy, readRegistrations } from "../../opencode/install/registrations"
import type { Environment } from "../../protocol/checks"
import { run } from "../commands/run"
import { notify, type Offers } from "../notify"
import type { Project } from "../workspace/project"

/** Names what OpenCode 1 will load that our plugin has to stand aside for. */
export async function warnOfClash(project: Project, env: Environment): Promise<void> {
  const where = { root: project.folder.uri.fsPath, env }
  const { ours, predecessor } = await readRegistrations(where)
  const listed = predecessor.entries.find((entry) => isReadBy("v1", entry))
  const copied = predecessor.files.find(({ loads }) => loads)
  const older = ours.find((entry) => entry.state === "older" && isReadBy("v1", entry))
  const file = listed?.file ?? copied?.path ?? older?.file
  if (!file) return

  const offers: Offers = {}
  if (copied ? copied.unmodified : listed) offers["Remove and Restart"] = () => removeAndRestart(project, where)
  offers["Open File"] = () => vscode.window.showTextDocument(vscode.Uri.file(file))
  const rival = listed || copied ? PREDECESSOR : "An older Parallax"
  notify.warning(
    `${rival} is installed in OpenCode (${file}), so this Parallax stands aside until it is removed.`,
    offers,
  )
}

async function removeAndRestart(project: Project, where: Where) {
  for (const place of await placesInForce(where)) {
    const plan = await Plan.for(place)
    plan.removePredecessor()
    await applyPlan(plan)
  }
  await run("parallax.restart", { project: project.key })
  notify.info(`Removed ${PREDECESSOR}. Backups are in ${installsFolder()}.`)
}

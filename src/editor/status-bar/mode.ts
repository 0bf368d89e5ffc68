import { upperFirst } from "es-toolkit"
import * as vscode from "vscode"
import { Mode } from "../../protocol/change"
import type { ProjectCall } from "../app"

const PURPOSES: Record<Mode, string> = {
  plan: "Read and plan. Edits are refused until you switch again",
  build: "Make changes and verify them",
  debug: "Find the cause of a failure before fixing it",
  horizon: "Hand your messages to the horizon agent, which plans and supervises long goals",
}

export async function switchMode({ project }: ProjectCall): Promise<void> {
  const items = Mode.options.map((mode) => ({
    label: upperFirst(mode),
    description: mode === project.view.status?.mode ? "current" : "",
    detail: PURPOSES[mode],
    mode,
  }))
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Select the agent's mode" })
  if (!picked) return
  if (!project.view.used) await project.engine.begin()
  await project.engine.setMode(picked.mode)
  await project.refresh()
}

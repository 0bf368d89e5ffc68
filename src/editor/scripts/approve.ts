import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { reviewScript, validateScripts } from "../../engine/packs"
import type { ProjectCall } from "../app"
import { notify } from "../notify"
import { inert } from "../text"

const STATES: Record<string, string> = {
  OK: "approved",
  CORRUPT_DATA: "changed or damaged",
  ESCALATE: "listed by an agent",
}

export async function approveScript({ project }: ProjectCall): Promise<void> {
  const { workspace } = project.engine
  const { scripts } = await validateScripts(workspace)
  if (scripts.length === 0) return notify.info("There are no scripts to approve. They go in .parallax/scripts/.")
  const items = scripts.map(({ name, status }) => ({
    name,
    label: inert(name),
    description: STATES[status] ?? "not approved",
  }))
  const picked = await vscode.window.showQuickPick(items, {
    title: "Approve a Script for Agents",
    ignoreFocusOut: true,
  })
  if (!picked) return
  const script = await reviewScript(workspace, picked.name)
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(script.file))
  if (document.isDirty)
    throw new ParallaxError(`${script.name} has unsaved changes. Save it, then approve it.`, "CONFLICT")
  // No dialog, so that the script can be read first.
  notify.warning(`Let agents run ${script.name} as it is now, without asking?`, {
    Approve: () => script.approve().then(() => notify.info(`Approved ${script.name}.`)),
  })
}

import * as vscode from "vscode"
import * as z from "zod"
import { AFTER_A_CHANGE, describeChosen, resetRole, setRole, showRoles } from "../../engine/packs"
import { priceWords } from "../../protocol/debate-words"
import { ConnectedModel } from "../../protocol/models"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify } from "../notify"
import { askOpenCode } from "../terminal/requests"
import { dotted, inert } from "../text"

const pick = <Item extends vscode.QuickPickItem>(placeHolder: string, items: readonly Item[]) =>
  vscode.window.showQuickPick(items, {
    title: "Models of Roles",
    placeHolder,
    matchOnDescription: true,
    ignoreFocusOut: true,
  })

const SCOPES = [
  { scope: "project", label: "For This Project", description: ".parallax/models.json" },
  { scope: "global", label: "For All My Projects", description: "~/.parallax/models.json" },
] as const

export async function chooseModel(call: ProjectCall): Promise<void> {
  const { workspace } = call.project.engine
  const roles = (await showRoles(workspace)).map(({ role, model, effort }) => ({
    role,
    label: role,
    description: inert(dotted(describeChosen(model), effort.value && `effort ${describeChosen(effort)}`)),
  }))
  const role = (await pick("Select a role", roles))?.role
  const listed = role && (await askOpenCode(call, { type: "list-models" }))
  if (!role || !listed) return
  const connected = z.array(ConnectedModel).parse(listed.reply)

  const chosen = await pick(`Select the model of ${role}`, [
    ...connected.map((model) => ({
      model,
      label: inert(model.name),
      description: inert(dotted(model.id, priceWords(model))),
    })),
    { model: null, label: "$(discard) Reset", description: "leave the model and effort to OpenCode" },
  ])
  if (!chosen) return
  const { model } = chosen
  const efforts = [
    { effort: undefined, label: "The Model's Default" },
    ...(model?.variants ?? []).map((effort) => ({ effort, label: inert(effort) })),
  ]
  const level = efforts.length > 1 ? await pick("Select the effort", efforts) : efforts[0]
  const scope = level && (await pick("Where should it apply?", SCOPES))?.scope
  if (!scope) return

  if (model) await setRole(workspace, scope, role, { model: model.id, effort: level.effort }, connected)
  if (!level.effort) await resetRole(workspace, scope, role, model ? "effort" : undefined)
  const now = (await showRoles(workspace)).find((one) => one.role === role)
  notify.info(`The model of ${role} is ${now && describeChosen(now.model)}. ${AFTER_A_CHANGE}`, {
    "Restart OpenCode": () => run("parallax.restart", { project: call.project.key }),
  })
}

import { mkdir, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { ParallaxError } from "../../../base/errors"
import { realPathOf } from "../../../base/files/paths"
import { columns, some } from "../../../base/words"
import { readConfigText, setJsonValue } from "../../../core/config/file"
import { parseConfig, parseSettings } from "../../../core/config/parse"
import type { Workspace } from "../../../core/journal/workspace"
import { MODELS_FILE } from "../../../core/store/paths"
import { configInForce } from "../../../core/tracking/config-in-force"
import { AUDITOR, SUPERVISOR, WORKER } from "../../../protocol/horizon"
import type { ConnectedModel } from "../../../protocol/models"
import { AgentRole, type ModelScope, ModelsFile, RoleSetting } from "../../../protocol/roles"

const TEMPLATE = '{\n  "version": 1,\n  "roles": {}\n}\n'

/** `config` is `horizon.models` in config.json. `opencode` means that Parallax sets nothing. */
type Origin = ModelScope | "config" | "opencode"
export interface Chosen {
  value: string | null
  origin: Origin
}
export interface RoleModel {
  role: AgentRole
  model: Chosen
  effort: Chosen
}

const fileOf = ({ paths }: Workspace, scope: ModelScope) =>
  join(scope === "project" ? paths.state : paths.home, MODELS_FILE)

/** In the home folder the project's file is the user's, which an agent could then change as if it were the project's. */
async function fileToChange(workspace: Workspace, scope: ModelScope) {
  const file = fileOf(workspace, scope)
  if (scope === "global" || (await realPathOf(file)) !== (await realPathOf(fileOf(workspace, "global")))) return file
  throw new ParallaxError(
    `${file} holds the models of all projects. Go to a project's folder, or have a person add --global.`,
    "ESCALATE",
  )
}

function rolesIn(file: string, text: string | null) {
  const { config, error } = parseSettings(ModelsFile, file, text)
  if (config) return config.roles
  throw new ParallaxError(error, "INVALID_INPUT")
}

async function readRoles(workspace: Workspace, scope: ModelScope) {
  const file = fileOf(workspace, scope)
  return rolesIn(file, await readConfigText(file))
}

async function horizonModels(workspace: Workspace): Promise<Partial<Record<AgentRole, string>>> {
  const { supervisor, worker, auditor } = parseConfig(await configInForce(workspace)).config?.horizon.models ?? {}
  return { [SUPERVISOR]: supervisor, [WORKER]: worker, [AUDITOR]: auditor }
}

/** Each role's model and effort, and where each comes from. */
export async function showRoles(workspace: Workspace): Promise<RoleModel[]> {
  const [config, project, global] = await Promise.all([
    horizonModels(workspace),
    readRoles(workspace, "project"),
    readRoles(workspace, "global"),
  ])
  return AgentRole.options.map((role) => {
    const layers = Object.entries({ config: { model: config[role] }, project: project[role], global: global[role] })
    function chosen(key: keyof RoleSetting): Chosen {
      const [origin = "opencode", setting] = (layers as [Origin, RoleSetting?][]).find(([, one]) => one?.[key]) ?? []
      return { value: setting?.[key] ?? null, origin }
    }
    return { role, model: chosen("model"), effort: chosen("effort") }
  })
}

export const describeChosen = ({ value, origin }: Chosen) =>
  value === null ? "OpenCode's choice" : `${value} (${origin === "config" ? "horizon.models" : origin})`

export const renderRoles = (roles: RoleModel[]) =>
  columns([
    ["role", "model", "effort"],
    ...roles.map(({ role, model, effort }) => [role, describeChosen(model), describeChosen(effort)]),
  ])

export const AFTER_A_CHANGE = "Restart OpenCode for it to take effect."

/** Sets what `setting` names and keeps the rest. With `connected`, only one of those models will do. */
export async function setRole(
  workspace: Workspace,
  scope: ModelScope,
  role: AgentRole,
  setting: RoleSetting,
  connected?: ConnectedModel[],
) {
  const parsed = RoleSetting.safeParse(setting)
  if (!parsed.success)
    throw new ParallaxError(`${parsed.error.issues[0]?.message}. Nothing was changed.`, "INVALID_INPUT")
  const { model, effort } = parsed.data
  if (!model && !effort) throw new ParallaxError("Give a model, an effort or both.", "INVALID_INPUT")
  const now = (await showRoles(workspace)).find((one) => one.role === role)
  if (model && now?.model.origin === "config")
    throw new ParallaxError(
      `horizon.models in .parallax/config.json sets the model of ${role}. The user can change or remove it there.`,
      "CONFLICT",
    )
  if (connected) requireConnected(connected, model ?? now?.model.value, effort)

  const file = await fileToChange(workspace, scope)
  if (scope === "project") await workspace.share(MODELS_FILE)
  else await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  if ((await readConfigText(file)) === null) await writeFile(file, TEMPLATE, { flag: "wx" })
  for (const [key, value] of Object.entries({ model, effort }))
    if (value) await setJsonValue(file, ["roles", role, key], value, (text) => rolesIn(file, text))
}

/** Without a role, all of them. With a `key`, only that value. */
export async function resetRole(workspace: Workspace, scope: ModelScope, role?: AgentRole, key?: keyof RoleSetting) {
  const file = await fileToChange(workspace, scope)
  for (const name of Object.keys(await readRoles(workspace, scope)))
    if (role === undefined || name === role)
      await setJsonValue(file, ["roles", name, ...(key ? [key] : [])], undefined, (text) => rolesIn(file, text))
}

function requireConnected(connected: ConnectedModel[], model: string | null | undefined, effort: string | undefined) {
  const found = connected.find(({ id }) => id === model)
  const ids = connected.map(({ id }) => id)
  if (model && !found) throw new ParallaxError(`${model} is not connected. These are: ${some(ids, 30)}.`, "UNAVAILABLE")
  if (effort && found && !found.variants.includes(effort))
    throw new ParallaxError(
      `${model} has no effort "${effort}". It has: ${found.variants.join(", ") || "none"}.`,
      "UNSUPPORTED",
    )
}

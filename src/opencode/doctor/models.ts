import { uniq } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { count } from "../../base/words"
import { backupsOf, BUILT_SET_SIZE, occupantOf, readSets } from "../../engine/debates"
import { showRoles } from "../../engine/packs"
import type { Workspace } from "../../engine/project"
import type { ConnectedModel } from "../../protocol/models"
import { broken, notApplicable, ok, unknown, warn } from "./rows"

/** What OpenCode said that it can reach. */
export interface Providers {
  models: ConnectedModel[]
  defaultModel: string | undefined
}

export const UNASKED = unknown("OpenCode did not list its providers.", "Mend the rows above first.")
const CONNECT = "Connect the provider with `opencode auth login`"
export const NOT_OFFERED = broken(
  "Its provider does not offer it, or is not connected.",
  `${CONNECT}, or name another model.`,
)

const ownModel = ({ models, defaultModel }: Providers) => defaultModel ?? models.find(({ isDefault }) => isDefault)?.id

/** Who would sit in a debate when no file names the members. */
function builtSet(providers: Providers) {
  const session = occupantOf(providers.models, ownModel(providers) ?? "")
  return backupsOf({ participants: [], sets: [] }, providers.models, session).slice(0, BUILT_SET_SIZE)
}

function faultOf({ models }: Providers, name: string, model: string, variant?: string) {
  const found = models.find(({ id }) => id === model)
  if (found) return !variant || found.variants.includes(variant) ? [] : `${name}: ${model} has no variant "${variant}".`
  const [provider] = model.split("/")
  const isConnected = models.some((one) => one.provider === provider)
  return `${name}: ${isConnected ? `${provider} does not offer ${model}` : `the provider of ${model} is not connected`}.`
}

export async function lookAtMembers({ paths }: Workspace, providers: Providers | null) {
  const { error, source, participants } = await readSets(paths)
  if (error) return broken(error, "Mend that file. No debate starts until then.")
  if (!providers) return source ? UNASKED : notApplicable("No file names any members.")
  if (participants.length === 0) {
    const members = builtSet(providers)
    if (members.length === 0) return warn("No provider is connected.", `${CONNECT}.`)
    const detail = `No file names any members, so a debate takes ${members.map(({ model }) => model).join(", ")}.`
    const vendors = uniq(members.flatMap(({ vendor }) => vendor ?? []))
    return ok(vendors.length > 1 ? detail : `${detail} A review by another vendor needs a second one.`)
  }
  const faults = participants.flatMap(({ id, model, variant }) => faultOf(providers, id, model, variant))
  if (faults.length === 0) return ok(`${count(participants.length, "member")} in ${source?.path}, all connected.`)
  return broken(faults.join(" "), `${CONNECT}, or correct ${source?.path}.`)
}

const chosenRoles = async (workspace: Workspace) =>
  (await showRoles(workspace)).flatMap(({ role, model, effort }) =>
    model.value ? { role, model: model.value, effort: effort.value ?? undefined } : [],
  )

export async function lookAtRoles(workspace: Workspace, providers: Providers | null) {
  const roles = await chosenRoles(workspace).catch(messageOf)
  if (typeof roles === "string") return broken(roles, "Mend that file.")
  if (roles.length === 0) return notApplicable("Every role takes the session's model.")
  if (!providers) return UNASKED
  const faults = roles.flatMap(({ role, model, effort }) => faultOf(providers, role, model, effort))
  if (faults.length > 0) return broken(faults.join(" "), `${CONNECT}, or choose another: see \`parallax models\`.`)
  return ok(`${roles.map(({ role, model }) => `${role}: ${model}`).join(", ")}.`)
}

/** The default model, the debate members' and the roles', each once. */
export async function modelsInUse(workspace: Workspace, providers: Providers) {
  const { participants } = await readSets(workspace.paths)
  const named = [
    ...(participants.length > 0 ? participants : builtSet(providers)),
    ...(await chosenRoles(workspace).catch(() => [])),
  ]
  return uniq([ownModel(providers) ?? [], named.map(({ model }) => model)].flat())
}

// The plugin's hooks know tools, permissions and models by OpenCode 1's names. This is the dictionary.
import { homedir } from "node:os"
import { matchesWildcard } from "../../engine/agent-host"
import type { ModelRef, PermissionRule } from "../plugin/opencode"
import type { Model, Rule } from "./api"

const TOOLS = new Map([
  ["shell", "bash"],
  ["subagent", "task"],
  ["patch", "apply_patch"],
])
const PATH = { path: "filePath" }
const ARGUMENTS = new Map<string, Record<string, string>>([
  ["read", PATH],
  ["write", PATH],
  ["edit", PATH],
  ["subagent", { agent: "subagent_type", sessionID: "task_id" }],
])
const HOME_IN_PATCH = /^([^\S\r\n]*\*\*\* (?:Add File|Update File|Delete File|Move to):\s*)~(?=\/)/gm

/** The name of a tool or a permission in OpenCode 1. */
export const oldName = (name: string) => TOOLS.get(name) ?? name

export const newAction = (permission: string) =>
  (permission !== "*" && [...TOOLS].find(([, old]) => matchesWildcard(old, permission))?.[0]) || permission

/** The permission that decides whether an agent has a tool at all. */
export const permissionOf = (tool: string) => (tool === "write" || tool === "patch" ? "edit" : oldName(tool))

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

/** A call's arguments by their old names, with `~/` resolved as OpenCode 2 resolves it. */
export function oldArgs(tool: string, input: unknown): unknown {
  if (!isRecord(input)) return input
  const args = { ...input }
  for (const [name, old] of Object.entries(ARGUMENTS.get(tool) ?? {})) {
    args[old] = input[name]
    delete args[name]
  }
  if (typeof args.filePath === "string") args.filePath = args.filePath.replace(/^~(?=\/)/, homedir)
  if (typeof args.patchText === "string")
    args.patchText = args.patchText.replace(HOME_IN_PATCH, (_, header: string) => header + homedir())
  return args
}

/** The input, with whatever a hook has changed in `args`. */
export function newInput(tool: string, input: unknown, args: unknown): unknown {
  const before = oldArgs(tool, input)
  if (!isRecord(input) || !isRecord(args) || !isRecord(before)) return input
  const names = Object.entries(ARGUMENTS.get(tool) ?? {})
  const changes = Object.entries(args)
    .filter(([old, value]) => before[old] !== value)
    .map(([old, value]) => [names.find(([, other]) => other === old)?.[0] ?? old, value] as const)
  return changes.length > 0 ? { ...input, ...Object.fromEntries(changes) } : input
}

export const oldRule = ({ action, resource, effect }: Rule): PermissionRule => ({
  permission: oldName(action),
  pattern: resource,
  action: effect,
})

export const newRule = ({ permission, pattern, action }: PermissionRule): Rule => ({
  action: newAction(permission),
  resource: pattern,
  effect: action,
})

const named = (variant: string | undefined) => (variant && variant !== "default" ? { variant } : {})

export const oldModel = ({ providerID, id, variant }: Model): ModelRef => ({
  providerID,
  modelID: id,
  ...named(variant),
})

export const newModel = ({ providerID, modelID, variant }: ModelRef): Model => ({
  providerID,
  id: modelID,
  ...named(variant),
})

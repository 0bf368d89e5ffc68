// OpenCode's permissions are ordered, and the last rule that matches wins.
import { omit } from "es-toolkit"
import { matchesWildcard } from "../../engine/agent-host"
import type { Permissions } from "./opencode"

export type Rules = Record<string, string>

export const rulesOf = (rules: string | Rules = {}): Rules => (typeof rules === "string" ? { "*": rules } : rules)

/** The rules of every entry that applies to `tool`. */
export const rulesFor = (permissions: Permissions, tool: string) =>
  Object.entries(permissions).flatMap(([name, rules]) => (matchesWildcard(tool, name) ? [rulesOf(rules)] : []))

/** Joins lists of rules. One that is given again moves to the end. */
export const inOrder = <Rule>(...lists: Record<string, Rule>[]): Record<string, Rule> =>
  lists.reduce((all, next) => ({ ...omit(all, Object.keys(next)), ...next }), {})

export const deny = (...names: string[]): Rules => Object.fromEntries(names.map((name) => [name, "deny"]))

/** An agent's grant would beat the user's global rule, so there is one only where they have none. */
export const mayAskQuestions = (global: Permissions = {}): Rules =>
  rulesFor(global, "question").length > 0 ? {} : { question: "allow" }

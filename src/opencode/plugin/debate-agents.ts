import { DEBATER, IMPLEMENTER, SYNTHESISER_AGENT } from "../../protocol/names"
import type { AgentConfig, OpenCodeConfig, Permissions } from "./opencode"
import { deny, inOrder, type Rules, rulesFor, rulesOf } from "./permissions"

const IMPLEMENTS = "Carries out a frozen plan, given its path"
/** Matches `task`. A rule of that very name would let a subagent start subagents of its own. */
const TASK = "tas?"
const WITHOUT_TASK = ["explore", IMPLEMENTER]
const READING = ["read", "grep", "glob", "list", "webfetch", "websearch"]
const SECRETS = { "*.env": "deny", "*.env.*": "deny" }

/** A member may read what the user's own rules allow without asking. Nobody is there to ask. */
export function readOnly(global: Permissions): Permissions {
  const reading = READING.map((tool): [string, Rules | string] => {
    const rules = Object.entries(inOrder({ "*": "allow" }, ...rulesFor(global, tool)))
    const unasked = Object.fromEntries(
      rules.map(([pattern, action]) => [pattern, action === "allow" ? action : "deny"]),
    )
    // OpenCode's interface does not start if these two have patterns.
    if (tool.startsWith("web")) return [tool, Object.values(unasked).includes("deny") ? "deny" : "allow"]
    return [tool, tool === "read" ? inOrder(unasked, SECRETS) : unasked]
  })
  return { "*": "deny", ...Object.fromEntries(reading) }
}

/** Agents that another plugin adds after us have no rule about members, so each call is checked too. */
export function refuseMembers(tool: string, args: unknown) {
  const agent = tool === "task" && (args as { subagent_type?: unknown } | null)?.subagent_type
  if (agent === DEBATER || agent === SYNTHESISER_AGENT) throw new Error(`Refused: ${agent} takes part in debates only.`)
}

export const hasOurImplementer = ({ agent }: OpenCodeConfig) => agent?.[IMPLEMENTER]?.description === IMPLEMENTS

/** Adds the agents of debates, and keeps them out of every other agent's `task` tool. */
export async function registerDebateAgents(config: OpenCodeConfig, promptOf: (name: string) => Promise<string>) {
  const agents = (config.agent ??= {})
  const global = config.permission ?? {}
  // Someone's own agent of this name is left as it is.
  const hasImplementer = agents[IMPLEMENTER]?.prompt === undefined || hasOurImplementer(config)

  for (const [name, agent] of Object.entries(agents)) {
    const theirs = agent?.permission ?? {}
    const inForce = inOrder(...rulesFor(global, "task"), ...rulesFor(theirs, "task"))
    // A rule by name would bring back a `task` tool that is denied as a whole.
    if (Object.entries(inForce).at(-1)?.join() === "*,deny" || WITHOUT_TASK.includes(name)) continue
    const mayImplement = !hasImplementer || name === "parallax" || IMPLEMENTER in rulesOf(theirs.task)
    const ours = deny(DEBATER, SYNTHESISER_AGENT, ...(mayImplement ? [] : [IMPLEMENTER]))
    agents[name] = { ...agent, permission: { ...theirs, [TASK]: ours } }
  }

  const hidden = async (name: string, permission: Permissions): Promise<AgentConfig> => ({
    description: "Used by Parallax's debates only",
    mode: "subagent",
    hidden: true,
    prompt: await promptOf(name),
    permission,
  })
  agents[DEBATER] = await hidden("debater", readOnly(global))
  agents[SYNTHESISER_AGENT] = await hidden("synthesiser", { "*": "deny" })
  if (!hasImplementer) return
  agents[IMPLEMENTER] = {
    mode: "subagent",
    prompt: await promptOf(IMPLEMENTER),
    ...agents[IMPLEMENTER],
    description: IMPLEMENTS,
    permission: {
      ...deny("task", "skill", "parallax_debate", "parallax_mode", "horizon_*"),
      ...agents[IMPLEMENTER]?.permission,
    },
  }
}

import { readFile } from "node:fs/promises"
import { fileURLToPath } from "node:url"
import { pickBy } from "es-toolkit"
import { IMPLEMENTER, WORKER } from "../../protocol/names"
import { registerCommands } from "./commands"
import { registerDebateAgents } from "./debate-agents"
import { HORIZON_AGENTS, registerHorizonAgents } from "./horizon-agents"
import type { OpenCodeConfig, Permissions } from "./opencode"
import { deny, inOrder, mayAskQuestions, rulesOf } from "./permissions"

export const GATED_AGENTS = ["parallax", WORKER]

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore"]
const OUR_SKILLS = "parallax-*"

const shipped = (path: string) => fileURLToPath(new URL(path, import.meta.url))

/** Adds our agents, skills and commands to the config in memory. Whatever the user has set wins. */
export async function register(config: OpenCodeConfig) {
  const agents = (config.agent ??= {})
  for (const name of new Set([...BUILT_IN_AGENTS, ...Object.keys(agents)])) {
    // A setting for our implementer, such as its model, has no prompt.
    const isOurs =
      [...GATED_AGENTS, ...HORIZON_AGENTS].includes(name) ||
      (name === IMPLEMENTER && agents[name]?.prompt === undefined)
    if (!isOurs) agents[name] = { ...agents[name], permission: hideOurs(agents[name]?.permission) }
  }
  agents.parallax = {
    description: "Makes changes and proves them: preflight, change, verify, receipt",
    mode: "primary",
    prompt: (await readFile(shipped("agents/parallax.md"), "utf8")).trim(),
    ...agents.parallax,
    permission: { ...mayAskQuestions(config.permission), ...agents.parallax?.permission },
  }
  const promptOf = async (name: string) => (await readFile(shipped(`agents/${name}.md`), "utf8")).trim()
  await registerDebateAgents(config, promptOf)
  await registerHorizonAgents(config, promptOf)
  config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), shipped("skills")] }
  registerCommands(config, await promptOf("drift-triage"))
}

/** A denied tool or skill is left out of the agent's requests. The last matching rule wins, so theirs by name go last. */
function hideOurs(theirs: Permissions = {}): Permissions {
  const skills = rulesOf(theirs.skill)
  const byName = <T>(rules: Record<string, T>) =>
    pickBy(rules, (_, name) => name.startsWith("parallax")) as typeof rules
  const skill = skills["*"] === "deny" ? skills : inOrder(skills, deny(OUR_SKILLS), byName(skills))
  return inOrder<Permissions[string]>({ ...theirs, skill }, deny("parallax_*"), byName(theirs))
}

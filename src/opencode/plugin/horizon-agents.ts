import { AUDITOR, SUPERVISOR, WORKER } from "../../protocol/names"
import { readOnly } from "./debate-agents"
import type { OpenCodeConfig, Permissions } from "./opencode"
import { deny, inOrder, mayAskQuestions } from "./permissions"

export const HORIZON_AGENTS = [SUPERVISOR, WORKER, AUDITOR]

/** Adds Horizon's agents, and keeps its tools out of every other agent's requests. */
export async function registerHorizonAgents(config: OpenCodeConfig, promptOf: (name: string) => Promise<string>) {
  const agents = (config.agent ??= {})
  const global = config.permission ?? {}
  for (const [name, agent] of Object.entries(agents)) {
    if (!HORIZON_AGENTS.includes(name))
      agents[name] = { ...agent, permission: inOrder(agent?.permission ?? {}, deny("horizon_*")) }
  }
  // The user's settings win, except over what a role may never do.
  async function add(name: string, settings: object, never: Permissions, defaults: Permissions = {}) {
    const permission = inOrder({ ...defaults, ...agents[name]?.permission }, never)
    agents[name] = { prompt: await promptOf(name), ...settings, ...agents[name], permission }
  }
  await add(
    SUPERVISOR,
    { description: "Takes a long goal through a plan, workers and audits", mode: "primary" },
    // What it wrote through a shell or a subagent would be no worker's change, and so would go unjudged.
    deny(
      "edit",
      "bash",
      "task",
      "parallax_preflight",
      "parallax_verify",
      "parallax_receipt",
      "parallax_trace",
      "parallax_mode",
      "parallax_memory",
      "parallax_code",
      "parallax_goal",
      "parallax_model",
    ),
    { ...deny("todowrite"), ...mayAskQuestions(global) },
  )
  // Hidden primary agents are in no `task` tool's list and in no menu.
  const hidden = { description: "Started by Horizon only", mode: "primary", hidden: true }
  await add(WORKER, hidden, deny("task", "question", "horizon_*", "parallax_mode", "parallax_model", "parallax_debate"))
  await add(AUDITOR, hidden, { ...readOnly(global), horizon_feature: "allow" })
}

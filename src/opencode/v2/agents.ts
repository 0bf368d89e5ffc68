import { matchesWildcard } from "../../engine/agent-host"
import { modelRef } from "../plugin/models"
import type { AgentConfig, OpenCodeConfig, PermissionRule } from "../plugin/opencode"
import { rulesOf } from "../plugin/permissions"
import type { Agent, Api, Effect, Evaluation, ModelRequest } from "./api"
import { newModel, newRule, oldName, oldRule, permissionOf } from "./names"

/** Stands for every agent of OpenCode's, the user's or another plugin's that the config does not name. */
const ANY_OTHER = "*"
const STRICTNESS: Effect[] = ["allow", "ask", "deny"]
/** These permissions decide what an agent's requests list. */
const LISTED = ["skill", "task"]

/** OpenCode 2 shows no plugin the user's config, so the `config` hook starts from this. */
export const emptyConfig = (): OpenCodeConfig => ({ agent: { [ANY_OTHER]: {} } })

const rulesIn = ({ permission = {} }: AgentConfig = {}): PermissionRule[] =>
  Object.entries(permission).flatMap(([name, rules]) =>
    Object.entries(rulesOf(rules)).map(([pattern, action]) => ({
      permission: name,
      pattern,
      action: action as Effect,
    })),
  )

function deniesWholly(rules: PermissionRule[], name: string) {
  const last = rules.findLast(({ permission }) => matchesWildcard(name, permission))
  return last?.pattern === "*" && last.action === "deny"
}

/**
 * Our agents, and our rules for all agents. OpenCode 2 puts the user's global rules after a plugin's, where an `allow`
 * would undo what a role may never do. So ours are applied in hooks, and there they only ever tighten.
 */
export class Agents {
  private readonly configs: Map<string, AgentConfig | undefined>
  /** Rules by which the user gives one of our tools or skills to an agent of theirs. */
  private readonly grants = new Map<string, PermissionRule[]>()
  private finishing: Promise<unknown> | undefined

  constructor(
    private readonly api: Api,
    config: OpenCodeConfig,
  ) {
    this.configs = new Map(Object.entries(config.agent ?? {}))
  }

  isOurs(agent: string) {
    return this.configs.get(agent)?.prompt !== undefined
  }

  async register() {
    await this.api.permission.hook("evaluate", (evaluation) => this.tighten(evaluation))
    await this.api.agent.transform((agents) => {
      for (const [name, config = {}] of this.configs) {
        if (!this.isOurs(name)) continue
        const { prompt, description, mode = "all", hidden = false } = config
        agents.update(name, (agent) => {
          Object.assign(agent, { system: prompt, description, mode, hidden })
          agent.permissions.push(...rulesIn(config).map(newRule))
          this.setModel(agent)
        })
      }
    })
  }

  /** The user's agents are added after every plugin has loaded, so only a later transform sees them. */
  finishRegistering() {
    return (this.finishing ??= this.api.agent.transform((agents) => {
      for (const { id } of agents.list())
        agents.update(id, (agent) => {
          this.hide(agent)
          this.setModel(agent)
        })
    }))
  }

  lacks(agent: string, tool: string) {
    return deniesWholly(this.rulesOf(agent), permissionOf(tool))
  }

  removeTools({ agent, tools }: ModelRequest) {
    for (const tool of Object.keys(tools)) if (this.lacks(agent, tool)) delete tools[tool]
  }

  /** All that holds for an agent, as far as a list in which the last match wins can say it. */
  rulesInForce({ id, permissions }: Agent): PermissionRule[] {
    const shell: PermissionRule[] = this.lacks(id, "shell")
      ? [{ permission: "bash", pattern: "*", action: "deny" }]
      : []
    return [...permissions.map(oldRule), ...shell]
  }

  private rulesOf(agent: string) {
    return [...rulesIn(this.configs.get(agent) ?? this.configs.get(ANY_OTHER)), ...(this.grants.get(agent) ?? [])]
  }

  private setModel(agent: Agent) {
    const { model, variant } = this.configs.get(agent.id) ?? {}
    if (typeof model === "string") agent.model = newModel(modelRef(model, typeof variant === "string" ? variant : null))
  }

  private hide(agent: Agent) {
    const theirs = agent.permissions.map(oldRule)
    const namesOurs = ({ permission, pattern }: PermissionRule) =>
      (permission === "skill" ? pattern : permission).startsWith("parallax")
    this.grants.set(agent.id, this.isOurs(agent.id) ? [] : theirs.filter(namesOurs))
    // A rule by name would bring back a tool that is denied as a whole.
    for (const name of LISTED.filter((one) => !deniesWholly(theirs, one))) {
      const rules = this.rulesOf(agent.id).filter(({ permission }) => matchesWildcard(name, permission))
      agent.permissions.push(...rules.map((rule) => newRule({ ...rule, permission: name })))
    }
  }

  private tighten(evaluation: Evaluation) {
    const rules = this.rulesOf(evaluation.agent ?? ANY_OTHER)
    const name = oldName(evaluation.action)
    const ours = evaluation.resources.map(
      (resource) =>
        rules.findLast(
          ({ permission, pattern }) => matchesWildcard(name, permission) && matchesWildcard(resource, pattern),
        )?.action,
    )
    const effect = STRICTNESS.findLast((one) => one === evaluation.effect || ours.includes(one)) ?? "deny"
    // An agent that has only what is listed works with nobody there to ask.
    const isUnattended = rules.some(({ permission, action }) => permission === "*" && action === "deny")
    evaluation.effect = effect === "ask" && isUnattended ? "deny" : effect
  }
}

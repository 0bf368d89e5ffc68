import { thisProcess } from "../../base/process/owner"
import { type Inheritance, matchesWildcard } from "../../engine/agent-host"
import type { Actor } from "../../protocol/requests"
import type { ShellRule } from "../../protocol/rights"
import { GATED_AGENTS } from "./agents"
import type { AgentInfo, MessageInfo, SessionInfo } from "./opencode"

interface Directory {
  agents(): Promise<AgentInfo[]>
  findSession(id: string): Promise<SessionInfo | null>
}

export const inherited = (parent: SessionInfo | null, inherits: Inheritance) =>
  (parent?.rules ?? []).filter(({ action }) => inherits === "all" || action === "deny")

/** Who is behind each of OpenCode's sessions. */
export class Sessions {
  /** An `implementer` joins them only where it is ours, and not the user's own. */
  readonly gatedAgents = new Set(GATED_AGENTS)
  private readonly owner = thisProcess()
  private readonly parents = new Map<string, string | undefined>()
  private readonly prompts = new Map<string, MessageInfo>()

  constructor(private readonly host: Directory) {}

  notePrompt(message: MessageInfo) {
    this.prompts.set(message.sessionID, message)
  }

  /** A message without these would drop the session to the default agent. */
  settingsOf(session: string) {
    const { agent, model } = this.prompts.get(session) ?? {}
    return { agent, model }
  }

  /** A subagent acts for the nearest gated session above it, or else for the topmost. */
  async actorOf(sessionID: string): Promise<Actor> {
    for (let session = sessionID; ;) {
      const gated = this.gatedAgents.has((await this.agentOf(session)) ?? "")
      const parent = gated ? undefined : await this.parentOf(session)
      if (!parent) return { session, gated, subagent: session !== sessionID, owner: this.owner }
      session = parent
    }
  }

  /** What the session's own `bash` calls would be held to. */
  async shellRules(session: string, agentName?: string, inherits: Inheritance = "all"): Promise<ShellRule[]> {
    const [agents, info, name] = await Promise.all([
      this.host.agents(),
      this.fetch(session),
      agentName ?? this.agentOf(session),
    ])
    const agent = agents.find((one) => one.name === name)
    return [...(agent?.rules ?? []), ...inherited(info, inherits)]
      .filter(({ permission }) => matchesWildcard("bash", permission))
      .map(({ pattern, action }) => ({ pattern, action }))
  }

  private async agentOf(session: string) {
    return this.prompts.get(session)?.agent ?? (await this.fetch(session)).agent
  }

  private async parentOf(session: string) {
    return this.parents.has(session) ? this.parents.get(session) : (await this.fetch(session)).parent
  }

  private async fetch(id: string): Promise<SessionInfo> {
    const found = await this.host.findSession(id)
    if (!found) throw new Error(`OpenCode did not say whose session ${id} is. Try again.`)
    this.parents.set(id, found.parent)
    return found
  }
}

import { randomUUID } from "node:crypto"
import { isDeepStrictEqual } from "node:util"
import type { Hooks, MessageInfo, Part, PromptBody } from "../plugin/opencode"
import type { Api, ModelRequest, Prompt, PromptEvent } from "./api"
import { newModel, oldModel } from "./names"

const textOf = (parts: Part[]) => parts.flatMap(({ text }) => text || []).join("\n\n")

/** Shows each message to the `chat.message` hook, and carries out what the hook changes. */
export class Prompts {
  hooks: Hooks = {}
  /** Marks the messages that `send` has shown to the hook already. */
  private readonly mark = randomUUID()
  /** The agent of each turn under way, as the hook was told it. */
  private readonly agents = new Map<string, string>()
  /** Sessions with a message that asks for no reply, and that no step has read yet. */
  readonly waiting = new Set<string>()
  /** Children that were moved to another folder. That folder's instance of the plugin follows them. */
  readonly elsewhere = new Set<string>()

  constructor(private readonly api: Api) {}

  agentOf(session: string) {
    return this.agents.get(session)
  }

  /** A message from the user, or from OpenCode to a subagent. */
  async onPrompt({ sessionID, messageID, prompt, metadata }: PromptEvent) {
    if (metadata?.parallax === this.mark) return
    prompt.text = await this.admit(sessionID, messageID, { parts: [{ type: "text", text: prompt.text }] })
  }

  async send(sessionID: string, body: PromptBody, attachments: Omit<Prompt, "text"> = {}) {
    const { session } = this.api
    if (body.noReply) {
      const text = textOf(body.parts.filter(({ ignored }) => !ignored))
      if (!text) return
      await session.prompt({ sessionID, text, metadata: { parallax: this.mark }, resume: false })
      this.waiting.add(sessionID)
      return
    }
    const isHere = !this.elsewhere.has(sessionID)
    if (!isHere && body.agent) await session.switchAgent({ sessionID, agent: body.agent })
    if (!isHere && body.model) await session.switchModel({ sessionID, model: newModel(body.model) })
    const text = isHere ? await this.admit(sessionID, randomUUID(), body) : textOf(body.parts)
    await session.prompt({ ...attachments, sessionID, text, metadata: { parallax: this.mark } })
  }

  /** A turn can also begin with no message, as when background work ends, and its agent can be switched midway. */
  async beforeStep({ sessionID, agent, model }: ModelRequest) {
    this.waiting.delete(sessionID)
    if (this.agents.get(sessionID) === agent) return
    const message: MessageInfo = { id: randomUUID(), sessionID, role: "user", agent, model: oldModel(model) }
    this.agents.set(sessionID, agent)
    await this.announce(message, [])
  }

  onIdle(session: string) {
    this.agents.delete(session)
  }

  /** Gives the text to send. What the hook adds for the model alone goes ahead of it, as a message of its own. */
  private async admit(sessionID: string, id: string, body: PromptBody) {
    const { session } = this.api
    const [present, { data: agents }] = await Promise.all([session.get({ sessionID }), this.api.agent.list()])
    // A session that names no agent runs the default one.
    const usualAgent = present.agent ?? agents[0]?.id
    const agent = body.agent ?? usualAgent
    const agentsModel = agents.find((one) => one.id === agent)?.model
    const usual = present.model ?? agentsModel ?? (await this.api.model.default()).data
    const chosen = (agent !== present.agent && agentsModel) || usual
    const asked = body.model ?? (chosen ? oldModel(chosen) : undefined)
    const message: MessageInfo = { id, sessionID, role: "user", agent, model: asked }
    const parts = [...body.parts]
    await this.announce(message, parts)

    if (message.agent) this.agents.set(sessionID, message.agent)
    if (message.agent && message.agent !== usualAgent) await session.switchAgent({ sessionID, agent: message.agent })
    const model = message.model && newModel(message.model)
    const isUsual = usual && isDeepStrictEqual(model, newModel(oldModel(usual)))
    if (model && !(isUsual && (present.model || !agentsModel))) await session.switchModel({ sessionID, model })
    const text = textOf(parts.filter(({ synthetic }) => !synthetic))
    const notes = textOf(parts.filter(({ synthetic }) => synthetic))
    if (text && notes) await session.synthetic({ sessionID, text: notes, resume: false })
    return text || notes
  }

  private async announce(message: MessageInfo, parts: Part[]) {
    await this.hooks["chat.message"]?.({ sessionID: message.sessionID }, { message, parts })
  }
}

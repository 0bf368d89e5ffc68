import { setTimeout as sleep } from "node:timers/promises"
import { sortBy } from "es-toolkit"
import type { Failure, NewSession, PermissionAnswer } from "../../engine/agent-host"
import { OpenCodeHost, type Toast } from "../plugin/host"
import { connectedModel, sessionModel } from "../plugin/models"
import type { PermissionRule, PromptBody, SessionInfo } from "../plugin/opencode"
import { replyOf } from "../plugin/replies"
import { nextReply } from "./activity"
import type { Agent, Api, Session } from "./api"
import { newRule, oldModel, oldRule } from "./names"
import type { Prompts } from "./prompts"
import type { Screen } from "./screen"

/** How long the events of a run may lag behind its end. */
const EVENT_LAG_MS = 3000

const sessionOf = ({ id, parentID, agent, model, permissions = [] }: Session): SessionInfo => ({
  id,
  parent: parentID,
  agent,
  model: model && sessionModel(oldModel(model)),
  rules: permissions.map(oldRule),
})

export class OpenCode2 extends OpenCodeHost {
  constructor(
    private readonly api: Api,
    private readonly prompts: Prompts,
    private readonly screen: Screen,
    private readonly rulesOf: (agent: Agent) => PermissionRule[],
  ) {
    super()
  }

  /** Its interface is another process, which comes and goes. */
  get hasInterface() {
    return this.screen.isAttached
  }

  version() {
    return Promise.resolve(this.api.app.version)
  }

  async agents() {
    const { data } = await this.api.agent.list()
    return data.map((agent) => ({ name: agent.id, hasModel: Boolean(agent.model), rules: this.rulesOf(agent) }))
  }

  async models() {
    const { api } = this
    const [providers, models, usual] = await Promise.all([api.provider.list(), api.model.list(), this.defaultModel()])
    const newestFirst = sortBy(models.data, [({ time }) => -time.released])
    return providers.data.flatMap((provider) =>
      newestFirst
        .filter(({ providerID, enabled, capabilities }) => providerID === provider.id && enabled && capabilities.tools)
        .map(({ id, modelID, name, family = "", cost, variants }) =>
          connectedModel({
            id: `${provider.id}/${id}`,
            name,
            provider: provider.id,
            providerName: provider.name,
            aliases: [modelID, family],
            variants: variants.map((variant) => variant.id),
            cost: cost.find(({ tier }) => !tier),
            isDefault: usual === `${provider.id}/${id}`,
          }),
        ),
    )
  }

  async findSession(sessionID: string) {
    const found = await this.api.session.get({ sessionID }).catch(() => null)
    // A session in which nothing has been said has no agent yet, and the caller may choose one.
    return found && sessionOf({ ...found, agent: found.agent ?? this.prompts.agentOf(sessionID) })
  }

  async deleteSession(sessionID: string) {
    await this.api.session.remove({ sessionID })
  }

  /** A plugin cannot ask for that. OpenCode 2 closes a folder by itself, once that has been idle for long enough. */
  closeFolder() {
    return Promise.resolve()
  }

  send(session: string, body: PromptBody) {
    return this.prompts.send(session, body)
  }

  async cancel(sessionID: string) {
    await this.api.session.interrupt({ sessionID })
  }

  async answerPermission(sessionID: string, requestID: string, { reply, message }: PermissionAnswer) {
    await this.api.permission.reply({ sessionID, requestID, decision: reply, message })
  }

  show(id: string) {
    return this.screen.show({ type: "session", id })
  }

  appendToPrompt(text: string) {
    return this.screen.show({ type: "append", text })
  }

  protected async createSession({ parent, title, folder }: NewSession, rules: PermissionRule[]) {
    const permissions = rules.length > 0 ? rules.map(newRule) : undefined
    const { session } = this.api
    const location = { directory: folder ?? this.api.location.directory }
    const { id: sessionID } = await session.create({ parentID: parent, title, permissions, location })
    if (!folder || !parent) return sessionID
    // A child begins in its parent's folder, whatever was asked for.
    this.prompts.elsewhere.add(sessionID)
    await session.move({ sessionID, directory: folder })
    await session.wait({ sessionID })
    const { directory } = (await session.get({ sessionID })).location
    if (directory !== folder) throw new Error(`OpenCode left a session in ${directory} that must work in ${folder}.`)
    return sessionID
  }

  protected async topSessions() {
    const { data } = await this.api.session.list({ directory: this.api.location.directory })
    return data.filter(({ parentID }) => !parentID).map(sessionOf)
  }

  protected async defaultModel() {
    const { data } = await this.api.model.default()
    return data ? `${data.providerID}/${data.id}` : undefined
  }

  protected async sendAndWait(sessionID: string, body: PromptBody): Promise<string | Failure> {
    const replying = nextReply(sessionID)
    await this.prompts.send(sessionID, body)
    const overdue = this.api.session.wait({ sessionID }).then(() => sleep(EVENT_LAG_MS, null, { ref: false }))
    const reply = await Promise.race([replying, overdue])
    if (!reply) return { kind: "provider", message: "The session ended before any step." }
    return "kind" in reply ? reply : replyOf({ ...reply, texts: Object.values(reply.texts) }, body.model)
  }

  protected toast(toast: Toast) {
    return this.screen.show({ type: "toast", ...toast })
  }
}

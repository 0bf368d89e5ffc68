import { EventEmitter, once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { isMainThread } from "node:worker_threads"
import type { Failure, NewSession, PermissionAnswer } from "../../engine/agent-host"
import { OpenCodeHost, type Toast } from "../plugin/host"
import { connectedModel } from "../plugin/models"
import type { PermissionRule, PromptBody, SessionInfo } from "../plugin/opencode"
import { endOf, replyOf, usageOf } from "../plugin/replies"
import type { Client, Reply, Session } from "./api"
import { failureOf } from "./events"

/** The reason for an HTTP 500 comes as an event, a little later. */
const REASON_LAG_MS = 500

/** OpenCode answers a request to close a folder before it has done so. */
const CLOSED_WITHIN_MS = 3000

/** Says which folder's instance of the plugin has ended. */
export const closedFolders = new EventEmitter()

async function required<T>(what: string, reply: Reply<T>) {
  const { data, error } = await reply
  if (error) throw new Error(`OpenCode refused ${what}: ${JSON.stringify(error)}`)
  return data as T
}

function sessionOf({ id, parentID, agent, model, permission = [] }: Session): SessionInfo {
  const variant = model?.variant === "default" ? undefined : model?.variant
  return {
    id,
    parent: parentID,
    agent,
    model: model && { id: `${model.providerID}/${model.id}`, variant },
    rules: permission,
  }
}

const prompting = (id: string, body: PromptBody) => ({ path: { id }, body: { ...body, variant: body.model?.variant } })

export class OpenCode1 extends OpenCodeHost {
  /** Its own interface runs plugins in a worker. */
  readonly hasInterface = !isMainThread

  constructor(private readonly client: Client) {
    super()
  }

  async version() {
    return (await this.client._client.get({ url: "/global/health" })).data?.version ?? ""
  }

  async agents() {
    const { data = [] } = await this.client.app.agents()
    return data.map(({ name, model, permission }) => ({ name, hasModel: Boolean(model), rules: permission }))
  }

  async models() {
    const { providers, default: usual } = await required("to list its providers", this.client.config.providers())
    return providers.flatMap((provider) =>
      Object.entries(provider.models)
        .filter(([, { capabilities }]) => capabilities?.toolcall !== false)
        .sort(([, a], [, b]) => (b.release_date ?? "").localeCompare(a.release_date ?? ""))
        .map(([key, { name = key, family = "", api, cost, variants = {} }]) =>
          connectedModel({
            id: `${provider.id}/${key}`,
            name,
            provider: provider.id,
            providerName: provider.name,
            aliases: [api?.id ?? "", family],
            variants: Object.keys(variants),
            cost,
            isDefault: usual[provider.id] === key,
          }),
        ),
    )
  }

  async findSession(id: string) {
    const { data } = await this.client.session.get({ path: { id } })
    return data ? sessionOf(data) : null
  }

  async deleteSession(id: string) {
    await this.client.session.delete({ path: { id } })
  }

  async closeFolder(directory: string) {
    const closed = once(closedFolders, directory, { signal: AbortSignal.timeout(CLOSED_WITHIN_MS) }).catch(() => {})
    await this.client.instance.dispose({ query: { directory } })
    await closed
  }

  /** A message that asks for no reply is stored by the time this returns. */
  async send(id: string, body: PromptBody) {
    const { session } = this.client
    const request = prompting(id, body)
    await required("the message", body.noReply ? session.prompt(request) : session.promptAsync(request))
  }

  async cancel(id: string) {
    await this.client.session.abort({ path: { id } })
  }

  /** Only the older route finds a session in another folder, and only the newer one takes a message. */
  async answerPermission(session: string, id: string, answer: PermissionAnswer) {
    const { client } = this
    const url = `/permission/${encodeURIComponent(id)}/reply`
    const reply = answer.message
      ? client._client.post({ url, headers: { "Content-Type": "application/json" }, body: answer })
      : client.postSessionIdPermissionsPermissionId({
          path: { id: session, permissionID: id },
          body: { response: answer.reply },
        })
    await required("the answer", reply)
  }

  async show(sessionID: string) {
    await this.client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID } } })
  }

  async appendToPrompt(text: string) {
    await this.client.tui.appendPrompt({ body: { text } })
  }

  protected async createSession({ parent, title, folder }: NewSession, rules: PermissionRule[]) {
    const body = { parentID: parent, title, permission: rules.length > 0 ? rules : undefined }
    const creating = this.client.session.create({ body, ...(folder && { query: { directory: folder } }) })
    return (await required("a new session", creating)).id
  }

  protected async topSessions() {
    const { data = [] } = await this.client.session.list({ query: { roots: true } })
    return data.filter(({ parentID }) => !parentID).map(sessionOf)
  }

  protected async defaultModel() {
    const configured = (await this.client.config.get()).data?.model
    return configured ?? (await this.models()).find(({ isDefault }) => isDefault)?.id
  }

  protected async sendAndWait(session: string, body: PromptBody): Promise<string | Failure> {
    const failures: Failure[] = []
    const unwatch = this.watch(session, (event) => event.type === "failed" && failures.push(event.failure))
    try {
      const { data } = await this.client.session.prompt(prompting(session, body))
      if (!data && failures.length === 0) await sleep(REASON_LAG_MS)
      if (!data) return failures[0] ?? { kind: "provider", message: "OpenCode refused the prompt and gave no reason." }
      const { id, error, finish, providerID, modelID } = data.info
      // The last step's own event may come after the reply.
      await this.announce({ type: "step", session, step: { id, usage: usageOf(data.info), end: endOf(finish) } })
      if (error) return failureOf(error)
      const texts = data.parts.flatMap(({ type, text = "", synthetic }) => (type === "text" && !synthetic ? text : []))
      return replyOf({ finish, texts, model: modelID && `${providerID}/${modelID}` }, body.model)
    } finally {
      unwatch()
    }
  }

  protected toast(body: Toast) {
    return this.client.tui.showToast({ body })
  }
}

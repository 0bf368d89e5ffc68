import { setTimeout as sleep } from "node:timers/promises"
import * as z from "zod"
import { messageOf } from "../../base/errors"
import type { Client, ModelInfo, PermissionRule, PromptBody, Reply, SessionInfo } from "../plugin/opencode"
import type { Activity } from "./activity"
import type { Agent, CatalogModel, Host, Session } from "./api"
import { newRule, oldModel, oldRule } from "./names"
import type { Prompts } from "./prompts"
import type { Screen } from "./screen"

/** How long the events of a run may lag behind its end. */
const EVENT_LAG_MS = 3000
const Answer = z.object({ reply: z.string(), message: z.string().optional() })
const Selection = z.object({ sessionID: z.string() })

export interface Parts {
  host: Host
  activity: Activity
  prompts: Prompts
  screen: Screen
  rulesOf: (agent: Agent) => PermissionRule[]
}

/** OpenCode 1's client does not throw. */
const replying =
  <Args extends unknown[], T>(work: (...args: Args) => T | Promise<T>) =>
  async (...args: Args): Reply<T> => {
    try {
      return { data: await work(...args) }
    } catch (error) {
      return { error: messageOf(error) || "OpenCode gave no reason." }
    }
  }

/** OpenCode 1's client, over OpenCode 2. */
export function createClient({ host, activity, prompts, screen, rulesOf }: Parts): Client {
  const { session, location } = host
  const defaultModel = async () => (await host.model.default()).data

  async function promptToEnd(sessionID: string, body: PromptBody) {
    const reply = body.noReply ? null : activity.nextReply(sessionID)
    await prompts.send(sessionID, body)
    if (!reply) return { info: { id: "", sessionID, role: "user" as const, time: {} }, parts: body.parts }
    const overdue = session.wait({ sessionID }).then(() => sleep(EVENT_LAG_MS, null, { ref: false }))
    const message = await Promise.race([reply, overdue])
    if (message) return message
    throw new Error("The session ended before any step.")
  }

  return {
    _client: {
      get: replying(() => ({ version: host.app.version })),
      post: replying(({ url, body }) => {
        const requestID = decodeURIComponent(/^\/permission\/([^/]+)\/reply$/.exec(url)?.[1] ?? "")
        if (!requestID) throw new Error(`OpenCode 2 has no ${url}.`)
        const { reply: decision, message } = Answer.parse(body)
        const sessionID = activity.prompts.get(requestID)
        // It may have been answered in OpenCode a moment ago.
        return sessionID ? host.permission.reply({ sessionID, requestID, decision, message }) : null
      }),
    },
    app: {
      agents: replying(async () =>
        (await host.agent.list()).data.map((agent) => ({
          name: agent.id,
          model: agent.model && oldModel(agent.model),
          permission: rulesOf(agent),
        })),
      ),
      // Plugins run in the server, whose output is its log.
      log: replying(({ body }) => void process.stderr.write(`${body.service}: ${body.message}\n`)),
    },
    config: {
      get: replying(async () => {
        const model = await defaultModel()
        return { model: model ? `${model.providerID}/${model.id}` : undefined }
      }),
      providers: replying(async () => {
        const [providers, models, usual] = await Promise.all([host.provider.list(), host.model.list(), defaultModel()])
        const modelsOf = (provider: string) =>
          models.data.filter(({ providerID, enabled }) => enabled && providerID === provider)
        return {
          providers: providers.data.map(({ id, name }) => ({
            id,
            name,
            models: Object.fromEntries(modelsOf(id).map((model) => [model.id, oldModelInfo(model)])),
          })),
          default: usual ? { [usual.providerID]: usual.id } : {},
        }
      }),
    },
    postSessionIdPermissionsPermissionId: replying(({ path, body }) =>
      host.permission.reply({ sessionID: path.id, requestID: path.permissionID, decision: body.response }),
    ),
    session: {
      create: replying(async ({ query, body: { parentID, title, permission } }) => {
        const { directory } = query ?? location
        const permissions = permission?.length ? permission.map(newRule) : undefined
        return oldSession(await session.create({ parentID, title, permissions, location: { directory } }))
      }),
      abort: replying(({ path }) => session.interrupt({ sessionID: path.id })),
      delete: replying(({ path }) => session.remove({ sessionID: path.id })),
      status: replying(() => Object.fromEntries(activity.busySessions().map((id) => [id, { type: "busy" }]))),
      list: replying(async ({ query }) => {
        const { data } = await session.list({ directory: location.directory })
        return data.filter(({ parentID }) => !(query.roots && parentID)).map(oldSession)
      }),
      get: replying(async ({ path }) => {
        // A session in which nothing has been said has no agent yet, and the caller may choose one.
        const { agent, ...found } = await session.get({ sessionID: path.id })
        return oldSession({ ...found, agent: agent ?? prompts.agentOf(path.id) })
      }),
      prompt: replying(({ path, body }) => promptToEnd(path.id, body)),
      promptAsync: replying(({ path, body }) => prompts.send(path.id, body)),
    },
    tui: {
      publish: replying(({ body: { type, properties } }) => {
        if (type !== "tui.session.select") throw new Error(`OpenCode 2 has no ${type}.`)
        return screen.show({ type: "session", id: Selection.parse(properties).sessionID })
      }),
      appendPrompt: replying(({ body }) => screen.show({ type: "append", text: body.text })),
      showToast: replying(({ body }) => screen.show({ type: "toast", ...body })),
    },
  }
}

const oldSession = ({ id, parentID, agent, model, permissions }: Session): SessionInfo => ({
  id,
  parentID,
  agent,
  model,
  permission: permissions?.map(oldRule),
})

const oldModelInfo = ({ name, family, modelID, time, cost, variants, capabilities }: CatalogModel): ModelInfo => ({
  name,
  family,
  api: { id: modelID },
  release_date: new Date(time.released).toISOString(),
  cost: cost.find(({ tier }) => !tier),
  variants: Object.fromEntries(variants.map(({ id }) => [id, {}])),
  capabilities: { toolcall: capabilities.tools },
})

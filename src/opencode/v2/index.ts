import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import { tellUser } from "../plugin/context"
import type { Hooks, OpenCodeEvent, PluginInput } from "../plugin/opencode"
import { Activity, EVENT_TYPES } from "./activity"
import { Agents, emptyConfig } from "./agents"
import type { Host, Idle, ModelRequest, PromptEvent } from "./api"
import { Calls } from "./calls"
import { shortenCatalog } from "./catalog"
import { createClient } from "./client"
import { registerCommands, runLaunchersCommand } from "./commands"
import { transformMessages } from "./messages"
import { Prompts } from "./prompts"
import { Screen } from "./screen"
import { registerSkills } from "./skills"
import { registerTools } from "./tools"

const LISTEN_AGAIN_MS = 250

/** OpenCode 1's entry point. It never throws. */
type Server = (input: PluginInput, options: unknown) => Promise<Hooks>

/** Runs the plugin for OpenCode 1 on OpenCode 2, for one folder. It holds no rule of its own. */
export async function setup(host: Host, server: Server) {
  const { directory } = host.location
  const screen = new Screen()
  const prompts = new Prompts(host)
  const activity = new Activity(directory, tell)
  const client = createClient({ host, activity, prompts, screen, rulesOf: (agent) => agents.rulesInForce(agent) })
  function report(error: unknown) {
    // No interface is there yet while the plugin loads.
    void client.app.log({ body: { service: "parallax", level: "error", message: messageOf(error) } })
    tellUser({ client }, `Parallax: ${messageOf(error)}`, "error")
  }

  // Permissions name files from the folder, where OpenCode 1 names them from the top of the repository.
  const hooks = (prompts.hooks = await server({ client, directory, worktree: directory }, host.options))
  const config = emptyConfig()
  await hooks.config?.(config).catch(report)
  const agents = new Agents(host, config)
  const calls = new Calls(hooks, agents)

  async function tell(event: OpenCodeEvent) {
    if (event.type === "session.idle") prompts.onIdle(event.properties.sessionID ?? "")
    await hooks.event?.({ event }).catch(report)
  }

  /** Every kind of request gets the same prompt and tools, so that the provider's cache serves them all. */
  function trim(request: ModelRequest) {
    agents.removeTools(request)
    if (agents.isOurs(request.agent)) shortenCatalog(request)
  }

  async function beforeStep(request: ModelRequest) {
    activity.beforeStep(request.sessionID)
    trim(request)
    await prompts.beforeStep(request)
    await transformMessages(hooks, request)
  }

  async function beforeCompaction(request: ModelRequest) {
    trim(request)
    const context: string[] = []
    await hooks["experimental.session.compacting"]?.({ sessionID: request.sessionID }, { context })
    request.system.push(...context.map((text) => ({ type: "text" as const, text })))
  }

  async function beforeIdle({ sessionID, background }: Idle) {
    const { messageID, texts } = await activity.lastWords(sessionID)
    for (const text of texts) await hooks["experimental.text.complete"]?.({ sessionID, messageID }, { text })
    // A message that a hook has just left gives the model another step.
    if (prompts.waiting.has(sessionID)) return
    // A subagent's answer will wake the session, and its turn ends after that.
    const hasSubagent = background.some((job) => job.kind === "subagent" && job.sessionID === sessionID)
    await activity.beforeIdle(sessionID, { goesOn: hasSubagent })
  }

  async function beforePrompt(event: PromptEvent) {
    await agents.finishRegistering()
    await runLaunchersCommand({ host, client, hooks, prompts }, config, event)
    await prompts.onPrompt(event)
  }

  /** Without events no failed call would end, so a stream that breaks is opened again. */
  async function listen(signal: AbortSignal) {
    while (!signal.aborted) {
      try {
        for await (const event of host.event.subscribe({ signal, types: EVENT_TYPES })) {
          if (event.type === "session.tool.failed") calls.forget(event.data)
          activity.onEvent(event)
        }
      } catch (error) {
        if (!signal.aborted) report(error)
      }
      await sleep(LISTEN_AGAIN_MS, null, { ref: false })
    }
  }

  const closing = new AbortController()
  async function dispose() {
    await hooks.dispose?.()
    closing.abort()
    screen.dispose()
  }

  try {
    await calls.register(host)
    await host.session.hook("prompt", beforePrompt)
    await host.session.hook("context", beforeStep)
    await agents.register()
  } catch (error) {
    // OpenCode now drops the plugin with its agents, and an editor must not go on believing that the gate is on.
    await dispose()
    throw error
  }
  void listen(closing.signal)
  // Whichever of these fails, the gate stays.
  for (const register of [
    () => screen.register(host),
    () => host.session.hook("experimental.idle", beforeIdle),
    () => host.session.hook("compaction", beforeCompaction),
    () => host.session.hook("generate", trim),
    () => registerTools(host, hooks.tool),
    () => registerCommands({ host, client, hooks, prompts }, config),
    () => registerSkills(host, config),
  ])
    await Promise.resolve().then<unknown>(register).catch(report)
  return dispose
}

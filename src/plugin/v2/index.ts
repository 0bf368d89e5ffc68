import { messageOf } from "../../engine/errors"
import { tellUser } from "../context"
import type { Hooks, OpenCodeEvent, PluginInput } from "../opencode"
import { Activity } from "./activity"
import { Agents, emptyConfig } from "./agents"
import type { Host, ModelRequest } from "./api"
import { Calls } from "./calls"
import { createClient } from "./client"
import { registerCommands, runLaunchersCommand } from "./commands"
import { transformMessages } from "./messages"
import { Prompts } from "./prompts"
import { Screen } from "./screen"
import { registerSkills } from "./skills"
import { registerTools } from "./tools"

/** OpenCode 1's entry point. It never throws. */
type Server = (input: PluginInput, options: unknown) => Promise<Hooks>

/** Runs the plugin for OpenCode 1 on OpenCode 2, for one folder. It holds no rule of its own. */
export async function setup(host: Host, server: Server) {
  const { directory } = host.location
  const screen = new Screen()
  const prompts = new Prompts(host)
  const activity = new Activity(directory, tell)
  const client = createClient({ host, activity, prompts, screen, rulesOf: (agent) => agents.rulesInForce(agent) })
  const report = (error: unknown) => tellUser({ client }, `Parallax: ${messageOf(error)}`, "error")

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

  async function beforeStep(request: ModelRequest) {
    activity.beforeStep(request.sessionID)
    agents.removeTools(request)
    await prompts.beforeStep(request)
    await transformMessages(hooks, request)
  }

  async function beforeCompaction(request: ModelRequest) {
    agents.removeTools(request)
    const context: string[] = []
    await hooks["experimental.session.compacting"]?.({ sessionID: request.sessionID }, { context })
    request.system.push(...context.map((text) => ({ type: "text" as const, text })))
  }

  async function listen(signal: AbortSignal) {
    for await (const event of host.event.subscribe({ signal })) {
      if (event.type === "session.tool.failed") calls.forget(event.data)
      activity.onEvent(event)
    }
  }

  // A throw from here on makes OpenCode drop the plugin, and with it the agents: none of them is left ungated.
  await calls.register(host)
  await host.session.hook("prompt", async (event) => {
    await agents.hideFromOthers()
    await runLaunchersCommand({ host, client, hooks, prompts }, config, event)
    await prompts.onPrompt(event)
  })
  await host.session.hook("context", beforeStep)
  await host.session.hook("compaction", beforeCompaction)
  await host.session.hook("generate", (request) => agents.removeTools(request))
  await host.session.hook("experimental.idle", ({ sessionID, background }) => {
    const waitsForSubagent = background.some((job) => job.kind === "subagent" && job.sessionID === sessionID)
    return activity.beforeIdle(sessionID, { waitsForSubagent })
  })
  await agents.register()
  await registerTools(host, hooks.tool)
  await registerCommands({ host, client, hooks, prompts }, config)
  await screen.register(host)
  await registerSkills(host, config).catch(report)
  const closing = new AbortController()
  listen(closing.signal).catch((error: unknown) => closing.signal.aborted || report(error))

  return async () => {
    await hooks.dispose?.()
    closing.abort()
    screen.dispose()
  }
}

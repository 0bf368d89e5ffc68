import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import type { AgentEvent } from "../../engine/agent-host"
import type { StartPlugin } from "../plugin/opencode"
import { Activity, EVENT_TYPES } from "./activity"
import { Agents, emptyConfig } from "./agents"
import type { Api, Idle, ModelRequest, PromptEvent } from "./api"
import { Calls } from "./calls"
import { shortenCatalog } from "./catalog"
import { registerCommands, runLaunchersCommand } from "./commands"
import { OpenCode2 } from "./host"
import { transformMessages } from "./messages"
import { Prompts } from "./prompts"
import { Screen } from "./screen"
import { registerSkills } from "./skills"
import { registerTools } from "./tools"

const LISTEN_AGAIN_MS = 250

/** OpenCode 2's entry point, for one folder. It holds no rule of its own. */
export async function setup(api: Api, start: StartPlugin) {
  const { directory } = api.location
  const screen = new Screen()
  const prompts = new Prompts(api)
  const activity = new Activity(directory, tell)
  const host = new OpenCode2(api, prompts, screen, (agent) => agents.rulesInForce(agent))
  function report(error: unknown) {
    // No interface is there yet while the plugin loads. Plugins run in the server, whose output is its log.
    process.stderr.write(`parallax: ${messageOf(error)}\n`)
    host.tell(`Parallax: ${messageOf(error)}`, "error")
  }

  // Permissions name files from the folder, where OpenCode 1 names them from the top of the repository.
  const hooks = await start({ host, directory, worktree: directory }, api.options)
  prompts.hooks = hooks
  const config = emptyConfig()
  await hooks.config?.(config).catch(report)
  const agents = new Agents(api, config)
  const calls = new Calls(hooks, agents)

  async function tell(event: AgentEvent) {
    if (event.type === "idle") prompts.onIdle(event.session)
    await hooks.onEvent?.(event).catch(report)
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
    const { id: messageID = "", texts = {} } = (await activity.lastStep(sessionID)) ?? {}
    for (const text of Object.values(texts))
      await hooks["experimental.text.complete"]?.({ sessionID, messageID }, { text })
    // A message that a hook has just left gives the model another step.
    if (prompts.waiting.has(sessionID)) return
    // A subagent's answer will wake the session, and its turn ends after that.
    const hasSubagent = background.some((job) => job.kind === "subagent" && job.sessionID === sessionID)
    await activity.beforeIdle(sessionID, { goesOn: hasSubagent })
  }

  async function beforePrompt(event: PromptEvent) {
    activity.expect(event.sessionID)
    await agents.finishRegistering()
    await runLaunchersCommand({ api, host, hooks, prompts }, config, event)
    await prompts.onPrompt(event)
  }

  /** Without events no failed call would end, so a stream that breaks is opened again. */
  async function listen(signal: AbortSignal) {
    while (!signal.aborted) {
      try {
        for await (const event of api.event.subscribe({ signal, types: EVENT_TYPES })) {
          if (event.type === "session.tool.failed") calls.forget(event.data)
          if (!prompts.elsewhere.has(event.data.sessionID)) activity.onEvent(event)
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
    await calls.register(api)
    await api.session.hook("prompt", beforePrompt)
    await api.session.hook("context", beforeStep)
    await agents.register()
  } catch (error) {
    // OpenCode now drops the plugin with its agents, and an editor must not go on believing that the gate is on.
    await dispose()
    throw error
  }
  void listen(closing.signal)
  // Whichever of these fails, the gate stays.
  for (const register of [
    () => screen.register(api),
    () => api.session.hook("experimental.idle", beforeIdle),
    () => api.session.hook("compaction", beforeCompaction),
    () => api.session.hook("generate", trim),
    () => registerTools(api, hooks.tool),
    () => registerCommands({ api, host, hooks, prompts }, config),
    () => registerSkills(api, config),
  ])
    await Promise.resolve().then<unknown>(register).catch(report)
  return dispose
}

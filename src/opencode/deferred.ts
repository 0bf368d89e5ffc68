import { realpath } from "node:fs/promises"
import { join } from "node:path"
import { exists, readText } from "../base/files/files"
import { MODELS_FILE, pathsFor } from "../core/store/paths"
import type * as main from "./main"
import { register } from "./plugin/agents"
import type { Hooks, OpenCodeConfig, PluginInput, Tool } from "./plugin/opencode"
import { refusing } from "./plugin/refusing"

export type Main = typeof main

/** By then OpenCode's interface is up, and the user has not yet typed a message. */
const BEGIN_AFTER_MS = 1000

/** A text with escapes, or in UTF-16, may hold these keys unseen. */
const SHAPING_KEYS = /packs|models|confirmPatterns|\\u|\0/i

/** Whether settings may change OpenCode's config or its tools, which is possible only while it starts. */
async function mayShapeOpencode(directory: string) {
  const paths = pathsFor(await realpath(directory))
  const [config, journal, ...hasModels] = await Promise.all([
    readText(paths.config),
    readText(paths.journal),
    exists(join(paths.state, MODELS_FILE)),
    exists(join(paths.home, MODELS_FILE)),
  ])
  // The journal has the config in force, from which an agent's write removes nothing.
  return SHAPING_KEYS.test(config ?? "") || journal?.includes("confirmPatterns") || hasModels.includes(true)
}

/** Lets OpenCode start before the engine has loaded. Every hook waits for the engine, so no call passes it by. */
export const deferring = (loadMain: () => Main) => async (input: PluginInput, options: unknown) => {
  const start = () =>
    Promise.resolve()
      .then(() => loadMain().server(input, options))
      .catch((error: unknown) => refusing(input, error))
  return (await mayShapeOpencode(input.directory).catch(() => true)) ? start() : standIn(start, loadMain)
}

function standIn(start: () => Promise<Hooks>, loadMain: () => Main): Required<Hooks> {
  let started: Promise<Hooks> | undefined
  let ready: Hooks | undefined
  let timer: NodeJS.Timeout | undefined
  let given: OpenCodeConfig = {}

  /** The hooks learn from the config which agents and commands are ours, so they are shown it as it came. */
  const begin = () =>
    (started ??= start().then(async (hooks) => {
      await hooks.config?.(given).catch(() => {})
      ready = hooks
      return hooks
    }))

  // Each call waits for the same promise and for nothing else, which keeps them in order. Later none waits at all,
  // since an approved edit is written at the first `await`.
  const relay =
    <Name extends Exclude<keyof Hooks, "tool">>(name: Name) =>
    async (...args: Parameters<NonNullable<Hooks[Name]>>) => {
      const hook = (ready ?? (await begin()))[name] as ((...given: typeof args) => Promise<void>) | undefined
      await hook?.(...args)
    }

  const toolFor = (name: string, { description, args }: Omit<Tool, "execute">): Tool => ({
    description,
    args,
    async execute(...call) {
      const tool = (await begin()).tool?.[name]
      if (!tool) throw new Error("Parallax could not start. Tell the user to run `parallax doctor`.")
      return tool.execute(...call)
    },
  })

  return {
    config(config) {
      given = JSON.parse(JSON.stringify(config)) as OpenCodeConfig
      timer = setTimeout(() => void begin(), BEGIN_AFTER_MS).unref()
      return register(config)
    },
    /** OpenCode reads this once, when it first needs its tools, and does not wait. */
    get tool() {
      try {
        return Object.fromEntries(loadMain().defaultTools.map(([name, tool]) => [name, toolFor(name, tool)]))
      } catch {
        // The gate says why, at the first edit.
        return {}
      }
    },
    // Events matter only to work that one of the other hooks has seen begin.
    event: async (event) => started && relay("event")(event),
    async dispose() {
      clearTimeout(timer)
      if (started) await relay("dispose")()
    },
    "chat.message": relay("chat.message"),
    "tool.execute.before": relay("tool.execute.before"),
    "tool.execute.after": relay("tool.execute.after"),
    "shell.env": relay("shell.env"),
    "command.execute.before": relay("command.execute.before"),
    "experimental.text.complete": relay("experimental.text.complete"),
    "experimental.chat.messages.transform": relay("experimental.chat.messages.transform"),
    "experimental.session.compacting": relay("experimental.session.compacting"),
  }
}

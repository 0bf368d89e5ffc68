// How each generation of OpenCode is started with our plugin.
import type { Node } from "jsonc-parser"
import { ParallaxError } from "../../base/errors"
import { appendChild, maskPlaceholders, replaceNode, valueOf } from "../../base/jsonc/edit"
import { readJsonc } from "../../base/jsonc/read"
import type { PluginOptions } from "../../protocol/link"
import { WITHOUT_INSTALLED } from "../../protocol/opencode-2"
import type { Generation } from "./program"

/** Without its flag, OpenCode 2 joins a background server, which has neither our config nor our environment. */
export const ownServer = (generation: Generation) => (generation === "v2" ? ["--standalone"] : [])

interface Injection {
  generation: Generation
  /** The user's OPENCODE_CONFIG_CONTENT. */
  content: string | undefined
  /** The plugin's directory. OpenCode 2 ignores a plugin that is named as a file. */
  url: string
  options?: PluginOptions
}

/** A value for OPENCODE_CONFIG_CONTENT, with the plugin in the one list that this generation calls its own. */
export function inject({ generation, content, url, options }: Injection): string {
  if (generation === "v1") return withPlugin(content, options ? [url, options] : url)
  const withoutInstalled = withPlugin(content, WITHOUT_INSTALLED, "plugins")
  return withPlugin(withoutInstalled, options ? { package: url, options } : url, "plugins")
}

/** Starts the terminal interface in `agent`. OpenCode 2 has no flag for that. */
export function interfaceLaunch(injection: Injection, agent: string) {
  const config = inject(injection)
  if (injection.generation === "v1") return { args: ["--agent", agent], config }
  return { args: ownServer("v2"), config: withSetting(config, "default_agent", agent) }
}

/** Adds a plugin to the user's OPENCODE_CONFIG_CONTENT, and leaves every character of theirs as it is. */
export function withPlugin(content: string | undefined, plugin: unknown, list = "plugin"): string {
  const text = content?.trim() || "{}"
  const plugins = valueOf(parseConfig(text), list)
  if (!plugins) return withSetting(text, list, [plugin])
  if (plugins.type !== "array") throw broken(`has a "${list}" that is not a list`)
  return appendChild(text, plugins, JSON.stringify(plugin))
}

function withSetting(text: string, key: string, value: unknown) {
  const config = parseConfig(text)
  const old = valueOf(config, key)
  const json = JSON.stringify(value)
  return old ? replaceNode(text, old, json) : appendChild(text, config, `"${key}":${json}`)
}

function parseConfig(text: string): Node {
  const { tree: config, fault } = readJsonc(maskPlaceholders(text))
  // The value may hold API keys, so no part of it goes into the message.
  if (fault) throw broken(`is not valid JSON (${fault.why} at character ${fault.offset + 1})`)
  if (config?.type !== "object") throw broken("is not a JSON object")
  return config
}

const broken = (fault: string) =>
  new ParallaxError(
    `OPENCODE_CONFIG_CONTENT ${fault}. Mend or remove it, in your environment or in the terminal.integrated.env setting.`,
    "INVALID_INPUT",
  )

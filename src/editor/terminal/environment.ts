import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser"
import { ParallaxError } from "../../engine/errors"
import type { Environment } from "../../protocol/checks"

/** A `terminal.integrated.env.*` setting. Null removes a variable. */
export type EnvSetting = Record<string, string | null>

/** The environment that VS Code would give a new terminal. On Windows, names come out in upper case. */
export function terminalEnvironment(
  host: Environment,
  setting: EnvSetting,
  { folder, home, platform }: { folder: string; home: string; platform: NodeJS.Platform },
): Environment {
  const canonical = (name: string) => (platform === "win32" ? name.toUpperCase() : name)
  const inherited = Object.fromEntries(Object.entries(host).map(([name, value]) => [canonical(name), value]))
  const resolve = (value: string) =>
    value.replace(/\$\{(?:env:([^}]+)|(workspaceFolder)|userHome)\}/g, (_, name?: string, isFolder?: string) =>
      name ? (inherited[canonical(name)] ?? "") : isFolder ? folder : home,
    )
  const env = { ...inherited }
  for (const [name, value] of Object.entries(setting))
    if (typeof value === "string") env[canonical(name)] = resolve(value)
    else delete env[canonical(name)]
  return env
}

/** OpenCode then loads no plugin at all. */
export const isPure = (env: Environment) => /^(1|true)$/i.test(env.OPENCODE_PURE ?? "")

/** Adds a plugin to the user's OPENCODE_CONFIG_CONTENT, and leaves every character of theirs as it is. */
export function withPlugin(content: string | undefined, plugin: unknown): string {
  const text = content?.trim() || "{}"
  const entry = JSON.stringify(plugin)
  const insert = (at: number, addition: string) => text.slice(0, at) + addition + text.slice(at)

  const config = parseConfig(text)
  const properties = config.children ?? []
  const plugins = properties.findLast((property) => property.children?.[0]?.value === "plugin")?.children?.[1]
  if (!plugins) return insert(config.offset + 1, `"plugin":[${entry}]${properties.length ? "," : ""}`)
  if (plugins.type !== "array") throw broken('has a "plugin" that is not a list')
  const last = plugins.children?.at(-1)
  return last ? insert(last.offset + last.length, `,${entry}`) : insert(plugins.offset + 1, entry)
}

function parseConfig(text: string): Node {
  // OpenCode fills these in before it parses, so they may stand where JSON allows only a value.
  const masked = text.replace(/\{(?:env|file):[^}]+\}/g, (placeholder) => "1".repeat(placeholder.length))
  const errors: ParseError[] = []
  const config = parseTree(masked, errors, { allowTrailingComma: true })
  const [error] = errors
  // The value may hold API keys, so no part of it goes into the message.
  if (error) throw broken(`is not valid JSON (${printParseErrorCode(error.error)} at character ${error.offset + 1})`)
  if (config?.type !== "object") throw broken("is not a JSON object")
  return config
}

const broken = (fault: string) =>
  new ParallaxError(
    `OPENCODE_CONFIG_CONTENT ${fault}. Mend or remove it, in your environment or in the terminal.integrated.env setting.`,
  )

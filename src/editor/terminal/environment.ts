import { mapKeys } from "es-toolkit"
import type { Environment } from "../../protocol/checks"

/** A `terminal.integrated.env.*` setting. Null removes a variable. */
export type EnvSetting = Record<string, string | null>

/** The environment that VS Code would give a new terminal. On Windows, names come out in upper case. */
export function terminalEnvironment(
  own: Environment,
  setting: EnvSetting,
  { folder, home, platform }: { folder: string; home: string; platform: NodeJS.Platform },
): Environment {
  const canonical = (name: string) => (platform === "win32" ? name.toUpperCase() : name)
  const inherited = mapKeys(own, (_, name) => canonical(name))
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

import { ownServer } from "../../opencode/program/launch"
import { askOpencode, findOpencode, GENERATION_CHOICES, type Opencode } from "../../opencode/program/program"
import type { Environment } from "../../protocol/checks"
import { oneLine } from "../text"

/** The OpenCode for a terminal, by the settings `parallax.opencodePath` and `parallax.opencodeVersion`. */
export const opencodeForTerminal = (path: string, env: Environment, home: string, version?: string) =>
  findOpencode({
    program: path,
    givenBy: "parallax.opencodePath",
    generation: GENERATION_CHOICES.find((choice) => choice === version),
    generationBy: "parallax.opencodeVersion",
    env,
    home,
  })

/** A terminal takes its program's last words with it. Most early exits come from the config, so ask about that. */
export async function whyItExits({ path, generation }: Opencode, env: Environment, cwd: string): Promise<string> {
  const probe = await askOpencode(path, ["debug", "config", ...ownServer(generation)], env, cwd, 10_000)
  return probe.failed && !probe.timedOut ? probe.stderr : ""
}

/** What a terminal must run. Windows starts a `.cmd` only through cmd.exe, which has quoting rules of its own. */
export function terminalCommand(path: string, args: string[], env: Environment, platform: NodeJS.Platform) {
  if (platform !== "win32" || !/\.(cmd|bat)$/i.test(path)) return { shellPath: path, shellArgs: args }
  const escape = (text: string) => text.replace(/[()%!^"<>&|;, ]/g, "^$&")
  const quote = (arg: string) =>
    `"${oneLine(arg, Infinity).replace(/(\\*)("|$)/g, (_, slashes: string, mark: string) => slashes + slashes + (mark && '\\"'))}"`
  // An argument is read twice: by cmd.exe, and again where the script passes it on.
  const words = args.map((arg) => (/^[\w-]+$/.test(arg) ? arg : escape(escape(quote(arg)))))
  return { shellPath: env.COMSPEC ?? "cmd.exe", shellArgs: `/d /s /c "${[escape(path), ...words].join(" ")}"` }
}

/** PowerShell would take `npm.ps1`, which its default policy forbids. */
export const npmOn = (platform: NodeJS.Platform) => (platform === "win32" ? "npm.cmd" : "npm")

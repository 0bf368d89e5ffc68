import { delimiter, isAbsolute, join } from "node:path"
import { execa } from "execa"
import semver from "semver"
import which from "which"
import type { Environment } from "../../protocol/checks"
import { oneLine } from "../text"

export const MIN_VERSION = "1.18.33"
const PROBE_TIMEOUT_MS = 30_000

export type Program =
  | { fault: null; path: string; version: string }
  | { fault: "missing"; message: string }
  | { fault: "too-old" | "unsupported" | "broken"; path: string; message: string }

/** Finds OpenCode, and makes sure that it is one that loads our plugin. `setting` is `parallax.opencodePath`. */
export async function findOpencode(setting: string, env: Environment, home: string): Promise<Program> {
  const name = setting.trim().replace(/^~(?=[\\/])/, () => home) || "opencode"
  const isPath = /[\\/]/.test(name)
  if (isPath && !isAbsolute(name))
    return { fault: "missing", message: `parallax.opencodePath must be an absolute path, and "${name}" is not.` }

  // OpenCode's own installer puts it here, and only adds that to the PATH of new shells.
  const installed = join(home, ".opencode", "bin")
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), installed]
  const path = await which(name, { path: folders.join(delimiter), pathExt: env.PATHEXT, nothrow: true })
  if (!path) {
    const message = isPath
      ? `OpenCode was not found: parallax.opencodePath names ${name}, which is not a program.`
      : `OpenCode was not found. Parallax looked for "${name}" on PATH and in ${installed}.`
    return { fault: "missing", message }
  }

  const probe = await run(path, ["--version"], env, home)
  if (!probe.failed) return judgeVersion(path, probe.stdout)
  return {
    fault: "broken",
    path,
    message: `${path} does not run: ${oneLine(probe.stderr || probe.shortMessage || "")}`,
  }
}

export function judgeVersion(path: string, output: string): Program {
  const version = /^(?:opencode\s+)?v?(\d+\.\d+\.\d+)\S*\s*$/im.exec(output)?.[1]
  if (!version || !semver.valid(version))
    return {
      fault: "broken",
      path,
      message: `${path} does not look like OpenCode: --version gave "${oneLine(output, 80)}".`,
    }
  if (semver.lt(version, MIN_VERSION))
    return {
      fault: "too-old",
      path,
      message: `OpenCode ${version} is too old. Parallax needs ${MIN_VERSION} or later.`,
    }
  if (semver.major(version) === 1) return { fault: null, path, version }
  const message = `Parallax does not support OpenCode ${version} yet, and could not gate its edits. Install OpenCode 1 (the npm package opencode-ai) and select it.`
  return { fault: "unsupported", path, message }
}

/** A terminal takes its program's last words with it. Most early exits come from the config, so ask about that. */
export async function whyItExits(path: string, env: Environment, cwd: string): Promise<string> {
  const probe = await run(path, ["debug", "config"], env, cwd, 10_000)
  return probe.failed && !probe.timedOut ? probe.stderr : ""
}

const run = (path: string, args: string[], env: Environment, cwd: string, timeout = PROBE_TIMEOUT_MS) =>
  execa(path, args, { env, extendEnv: false, cwd, timeout, stdin: "ignore", reject: false })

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

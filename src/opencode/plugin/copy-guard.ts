// In one of Horizon's working copies, keeps every agent out of the user's own folder.
import { mkdir } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import { once } from "es-toolkit"
import which from "which"
import { findReadOnlyLauncher } from "../../base/confinement/read-only"
import { pathPattern, realPathOf, within } from "../../base/files/paths"
import { writeWhole } from "../../base/files/write-whole"
import { startWatchdog, type Watchdog } from "../../base/process/watchdog"
import { quote } from "../../base/shell-line"
import { type CopyOf, environmentOf } from "../../engine/horizon"
import type { Hooks } from "./opencode"
import { targetsOf, textArgument } from "./tool-effects"

/** OpenCode 1 runs no command in these. */
const UNUSED_SHELLS = ["fish", "nu"]

/** A command can name a folder in ways that this cannot see, so its shell is kept out too, where the system can do that. */
export async function refuseUsersPaths(copy: CopyOf, tool: string, args: unknown) {
  const refusal = (what: string) =>
    new Error(
      `Refused: ${what} is the user's. You work in a copy of the project, ${copy.root}: give paths relative to that.`,
    )
  const { guarded } = await environmentOf(copy)
  // It may read what lies beside the project, but the project itself is not as the copy has it.
  const written = (targetsOf(tool, args) ?? []).map((path) => ({ path, folders: guarded }))
  const read = ["filePath", "path", "workdir"].map((name) => ({
    path: textArgument(args, name),
    folders: [copy.origin],
  }))
  for (const { path, folders } of [...written, ...read]) {
    const real = await realPathOf(resolve(copy.root, path))
    if (within(copy.root, real) === null && folders.some((folder) => within(folder, real) !== null)) throw refusal(path)
  }
  const command = tool === "bash" ? textArgument(args, "command").replaceAll(copy.root, "") : ""
  if (pathPattern([copy.origin]).test(command)) throw refusal(copy.origin)
}

export function withCopyGuard(hooks: Hooks, copy: CopyOf): Hooks {
  const launcher = once(() => findReadOnlyLauncher(process.env))
  /** Ends what a session's commands leave running, when its turn ends or OpenCode dies. */
  const watchdogs = new Map<string, Watchdog>()
  let configuredShell: string | undefined

  /** A program of the shell's own name, by which OpenCode knows its syntax. */
  async function guardedShell(shell: string) {
    const [launch, { guarded }] = await Promise.all([launcher(), environmentOf(copy)])
    if (!launch) return shell
    const file = join(copy.slot, "shell", basename(shell))
    const words = [...launch({ readOnly: guarded, writable: copy.slot }), shell]
    await mkdir(dirname(file), { recursive: true })
    await writeWhole(file, `#!/bin/sh\nexec ${words.map(quote).join(" ")} "$@"\n`, { mode: 0o700 })
    return file
  }

  async function endJobs(session: string) {
    const watchdog = watchdogs.get(session)
    watchdogs.delete(session)
    await watchdog?.endAll(false)
  }

  return {
    ...hooks,
    shellProgram: guardedShell,
    async config(config) {
      await hooks.config?.(config)
      if (!(await launcher())) return
      configuredShell = await shellOf(config.shell)
      config.shell = await guardedShell(configuredShell)
    },
    async "tool.execute.before"(input, output) {
      await hooks["tool.execute.before"]?.(input, output)
      if (input.tool === "bash" && configuredShell) await guardedShell(configuredShell)
    },
    async "shell.env"(input, output) {
      await hooks["shell.env"]?.(input, output)
      const { sessionID } = input
      if (!sessionID) return
      const watchdog = watchdogs.get(sessionID) ?? startWatchdog()
      watchdogs.set(sessionID, watchdog)
      Object.assign(output.env, (await environmentOf(copy)).variables, watchdog.env)
    },
    async onEvent(event) {
      await Promise.all([hooks.onEvent?.(event), event.type === "idle" && endJobs(event.session)])
    },
    async dispose() {
      await Promise.all([hooks.dispose?.(), ...[...watchdogs.keys()].map(endJobs)])
    },
  }
}

/** The one that OpenCode 1 would choose. */
async function shellOf(configured: string | undefined) {
  const wanted = configured ?? process.env.SHELL ?? "bash"
  const usable = UNUSED_SHELLS.includes(basename(wanted)) ? "bash" : wanted
  return (await which(usable, { nothrow: true })) ?? "/bin/sh"
}

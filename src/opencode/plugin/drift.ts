import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import type { DriftReport } from "../../protocol/doctor"
import { readReport } from "../drift/records"
import { driftWarning, isWatchOff, watchDrift } from "../drift/watch"
import { judgeVersion } from "../program/program"
import type { PluginContext } from "./context"
import type { Hooks } from "./opencode"

/** Leaves the processor to the OpenCode that the user is waiting for. A command such as `models` is over by then. */
const HEAD_START_MS = 5000

/** The drift watch of someone who has no editor. No fault in it reaches the session; doctor shows an untested version. */
export function withDriftWatch(hooks: Hooks, context: Pick<PluginContext, "host" | "sessions">): Hooks {
  if (isWatchOff(process.env)) return hooks
  const [closing, hurry] = [new AbortController(), new AbortController()]
  const reminded = new Set<string>()

  async function thisOpencode() {
    const opencode = judgeVersion(process.execPath, await context.host.version())
    return opencode.fault ? null : opencode
  }
  function warn(report: DriftReport | null) {
    if (!report || report.outcome === "clean") return
    context.host.tell(
      `${driftWarning(report)} Run \`parallax doctor\`.`,
      report.outcome === "failed" ? "error" : "warning",
    )
  }
  async function watch() {
    const { signal } = closing
    await sleep(HEAD_START_MS, null, { signal: hurry.signal, ref: false }).catch(() => {})
    const opencode = signal.aborted ? null : await thisOpencode()
    if (!opencode) return
    const known = await readReport(opencode.version)
    const plugin = fileURLToPath(new URL(".", import.meta.url))
    const report = await watchDrift({ opencode, plugin, env: process.env, signal })
    if (report?.summary !== known?.summary && !signal.aborted) warn(report)
  }
  /** What stands is said again in every session. */
  async function remind(session: string) {
    if (reminded.has(session)) return
    reminded.add(session)
    if ((await context.sessions.actorOf(session)).subagent) return
    const opencode = await thisOpencode()
    if (opencode) warn(await readReport(opencode.version))
  }

  const watching = watch().catch(() => {})
  return {
    ...hooks,
    async "chat.message"(input, output) {
      await hooks["chat.message"]?.(input, output)
      void remind(input.sessionID).catch(() => {})
    },
    async dispose() {
      // `opencode run` is often over before a self-test is, so there the exit waits for it.
      if (!context.host.isSingleRun) closing.abort()
      hurry.abort()
      await hooks.dispose?.()
      await watching
    },
  }
}

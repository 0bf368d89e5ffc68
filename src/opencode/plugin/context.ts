import { isMainThread } from "node:worker_threads"
import type { Engine } from "../../engine/engine"
import type { EngineClient } from "../../link/client"
import type { CallQueue } from "./call-queue"
import type { Edits } from "./edits"
import type { Client, Tone } from "./opencode"
import type { Sessions } from "./sessions"
import type { TurnEnds } from "./turn-ends"

/** What the hooks and tools of one OpenCode instance share. */
export interface PluginContext {
  client: Client
  engine: EngineClient
  /** For what a person types in OpenCode, which the link does not carry. */
  local: Engine
  sessions: Sessions
  queue: CallQueue
  edits: Edits
  turnEnds: TurnEnds
}

/** OpenCode 1's own interface runs plugins in a worker. OpenCode 2's is another process, which comes and goes. */
export let hasInterface = !isMainThread
const interfaces = new Set<object>()

export function setInterfaceAttached(to: object, isAttached: boolean) {
  if (isAttached) interfaces.add(to)
  else interfaces.delete(to)
  hasInterface = interfaces.size > 0
}

/** `opencode run` exits at the first idle, so nothing can follow the end of a turn there. */
export const isSingleRun =
  // OpenCode 2 runs plugins in a server, which knows that only if its launcher says so.
  Boolean(process.env.PARALLAX_SINGLE_RUN) ||
  (isMainThread && process.argv.slice(2).find((word) => ["run", "serve", "web", "acp"].includes(word)) === "run")

/** Writing to the console would paint over OpenCode's interface, but `opencode run` shows no toasts. */
export function tellUser({ client }: Pick<PluginContext, "client">, message: string, variant: Tone) {
  if (isSingleRun) process.stderr.write(`${message}\n`)
  else void client.tui.showToast({ body: { message, variant, duration: 8000 } }).catch(() => {})
}

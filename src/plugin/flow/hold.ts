import type { PluginContext } from "../context"
import { IMPLEMENTER } from "../debate/agents"
import { writesNothing } from "../tool-effects"

/** Nobody can know what a command will write, so before a plan is approved it is refused like an edit. */
export async function refuseIfHeld({ engine }: PluginContext, session: string, tool: string, args: unknown) {
  // An implementer works in a session of its own.
  const delegates = tool === "task" && (args as { subagent_type?: unknown } | null)?.subagent_type === IMPLEMENTER
  if (writesNothing(tool) && !delegates) return
  const { text } = await engine.ask("taskHold", { session })
  if (text) throw new Error(text)
}

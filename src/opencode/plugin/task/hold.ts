import type { PluginContext } from "../context"
import { IMPLEMENTER } from "../debate/agents"
import { targetsOf, writesNothing } from "../tool-effects"

/** Nobody can know what a command will write, so before a plan is approved it is refused like an edit. */
export async function refuseIfHeld({ engine }: PluginContext, session: string, tool: string, args: unknown) {
  const { subagent_type: subagent, mode } = (args ?? {}) as Record<string, unknown>
  // An implementer and Horizon's workers edit in sessions of their own.
  const delegates = (tool === "task" && subagent === IMPLEMENTER) || (tool === "parallax_mode" && mode === "horizon")
  // The gate holds an edit tool itself.
  if ((writesNothing(tool) && !delegates) || targetsOf(tool, args)) return
  const { text } = await engine.ask("taskHold", { session })
  if (text) throw new Error(text)
}

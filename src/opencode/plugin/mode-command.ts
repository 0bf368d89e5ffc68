import { Mode } from "../../protocol/change"
import type { PluginContext } from "./context"
import type { Part } from "./opencode"

/** `/parallax-mode <mode> [message]`. */
export async function runModeCommand(context: PluginContext, session: string, args: string, parts: Part[]) {
  const [, word = "", message = ""] = /^["']?(\w*)["']?\s*(.*)$/s.exec(args.trim()) ?? []
  const mode = Mode.safeParse(word.toLowerCase()).data
  if (mode) await switchMode(context, session, mode)
  const outcome = mode ? `Parallax is in ${mode} mode.` : `Name a mode: /parallax-mode ${Mode.options.join(" | ")}`
  context.host.tell(outcome, mode ? "info" : "error")
  // A command has no way to say "handled". A throw spares the model call, and OpenCode's interface does not show it.
  if (!mode || (!message && context.host.hasInterface)) throw new Error(outcome)
  const text = parts.find(({ type }) => type === "text")
  if (text) text.text = message || `${outcome} Confirm that in a few words.`
}

async function switchMode({ engine, local }: PluginContext, session: string, mode: Mode) {
  // An OpenCode that an agent started from its shell does not speak for the user.
  if (process.env.PARALLAX_SESSION_ID) await engine.ask("setMode", { session, mode })
  else await local.setMode(mode)
}

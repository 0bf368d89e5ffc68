import { goalPrompt } from "../../engine/runs"
import { unquoted } from "../../engine/task-commands"
import type { Goal } from "../../protocol/goal"
import type { PluginContext } from "./context"
import type { Hooks, MessageInfo, Part } from "./opencode"
import { addNote, SlashCommands } from "./slash-commands"

const COMMANDS = { goal: "[--continue] [objective]: work on one goal for this session" }

/** Adds `/goal`, and tells the agent of a goal that a person made elsewhere. */
export function withGoalCommand(hooks: Hooks, context: PluginContext): Hooks {
  const { goals } = context.local
  const commands = new SlashCommands(context, COMMANDS)

  async function obey(session: string, args: string) {
    const [, flag, rest = ""] = /^(--continue\b)?\s*([^]*)$/.exec(unquoted(args)) ?? []
    const continues = flag !== undefined
    if (unquoted(rest)) return goals.create(session, unquoted(rest), { continues })
    const { id } = (await goals.adopt(session)) ?? (await goals.get(session))
    return goals.update(id, { status: "in_progress", ...(continues && { continues }) }, "person")
  }

  async function onPrompt(message: MessageInfo, parts: Part[]) {
    const { sessionID: session } = message
    const note = (goal: Goal | undefined) => goal && addNote(message, parts, "g", goalPrompt(goal))
    const isCommand = await commands.onPrompt(message, parts, async (_name, args) => note(await obey(session, args)))
    if (!isCommand && message.agent === "parallax") note(await goals.adopt(session).catch(() => undefined))
  }

  return commands.around(hooks, onPrompt)
}

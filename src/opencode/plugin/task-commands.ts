import { orderOf, TASK_COMMANDS, TASK_ID } from "../../engine/task-commands"
import type { Order } from "../../protocol/task"
import type { PluginContext } from "./context"
import type { Hooks, MessageInfo, Part } from "./opencode"
import { addNote, Handled, relayed, SlashCommands } from "./slash-commands"

/** Adds the commands of the guided flow. */
export function withTaskCommands(hooks: Hooks, context: PluginContext): Hooks {
  const { host, engine, runs } = context
  /** `opencode run "/parallax ..."` sends plain text, and so may the prompt that an interface starts with. */
  const isSafeAsText = (name: string, args: string) =>
    (name === "parallax" && host.isSingleRun) || (name === "task-resume" && TASK_ID.test(args))
  const commands = new SlashCommands(context, TASK_COMMANDS, isSafeAsText)

  async function obey(order: Order, message: MessageInfo, parts: Part[], typed: Part) {
    const opening = await runs.tasks.obey(order, message.sessionID)
    if (opening.type === "turn") return addNote(message, parts, "t", opening.prompt)
    // `parallax task` reads the result from the log, and sets this.
    if (opening.type === "busy" || host.hasInterface || process.env.PARALLAX_TASK_QUIET)
      throw new Handled("Parallax has taken the command over.")
    typed.text = relayed(opening.text)
    runs.tasks.relaying.add(message.sessionID)
  }

  async function onPrompt(message: MessageInfo, parts: Part[]) {
    const isCommand = await commands.onPrompt(message, parts, (name, args, part) =>
      obey(orderOf(name, args), message, parts, part),
    )
    if (isCommand || message.agent !== "parallax") return
    // The hold does not depend on this note.
    const hold = await engine.ask("taskHold", { session: message.sessionID }).catch(() => null)
    if (hold?.text) addNote(message, parts, "t", `Parallax: ${hold.text}`)
  }

  return commands.around(hooks, onPrompt)
}

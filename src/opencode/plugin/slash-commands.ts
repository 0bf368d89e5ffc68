import { messageOf, ParallaxError } from "../../base/errors"
import { unquoted } from "../../engine/task-commands"
import { addCommands, oursAmong } from "./commands"
import type { PluginContext } from "./context"
import type { Hooks, MessageInfo, Part } from "./opencode"

/** Commands that only a person may give. A command does not know its model, so each is read from its message. */
export class SlashCommands<Name extends string> {
  private ours = new Set<string>()

  constructor(
    private readonly context: PluginContext,
    private readonly descriptions: Record<Name, string>,
    /** Which may also come as plain text. None that approves anything, since programs can write messages. */
    private readonly isSafeAsText: (name: string, args: string) => boolean = () => false,
  ) {}

  /** Registers the commands, and marks the messages that they turn into. `onPrompt` sees no message of Parallax's own. */
  around(hooks: Hooks, onPrompt: (message: MessageInfo, parts: Part[]) => Promise<void>): Hooks {
    return {
      ...hooks,
      config: async (config) => {
        await hooks.config?.(config)
        addCommands(config, this.descriptions, "parallax")
        this.ours = oursAmong(config, this.descriptions)
      },
      "command.execute.before": async (input, output) => {
        this.onCommand(input.command, input.arguments, output.parts)
        await hooks["command.execute.before"]?.(input, output)
      },
      async "chat.message"(input, output) {
        if (!isOurs(output.parts)) await onPrompt(output.message, output.parts)
        await hooks["chat.message"]?.(input, output)
      },
    }
  }

  private onCommand(command: string, args: string, parts: Part[]) {
    if (!this.ours.has(command)) return
    const others = parts.filter(({ type }) => type !== "text")
    parts.splice(
      0,
      parts.length,
      { type: "text", text: `/${command} ${args}`.trim(), metadata: { parallaxTyped: true } },
      ...others,
    )
  }

  /** Runs `obey` if the message is one of these commands, and says whether it was. A refusal fails the message. */
  async onPrompt(message: MessageInfo, parts: Part[], obey: (name: Name, args: string, part: Part) => Promise<void>) {
    const part = parts.find(({ type, synthetic }) => type === "text" && !synthetic)
    const [, name = "", args = ""] = /^\/([\w-]+)(?:\s+([^]*))?$/.exec(unquoted(part?.text ?? "")) ?? []
    if (!part || !this.ours.has(name) || !(part.metadata?.parallaxTyped ?? this.isSafeAsText(name, args))) return false
    // A model writes the messages of a child session.
    const session = await this.context.host.findSession(message.sessionID)
    if (!session || session.parent) return false
    try {
      if (process.env.PARALLAX_SESSION_ID)
        throw new ParallaxError(`Only a person can use /${name}, and an agent started this OpenCode.`, "ESCALATE")
      message.agent = "parallax"
      this.context.sessions.notePrompt(message)
      await obey(name as Name, args, part)
      return true
    } catch (error) {
      if (!(error instanceof Handled)) this.context.host.tell(messageOf(error), "error")
      throw error
    }
  }
}

/** A command has no way to say "handled". A throw spares the model call, and OpenCode's interface does not show it. */
export class Handled extends Error {}

/** A nudge, a result or a stage's prompt, which no person typed. */
const isOurs = (parts: Part[]) => parts.some(({ metadata }) => metadata?.parallax ?? metadata?.parallaxStage)

/** With no interface, a caller sees only what the model replies. */
export const relayed = (result: string) => `Parallax says:\n\n${result}\n\nTell me this, and do nothing else.`

/** Adds text for the model alone. Part ids sort by time, and `mark` keeps this one's apart from other notes'. */
export function addNote({ id: messageID, sessionID }: MessageInfo, parts: Part[], mark: string, text: string) {
  parts.push({ id: `${parts.at(-1)?.id ?? "prt_"}${mark}`, sessionID, messageID, type: "text", text, synthetic: true })
}

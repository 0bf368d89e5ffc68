import * as z from "zod"
import { messageOf } from "../../base/errors"
import type { OpenCodeHost } from "../plugin/host"
import type { Hooks, OpenCodeConfig, Part } from "../plugin/opencode"
import type { Api, Prompt, PromptEvent } from "./api"
import type { Prompts } from "./prompts"

const Command = z.object({
  description: z.string().optional(),
  template: z.string(),
  agent: z.string().optional(),
  subtask: z.boolean().optional(),
})
type Command = z.infer<typeof Command> & { name: string }

interface Context {
  api: Api
  host: OpenCodeHost
  hooks: Hooks
  prompts: Prompts
}

const commandsIn = (config: OpenCodeConfig) =>
  Object.entries(config.command ?? {}).map(([name, command]) => ({ name, ...Command.parse(command) }))

/**
 * `opencode run` takes no command, so a launcher sends one as the message and names it in the environment too. Any
 * other message that looks like one stays text: a model can write messages, and some commands carry consent.
 */
export async function runLaunchersCommand(
  context: Context,
  config: OpenCodeConfig,
  { sessionID, prompt }: PromptEvent,
) {
  const typed = process.env.PARALLAX_COMMAND
  if (!typed || prompt.text.trim() !== typed) return
  delete process.env.PARALLAX_COMMAND
  const [, name, text = ""] = /^\/(\S+)\s*(.*)$/s.exec(typed) ?? []
  const command = commandsIn(config).find((one) => one.name === name)
  if (command) await run(context, command, sessionID, { text })
  throw new Error(`${typed} is not for a model.`)
}

/** A command of the user's with the same name is added later, and replaces ours. */
export function registerCommands(context: Context, config: OpenCodeConfig) {
  const commands = commandsIn(config)
  return context.api.command.transform((editor) => {
    for (const command of commands) {
      const { name, description } = command
      editor.add({
        name,
        description,
        execute: ({ sessionID, prompt }) =>
          run(context, command, sessionID, prompt).catch((error: unknown) => {
            // A hook throws to say "handled", and has told the user whatever there is to tell.
            if (!context.host.hasInterface) throw error
          }),
      })
    }
  })
}

async function run(context: Context, command: Command, sessionID: string, { text: typed, ...attachments }: Prompt) {
  const { name, template, agent, subtask } = command
  const filled = template.includes("$ARGUMENTS")
    ? template.replaceAll("$ARGUMENTS", () => typed)
    : `${template}\n\n${typed}`
  const parts: Part[] = [{ type: "text", text: filled.trim() }]
  await context.hooks["command.execute.before"]?.({ command: name, sessionID, arguments: typed }, { parts })
  if (!subtask) return context.prompts.send(sessionID, { agent, parts }, attachments)
  const working = runInChild(context, command, sessionID, parts)
  if (!context.host.hasInterface) return working
  working.catch((error: unknown) => context.host.tell(`/${name}: ${messageOf(error)}`, "error"))
}

/** The interface shows the child while it works, so that Esc reaches it. Its answer goes back to the parent. */
async function runInChild({ host }: Context, { name, agent = "" }: Command, parent: string, parts: Part[]) {
  const child = await host.startSession({ parent, title: `/${name}` })
  await host.show(child)
  const reply = await host.prompt(child, { agent, text: parts.map(({ text }) => text).join("\n\n") })
  await host.show(parent)
  if (typeof reply !== "string") throw new Error(`The ${agent} did not finish: ${reply.message}`)
  await host.post(parent, `I ran /${name}. The ${agent} replied:\n\n${reply}`, "person and model")
}

import { register } from "./agents"
import { Calls } from "./calls"
import { beforeChildStep, noteChildEvent } from "./children"
import { MODE_COMMAND } from "./commands"
import type { PluginContext } from "./context"
import { refuseMembers } from "./debate/agents"
import { DebateCommands } from "./debate/commands"
import type { DebateHost } from "./debate/host"
import type { HorizonHost } from "./horizon/host"
import { runModeCommand } from "./mode-command"
import type { Hooks, OpenCodeEvent } from "./opencode"
import { Steps } from "./steps"
import { guardTaskResult } from "./task-guard"
import { createTools } from "./tools"
import { Turns } from "./turns"

export function createHooks(context: PluginContext, debates: DebateHost, horizon: HorizonHost): Hooks {
  const { engine, sessions, queue } = context
  const calls = new Calls(context)
  // A throw in most hooks fails the user's prompt. The gate does not depend on those, so they report and go on.
  const onFault = (error: unknown) => calls.reportOnce(error)
  const turns = new Turns(context, onFault)
  const steps = new Steps(context)
  const commands = new DebateCommands(context, debates)

  async function onEvent({ type, properties }: OpenCodeEvent) {
    switch (type) {
      // These matter to child sessions only.
      case "session.created":
      case "message.part.delta":
      case "permission.asked":
        return
      case "message.part.updated":
        return calls.onPart(properties.part)
      case "message.updated":
        return turns.onMessage(properties.info)
      case "session.status":
        return properties.status.type === "busy" ? turns.onBusy(properties.sessionID) : undefined
      case "permission.replied":
        if (properties.reply !== "reject") return
        queue.cancel(properties.sessionID)
        return turns.onRejection(properties.sessionID)
      case "session.error":
        turns.onError(properties.sessionID ?? "", properties.error)
        return queue.cancel(properties.sessionID ?? "")
      case "session.idle":
        commands.onIdle(properties.sessionID ?? "")
        queue.clear(properties.sessionID ?? "")
        await Promise.all([calls.onIdle(properties.sessionID ?? ""), turns.onIdle(properties.sessionID ?? "")])
    }
  }

  return {
    config: (config) => register(config).then(() => commands.onConfig(config)),
    tool: createTools(context, debates, horizon),
    event: ({ event }) => (
      noteChildEvent(event),
      void horizon.onEvent(event).catch(onFault),
      onEvent(event).catch(onFault)
    ),
    dispose: () => turns.dispose(),
    async "chat.message"(_input, { message, parts }) {
      await commands.onPrompt(message, parts)
      await horizon.onPrompt(message, parts).catch(onFault)
      await turns.onPrompt(message, parts).catch(onFault)
    },
    async "tool.execute.before"(input, { args }) {
      refuseMembers(input.tool, args)
      await horizon.beforeCall(input)
      await calls.before(input, args)
    },
    async "tool.execute.after"(input, output) {
      await calls.after(input, output)
      guardTaskResult(input, output)
    },
    "experimental.text.complete": ({ sessionID }, { text }) => turns.onText(sessionID, text).catch(onFault),
    async "experimental.chat.messages.transform"(_input, { messages }) {
      await steps.prepare(messages).catch(onFault)
      await beforeChildStep(messages[0]?.info.sessionID)
    },
    async "experimental.session.compacting"({ sessionID }, output) {
      const failure = await steps.failureOf(sessionID).catch(onFault)
      if (failure) output.context.push(failure)
    },
    async "shell.env"({ sessionID }, { env }) {
      if (!sessionID) return
      env.PARALLAX_SESSION_ID = sessionID
      try {
        const { session } = await sessions.actorOf(sessionID)
        env.PARALLAX_SESSION_ID = session
        env.PARALLAX_MODE = (await engine.ask("brief", { session })).mode
      } catch (error) {
        onFault(error)
      }
    },
    async "command.execute.before"({ command, sessionID, arguments: args }, { parts }) {
      if (command === MODE_COMMAND) await runModeCommand(context, sessionID, args, parts)
      else await commands.onCommand(command, sessionID, args, parts)
    },
  }
}

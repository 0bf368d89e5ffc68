import type { AgentEvent } from "../../engine/agent-host"
import { register } from "./agents"
import { Calls } from "./calls"
import { MODE_COMMAND } from "./commands"
import type { PluginContext } from "./context"
import { refuseMembers } from "./debate-agents"
import { DebateCommands } from "./debate-commands"
import { runModeCommand } from "./mode-command"
import { modelRef } from "./models"
import type { Hooks, MessageInfo, Part } from "./opencode"
import { Steps } from "./steps"
import { guardTaskResult } from "./task-guard"
import { createTools } from "./tools"
import { Turns } from "./turns"

export function createHooks(context: PluginContext): Hooks {
  const { host, engine, runs, sessions, queue } = context
  const calls = new Calls(context)
  // A throw in most hooks fails the user's prompt. The gate does not depend on those, so they report and go on.
  const onFault = (error: unknown) => calls.reportOnce(error)
  const turns = new Turns(context, onFault)
  const steps = new Steps(context)
  const commands = new DebateCommands(context)

  async function onEvent(event: AgentEvent) {
    const { session } = event
    switch (event.type) {
      case "call-ended":
        return calls.onEnded(event)
      case "step":
        return turns.onStep(session, event.step)
      case "busy":
        return turns.onBusy(session)
      case "permission-answered":
        if (!event.isRejected) return
        queue.cancel(session)
        return turns.onRejection(session)
      case "failed":
        turns.onFailure(session, event.failure)
        return queue.cancel(session)
      case "idle":
        commands.onIdle(session)
        queue.clear(session)
        await Promise.all([calls.onIdle(session), turns.onIdle(session)])
        return
      default:
    }
  }

  /** It may hand the message to the `horizon` agent, so it comes before all that asks whose message it is. */
  async function showToSupervisors(message: MessageInfo, parts: Part[]) {
    if (parts.some(({ metadata }) => metadata?.parallax)) return
    const text = parts.find((part) => part.text)?.text ?? ""
    // An OpenCode that an agent started from its shell does not speak for the user.
    const isFromPerson = !process.env.PARALLAX_SESSION_ID
    const taker = await runs.supervisors.onPrompt(message.sessionID, { agent: message.agent, text, isFromPerson })
    if (taker) message.agent = taker.agent
    if (taker?.model) message.model = modelRef(taker.model)
  }

  return {
    config: (config) => register(config).then(() => commands.onConfig(config)),
    tool: createTools(context),
    async onEvent(event) {
      await Promise.all([host.announce(event), onEvent(event)]).catch(onFault)
    },
    dispose: () => turns.dispose(),
    async "chat.message"(_input, { message, parts }) {
      await commands.onPrompt(message, parts)
      await showToSupervisors(message, parts).catch(onFault)
      await turns.onPrompt(message, parts).catch(onFault)
    },
    async "tool.execute.before"(input, { args }) {
      refuseMembers(input.tool, args)
      if (input.tool === "question") await runs.supervisors.refuseQuestion(input.sessionID)
      await calls.before(input, args)
    },
    async "tool.execute.after"(input, output) {
      await calls.after(input, output)
      guardTaskResult(input, output)
    },
    "experimental.text.complete": ({ sessionID }, { text }) => turns.onText(sessionID, text).catch(onFault),
    async "experimental.chat.messages.transform"(_input, { messages }) {
      await steps.prepare(messages).catch(onFault)
      await host.announce({ type: "before-step", session: messages[0]?.info.sessionID ?? "" })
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

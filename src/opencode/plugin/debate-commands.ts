import { messageOf, ParallaxError } from "../../base/errors"
import { parseDebateCommand } from "../../engine/debates"
import type { DebateRequest } from "../../protocol/debate-requests"
import type { DebateKind } from "../../protocol/debate-view"
import { IMPLEMENTER } from "../../protocol/names"
import { DEBATE_COMMANDS, oursAmong } from "./commands"
import type { PluginContext } from "./context"
import { hasOurImplementer } from "./debate-agents"
import { sessionModel } from "./models"
import type { MessageInfo, OpenCodeConfig, Part } from "./opencode"
import { addNote } from "./slash-commands"

const STARTERS: Record<string, DebateKind> = {
  debate: "panel",
  hyperplan: "hyperplan",
  "review-plan": "plan",
  "review-diff": "diff",
}

type Pending = { typed: string } & ({ asked: DebateRequest } | { resume: string })

/** The slash commands. Code starts the debate, so no model has to copy the topic. */
export class DebateCommands {
  private ours = new Set<string>()
  /** By session. A command does not know its model; the message that it turns into does. */
  private readonly pending = new Map<string, Pending>()
  private readonly blocking = new Map<string, AbortController>()

  constructor(private readonly context: PluginContext) {}

  onConfig(config: OpenCodeConfig) {
    this.ours = oursAmong(config, DEBATE_COMMANDS)
    if (hasOurImplementer(config)) this.context.sessions.gatedAgents.add(IMPLEMENTER)
  }

  async onCommand(command: string, session: string, args: string, parts: Part[]) {
    if (!this.ours.has(command)) return
    const typed = `/${command} ${args}`.trim()
    const pending = await this.toUser(this.read(command, args))
    // A command has no way to say "handled". A throw spares the model call, and OpenCode's interface does not show it.
    if (!pending) throw new Error("The answer is recorded.")
    this.pending.set(session, { typed, ...pending })
    // Should OpenCode fail before it makes the message, the user's next one must not be taken for it.
    parts.splice(0, parts.length, { type: "text", text: typed, metadata: { parallaxCommand: true } })
  }

  async onPrompt(message: MessageInfo, parts: Part[]) {
    const { host, runs } = this.context
    const { sessionID: session, id: request, agent, model } = message
    if (parts.some(({ metadata }) => metadata?.parallax)) return
    if (agent === IMPLEMENTER && this.context.sessions.gatedAgents.has(agent))
      return this.toUser(this.bindPlan(message, parts))
    const pending = this.pending.get(session)
    this.pending.delete(session)
    const own = parts.find(({ metadata }) => metadata?.parallaxCommand)
    if (!pending || !own) return
    this.context.sessions.notePrompt(message)
    const id =
      "resume" in pending
        ? pending.resume
        : await this.toUser(runs.debates.start(pending.asked, { session, request }, model && sessionModel(model)))
    // `parallax debate resume` reads the result from the log, and sets this.
    const isQuiet = Boolean(process.env.PARALLAX_DEBATE_QUIET)
    if (host.hasInterface || isQuiet) {
      await host.post(session, pending.typed, "person")
      const posted = runs.debates.runAndPost(id, session)
      if (isQuiet) await posted
      throw new Error(`Parallax has taken over debate ${id}.`)
    }
    // With no interface, a caller sees only what the model replies.
    const stop = new AbortController()
    this.blocking.set(session, stop)
    const running = runs.debates.run({ id, session, caller: { signal: stop.signal } })
    const result = await this.toUser(running).finally(() => this.blocking.delete(session))
    if (stop.signal.aborted) throw new Error(result)
    own.text = `I ran ${pending.typed.slice(0, 500)}\n\n${result}\n\nTell me this result, and do nothing else.`
  }

  /** The cancel of a session that waits in a hook shows only as an idle. */
  onIdle(session: string) {
    this.blocking.get(session)?.abort()
  }

  private async read(command: string, args: string) {
    const { debates } = this.context.local
    const kind = STARTERS[command]
    if (kind) {
      const { sets } = await debates.sets()
      return {
        asked: parseDebateCommand(
          kind,
          args,
          sets.map(({ name }) => name),
        ),
      }
    }
    const words = args.replace(/["']/g, "").split(/\s+/).filter(Boolean)
    const choice = command === "debate-answer" ? (words.pop() ?? "") : null
    const all = await debates.list()
    const open = all.filter(({ endedAt }) => endedAt === null)
    const fitting = open.filter(
      ({ status }) => choice === "cancel" || (choice === null ? status !== "running" : status === "waiting"),
    )
    // With no question open, an answer may be the last one again.
    const answered = choice && choice !== "cancel" ? all.find(({ decisions }) => decisions.some(({ by }) => by)) : null
    const debate = words[0] ? await debates.get(words[0]) : (fitting[0] ?? answered)
    if (!debate)
      throw new ParallaxError(choice === null ? "No debate is interrupted." : "No debate is waiting for an answer.")
    if (choice === null) return { resume: debate.id }
    if (process.env.PARALLAX_SESSION_ID)
      throw new ParallaxError("Only a person can answer, and an agent started this OpenCode.", "ESCALATE")
    if (!words[0] && fitting.length > 1)
      throw new ParallaxError(
        `Name one of ${fitting.map(({ id }) => id).join(", ")}: /debate-answer <id> <choice>`,
        "INVALID_INPUT",
      )
    const { id, question, task } = debate
    const isOursToRun = await debates.whileStarting(id, async () => {
      await (choice === "cancel"
        ? debates.cancel(id)
        : debates.answer(id, question?.id ?? null, choice, await this.context.host.models()))
      return task === null && (await debates.get(id)).starting
    })
    const isLeft = (await debates.get(id)).status === "interrupted"
    this.context.host.tell(`Debate ${id}: ${choice}${isLeft ? ". Go on with /task-resume." : ""}`, "info")
    return isOursToRun ? { resume: id } : null
  }

  private async bindPlan(message: MessageInfo, parts: Part[]) {
    const prompt = parts.map(({ text }) => text ?? "").join("\n")
    const { plan } = await this.context.engine.ask("bindImplementer", { session: message.sessionID, prompt })
    if (plan) addNote(message, parts, "p", plan)
  }

  private toUser<T>(work: Promise<T>) {
    return work.catch((error: unknown) => {
      this.context.host.tell(messageOf(error), "error")
      throw error
    })
  }
}

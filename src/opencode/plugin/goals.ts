import { messageOf } from "../../base/errors"
import type { Packs } from "../../features/packs"
import type { Goal } from "../../protocol/goal"
import { chargeGoal, continueGoal, goalPrompt, stopGoal } from "../../runs/goal/continuation"
import { unquoted } from "../../runs/task/command-line"
import { isSingleRun, type PluginContext, tellUser } from "./context"
import { spendOf } from "./horizon/run"
import type { Hooks, MessageInfo, Part } from "./opencode"
import { addNote, SlashCommands } from "./slash-commands"
import { CANCELLED, type TurnEnd } from "./turn-ends"

const COMMANDS = { goal: "[--continue] [objective]: work on one goal for this session" }

/** Adds `/goal` and continuation, if the pack is on. */
export const withGoals = (hooks: Hooks, context: PluginContext, packs: Packs) =>
  packs.tools.some(([name]) => name === "parallax_goal") ? new GoalHost(context).around(hooks) : hooks

class GoalHost {
  private readonly commands
  /** Sessions in a turn that nobody typed, with the steps of it that are paid for. */
  private readonly continuing = new Map<string, { charged: Set<string>; since: number }>()
  /** Work on the log runs in the order of the events, so that a step is paid for before the next turn is decided. */
  private queue: Promise<unknown> = Promise.resolve()
  private isDisposed = false

  constructor(private readonly context: PluginContext) {
    this.commands = new SlashCommands(context, COMMANDS)
    context.turnEnds.onCancelBetweenTurns((session) => this.inOrder(() => this.stop(session, CANCELLED)))
    context.turnEnds.listen((end) => this.isDisposed || this.inOrder(() => this.onTurnEnd(end)))
  }

  around(hooks: Hooks): Hooks {
    return {
      ...this.commands.around(hooks),
      "chat.message": async (input, output) => {
        await this.onPrompt(output.message, output.parts)
        await hooks["chat.message"]?.(input, output)
      },
      event: async (input) => {
        const { type, properties } = input.event
        if (type === "message.updated" && this.continuing.size > 0) this.inOrder(() => this.onStep(properties.info))
        await hooks.event?.(input)
      },
      dispose: async () => {
        this.isDisposed = true
        await Promise.all([hooks.dispose?.(), this.queue])
      },
    }
  }

  private inOrder(work: () => Promise<unknown>) {
    this.queue = this.queue
      .then(work)
      .catch((error: unknown) => tellUser(this.context, `Parallax: ${messageOf(error)}`, "error"))
  }

  private async onPrompt(message: MessageInfo, parts: Part[]) {
    const { local } = this.context
    const { sessionID: session } = message
    const note = (goal: Goal | undefined) => goal && addNote(message, parts, "g", goalPrompt(goal))
    if (parts.some(({ metadata }) => metadata?.parallax ?? metadata?.parallaxStage)) return
    if (await this.commands.onPrompt(message, parts, async (_name, args) => note(await this.obey(session, args))))
      return
    if (message.agent === "parallax") note(await local.goals.adopt(session).catch(() => undefined))
  }

  private async obey(session: string, args: string) {
    const { goals } = this.context.local
    const [, flag, rest = ""] = /^(--continue\b)?\s*([^]*)$/.exec(unquoted(args)) ?? []
    const continues = flag !== undefined
    if (unquoted(rest)) return goals.create(session, unquoted(rest), { continues })
    const { id } = (await goals.adopt(session)) ?? (await goals.get(session))
    return goals.update(id, { status: "in_progress", ...(continues && { continues }) }, "person")
  }

  private async onStep({ id, sessionID, role, finish, cost = 0, tokens: used }: MessageInfo) {
    const { sessions, local, client } = this.context
    if (role !== "assistant" || !finish || !used) return
    const { session } = await sessions.actorOf(sessionID)
    const turn = this.continuing.get(session)
    if (!turn || turn.charged.has(id)) return
    turn.charged.add(id)
    const tokens = used.input + used.output + used.reasoning + used.cache.read + used.cache.write
    const step = spendOf({ cost, tokens }, 1, Date.now() - turn.since)
    turn.since = Date.now()
    if (this.tellIfPaused(await chargeGoal(local.goals.store, session, step)))
      await client.session.abort({ path: { id: session } })
  }

  private async onTurnEnd({ session, stop }: TurnEnd) {
    const { local, sessions, client, turnEnds } = this.context
    this.continuing.delete(session)
    if (stop) return this.stop(session, stop)
    const settings = sessions.settingsOf(session)
    if (isSingleRun || settings.agent !== "parallax" || turnEnds.isBusy(session)) return
    const goal = await continueGoal(local.goals.store, session)
    if (!goal || this.tellIfPaused(goal) || this.isDisposed || turnEnds.isBusy(session)) return
    this.continuing.set(session, { charged: new Set(), since: Date.now() })
    const parts = [
      { type: "text", text: `Go on with the goal (${goal.continuation.sent})`, metadata: { parallaxStage: true } },
      { type: "text", text: goalPrompt(goal), synthetic: true },
    ]
    const { error } = await client.session.promptAsync({ path: { id: session }, body: { ...settings, parts } })
    if (error) await this.stop(session, { kind: "error", reason: "OpenCode refused the message that would go on." })
  }

  private async stop(session: string, stop: NonNullable<TurnEnd["stop"]>) {
    const goal = await stopGoal(this.context.local.goals.store, session, stop)
    // The cancel may have come while the next turn was being sent.
    if (this.tellIfPaused(goal) && this.continuing.has(session))
      await this.context.client.session.abort({ path: { id: session } })
  }

  private tellIfPaused(goal: Goal | undefined) {
    const pause = goal?.continuation?.pause
    if (pause) tellUser(this.context, `The goal is paused. ${pause.reason} /goal --continue goes on.`, "warning")
    return Boolean(pause)
  }
}

import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../../base/errors"
import type { TaskStep } from "../../../protocol/task-requests"
import { isSingleRun, type PluginContext } from "../context"
import type { DebateHost } from "../debate/host"
import { connectedModels, modelId } from "../debate/models"
import { CANCELLED, type Stop, type TurnEnd } from "../turn-ends"
import type { SessionSeat } from "./seat"

/** How soon an order from another process is noticed. */
const POLL_MS = 400
const BEGIN_WITHIN_MS = 60_000

/** Takes the steps that the engine names, and decides nothing. It outlasts waits for a person while OpenCode lives. */
export class TaskRun {
  readonly over: Promise<void>
  /** The turn that is under way is one of its own. */
  hasTurn = false
  private readonly closing = new AbortController()
  private debate: AbortController | null = null

  constructor(
    private readonly context: PluginContext,
    private readonly debates: DebateHost,
    private readonly run: string,
    readonly seat: SessionSeat,
  ) {
    this.over = this.drive()
  }

  /** Leaves the task to be resumed. */
  close() {
    this.closing.abort()
  }

  /** Its session was cancelled between two turns. */
  onCancel() {
    this.debate?.abort()
  }

  private async drive() {
    const { run, seat } = this
    const { engine } = this.context
    try {
      while (!this.closing.signal.aborted) {
        const step = await this.takeStep().catch(async (error: unknown): Promise<TaskStep> => {
          await this.stop({ kind: "error", reason: messageOf(error) })
          return { type: "wait", text: `The task is paused. ${messageOf(error)}` }
        })
        if (this.closing.signal.aborted) return
        if (step?.type !== "wait" && step?.type !== "end") continue
        await seat.report(step.text)
        if (step.type === "end" || isSingleRun) return
        while (!this.closing.signal.aborted && (await engine.ask("pollTask", { run })).status === "wait")
          await this.rest()
      }
    } finally {
      await engine.ask("releaseTask", { run, session: seat.shown })
    }
  }

  private async takeStep(): Promise<TaskStep | undefined> {
    const { engine, sessions, client, turnEnds } = this.context
    const { run, seat } = this
    const { session } = seat
    // The user's own turn comes first.
    if (turnEnds.isBusy(session)) return void (await this.rest())
    const [own, models, rules] = await Promise.all([
      this.debates.lastModel(seat.shown),
      connectedModels(client),
      sessions.shellRules(session, "parallax"),
    ])
    const asked = { run, env: process.env, rules, models, model: { id: modelId(own), variant: own.variant } }
    const step = await this.watched((signal) => engine.ask("nextTaskStep", asked, signal))
    if (step.type === "turn") await this.turn(step)
    if (step.type === "debate") {
      seat.busy(`Parallax: review ${step.id} has begun.`)
      const { signal } = (this.debate = new AbortController())
      const text = await this.watched((stopped) =>
        this.debates.run({ id: step.id, session, models }, { signal: AbortSignal.any([signal, stopped]) }),
      ).finally(() => (this.debate = null))
      if (signal.aborted) await this.stop(CANCELLED)
      if (!this.closing.signal.aborted) await engine.ask("endTaskDebate", { run, text })
    }
    return step
  }

  private async turn({ title, prompt }: Extract<TaskStep, { type: "turn" }>) {
    const { engine, client, sessions, turnEnds } = this.context
    const { session } = this.seat
    const turn: { end?: TurnEnd; wake?: () => void } = {}
    const unlisten = turnEnds.listen((end) => {
      if (end.session !== session) return
      turn.end ??= end
      turn.wake?.()
    })
    this.hasTurn = true
    try {
      await this.seat.send(title, prompt)
      await this.watched(async (stopped) => {
        for (const limit = Date.now() + BEGIN_WITHIN_MS; !turn.end && !this.closing.signal.aborted;) {
          if (!turnEnds.isBusy(session) && Date.now() > limit) throw new Error("OpenCode did not begin the turn.")
          if (stopped.aborted) await client.session.abort({ path: { id: session } })
          await Promise.race([this.rest(), new Promise<void>((resolve) => (turn.wake = resolve))])
        }
      })
    } finally {
      this.hasTurn = false
      unlisten()
    }
    if (!turn.end || this.closing.signal.aborted) return
    if (turn.end.stop) return this.stop(turn.end.stop)
    const { model } = sessions.settingsOf(session)
    const author = model ? { id: modelId(model), variant: model.variant } : null
    await engine.ask("endTaskTurn", { run: this.run, text: turn.end.text, model: author })
  }

  /** The signal says that a person has paused or dropped the task, wherever they did, or that OpenCode is closing. */
  private async watched<T>(work: (stopped: AbortSignal) => Promise<T>): Promise<T> {
    const stopped = new AbortController()
    const poll = () =>
      this.context.engine.ask("pollTask", { run: this.run }).then(({ status }) => status !== "go" && stopped.abort())
    const timer = setInterval(() => void poll().catch(() => {}), POLL_MS)
    return work(AbortSignal.any([stopped.signal, this.closing.signal])).finally(() => clearInterval(timer))
  }

  private async stop(stop: Stop) {
    if (this.closing.signal.aborted) return
    await this.context.engine.ask("stopTask", { run: this.run, stop: { ...stop, at: Date.now() } })
  }

  private rest() {
    return sleep(POLL_MS, null, { signal: this.closing.signal }).catch(() => {})
  }
}

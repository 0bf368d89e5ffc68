// A task as the driver sees it: turns of the agent and reviews, with waits for a person between them.
import { firstLine } from "../../base/words"
import type { Pause } from "../../protocol/horizon"
import type { TaskStep } from "../../protocol/task-requests"
import { DebateRun, type ParentRun } from "../debate/run"
import { Driver, type Run, type RunContext, type Step } from "../driver"
import { CANCELLED, pauseFor } from "../failures"
import type { Job } from "../job"

/** What becomes of the message that held the command: a stage's turn, nothing, or a result to pass on. */
export type Opening = { type: "turn"; prompt: string } | { type: "busy" } | { type: "report"; text: string }

export interface TaskOptions {
  run: string
  /** Where the turns are taken, and the session that the user sees. They differ only in a single run. */
  session: string
  shown: string
  /** Given while the user's message waits to hear what it is. */
  open?: (opening: Opening) => void
}

/** It outlasts pauses and waits for a person, for as long as the host lives. */
export class TaskRun implements Run {
  private readonly replaced = new AbortController()
  private readonly context: RunContext
  private driver: Driver | null = null
  private open: TaskOptions["open"]
  private isReviewing = false

  constructor(
    context: RunContext,
    private readonly options: TaskOptions,
  ) {
    this.context = { ...context, closing: AbortSignal.any([context.closing, this.replaced.signal]) }
    this.open = options.open
  }

  async toEnd() {
    const { engine, closing } = this.context
    const { run, shown } = this.options
    try {
      let text = null
      while (text === null && !closing.aborted) {
        this.driver = new Driver(this.context, this)
        text = await this.driver.toEnd()
      }
      if (text && !closing.aborted) await this.report(text)
    } finally {
      await engine.ask("releaseTask", { run, session: shown })
    }
    this.opens({ type: "busy" })
  }

  /** Leaves the task to another run. */
  giveWay() {
    this.replaced.abort()
  }

  hasTurnIn(session: string) {
    return session === this.options.session && Boolean(this.driver?.hasJobs)
  }

  onCancelBetweenTurns(session: string) {
    if (session === this.options.session && this.isReviewing) this.driver?.pause(pauseFor(CANCELLED))
  }

  async next({ signal }: { signal: AbortSignal }): Promise<Step> {
    const { engine, host } = this.context
    const { run, session } = this.options
    const rest = await engine.ask("pollTask", { run })
    // The user's own turn comes first.
    if (!rest && host.isInTurn(session)) return { type: "jobs", jobs: [] }
    const step = rest ?? (await this.advance(signal))
    switch (step.type) {
      case "end":
        return step
      case "wait":
        return { ...step, canBeAnswered: !host.isSingleRun, tell: () => this.report(step.text) }
      case "turn":
        return { type: "jobs", jobs: [await this.jobFor(step)] }
      case "debate":
        await this.review(step.id, signal)
        return { type: "again" }
    }
  }

  async isStopped() {
    return (await this.context.engine.ask("pollTask", { run: this.options.run })) !== null
  }

  pause(stop: Pause) {
    return this.context.engine.ask("stopTask", { run: this.options.run, stop })
  }

  private async advance(signal: AbortSignal) {
    const { engine, host } = this.context
    const { run, session, shown } = this.options
    const [model, models, rules] = await Promise.all([
      host.modelOf(shown),
      host.models(),
      host.shellRules(session, "parallax"),
    ])
    return engine.ask("nextTaskStep", { run, env: process.env, rules, models, model }, signal)
  }

  private async jobFor({ title, prompt }: Extract<TaskStep, { type: "turn" }>): Promise<Job> {
    const { engine, host } = this.context
    const { run, session, shown } = this.options
    return {
      name: "The agent",
      session,
      message: {
        agent: "parallax",
        model: session === shown ? undefined : await host.modelOf(shown),
        title,
        text: prompt,
      },
      startTurn: async (_session, message) => {
        if (host.isSingleRun) host.tell(`Parallax: ${title}`, "info")
        const isUsersMessage = session === shown && this.opens({ type: "turn", prompt })
        if (!isUsersMessage) await host.startTurn(session, message)
      },
      end: async ({ text }) => engine.ask("endTaskTurn", { run, text, model: await host.modelOf(session) }),
    }
  }

  private async review(id: string, signal: AbortSignal) {
    const { engine, host } = this.context
    const { run, session, shown } = this.options
    host.tell("Parallax: the review has begun.", "info")
    if (host.hasInterface) this.opens({ type: "busy" })
    const parent: ParentRun = {
      pause: (pause) => Promise.resolve(this.driver?.pause(pause)),
      onQuestion: async (question) =>
        host.isInTurn(shown) || host.post(shown, `The task waits for you. Its review asks: ${question}`, "person"),
    }
    this.isReviewing = true
    const debate = new DebateRun({ ...this.context, closing: signal }, { id, session, parent })
    const text = await debate.toEnd().finally(() => (this.isReviewing = false))
    if (!signal.aborted) await engine.ask("endTaskDebate", { run, text })
  }

  /** Says where the task has come to rest. It calls no model. */
  private async report(text: string) {
    const { host } = this.context
    const { shown } = this.options
    host.tell(host.isSingleRun ? text : firstLine(text), "info")
    const isPassedOn = this.opens({ type: "report", text }) && !host.hasInterface
    // In the middle of a turn, the agent would take it for the user's next request.
    if (!isPassedOn && !host.isSingleRun && !host.isInTurn(shown)) await host.post(shown, text, "person")
  }

  /** Says whether the user's message was still waiting. */
  private opens(opening: Opening) {
    const { open } = this
    this.open = undefined
    open?.(opening)
    return open !== undefined
  }
}

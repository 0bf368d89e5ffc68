// One prompt to one agent, watched to its end: what it spends, its limits, its retries and its permission prompts.
import { setTimeout as sleep } from "node:timers/promises"
import { throttle } from "es-toolkit"
import { messageOf } from "../base/errors"
import type { ChildFailure } from "../protocol/children"
import { NO_SPEND, type Spend } from "../protocol/horizon"
import type { AgentEvent, AgentHost, EventOf, Failure, Message, NewSession, Usage } from "./agent-host"
import { CANCELLED, REJECTED } from "./failures"
import { plus, spendOf } from "./spend"

const TEXT_EVERY_MS = 100
const CANCEL_EVERY_MS = 250
const GIVE_UP_CANCEL_MS = 15_000
/** A model call that should not be made waits this long for the cancel to reach it. */
const HOLD_MS = 2000
const TURN_BEGINS_WITHIN_MS = 60_000
/** Time that passes between two steps is charged this often, so that a crash loses little of it. */
const CHARGE_EVERY_MS = 60_000
/** A rate limit that outlasts the host's own retries this often is as good as an empty quota. */
const RATE_LIMIT_WAITS = 3

const UNANSWERED: Failure = { kind: "permission", message: "Nobody answered a permission prompt." }

/** A rate limit that one job has met, and that holds for all that share its model. */
export interface SharedLimit {
  liftsAt: number
}

export interface Job {
  /** No two jobs of one name run at a time. A pause calls the job so, as in "The worker of cart". */
  name: string
  session: string | NewSession
  message: Message
  /** Makes it a turn that a person can watch and join, and not a child's prompt. */
  startTurn?(session: string, message: Message): Promise<void>
  deadlineMs?: number
  /** Model calls, those of its subagents included. */
  maxSteps?: number
  /** How many of the host's own retries to sit out. Those for a rate limit are all sat out. */
  providerRetries?: number
  sharedLimit?: SharedLimit
  /** Runs before the prompt is sent, so that the session can be recorded first. */
  onSession?(session: string): Promise<unknown>
  /** Gets the whole text of the present step, as it grows. */
  onText?(text: string): void
  /** Records the job's totals so far, and whether a permission prompt is open. Says whether its budget is used up. */
  charge?(total: Spend, isAsking?: boolean): Promise<boolean>
  /** Failures that `end` deals with. Any other pauses the run. */
  handles?: readonly Failure["kind"][]
  end(outcome: Outcome): Promise<unknown> | void
}

export interface Outcome {
  /** The last step's text. Empty after a failure. */
  text: string
  failure: ChildFailure | null
  total: Spend
}

const promptedChildren = new Set<string>()

export const whenAborted = (signal: AbortSignal) =>
  new Promise<null>((resolve) => {
    if (signal.aborted) resolve(null)
    signal.addEventListener("abort", () => resolve(null))
  })

export class RunningJob {
  private session = ""
  private readonly sessions = new Set<string>()
  private readonly startedAt = Date.now()
  private readonly deadline: number
  private readonly steps = new Map<string, Usage>()
  private readonly texts = new Map<string, string>()
  private readonly showText = throttle((text: string) => this.job.onText?.(text), TEXT_EVERY_MS)
  private lastStep = ""
  private charging: Promise<unknown> = Promise.resolve()
  private retried = false
  /** The sessions of the permission prompts that nobody has granted, by the prompt's id. */
  private readonly prompts = new Map<string, string>()
  private waitingSince = 0
  private readonly stopped = new AbortController()
  private endTurn: ((reply: string | Failure) => void) | undefined

  constructor(
    private readonly host: AgentHost,
    private readonly job: Job,
    private readonly closing: AbortSignal,
  ) {
    this.deadline = this.startedAt + (job.deadlineMs ?? Infinity)
  }

  /** The first reason counts. */
  stop(reason: Failure) {
    this.stopped.abort(reason)
  }

  async toEnd(): Promise<Outcome> {
    const { deadlineMs } = this.job
    const timer = deadlineMs === undefined ? undefined : setTimeout(() => this.onDeadline(deadlineMs), deadlineMs)
    const clock = setInterval(() => this.charge({ mayStop: false }), CHARGE_EVERY_MS)
    const reply = await this.openAndPrompt().finally(() => {
      clearTimeout(timer)
      clearInterval(clock)
      this.showText.cancel()
    })
    await this.charging
    const total = this.total()
    if (typeof reply === "string") return { text: reply, failure: null, total }
    // A timer may fire a moment early.
    if (reply.kind === "timeout") total.ms = Math.max(total.ms, deadlineMs ?? 0)
    return { text: "", failure: { kind: reply.kind, message: reply.message, retried: this.retried }, total }
  }

  private async openAndPrompt(): Promise<string | Failure> {
    const { host, job } = this
    if (typeof job.session === "string" && !(await host.findSession(job.session)))
      return { kind: "session-lost", message: "OpenCode no longer has its session." }
    const session = typeof job.session === "string" ? job.session : await host.startSession(job.session)
    if (promptedChildren.has(session))
      return { kind: "provider", message: "The session is still busy with an earlier prompt." }
    if (!job.startTurn) promptedChildren.add(session)
    this.session = session
    this.sessions.add(session)
    const unwatch = host.watch(session, (event) => this.onEvent(event))
    try {
      await job.onSession?.(session)
      return await this.promptPastRateLimits()
    } finally {
      unwatch()
      promptedChildren.delete(session)
    }
  }

  private async promptPastRateLimits() {
    const { signal } = this.stopped
    for (let waits = 0; !signal.aborted; waits++) {
      const reply = await this.promptOnce()
      if (typeof reply === "string" || reply.retryInMs === undefined) return reply
      if (waits === RATE_LIMIT_WAITS || Date.now() + reply.retryInMs > this.deadline) return reply
      this.shareLimit(Date.now() + reply.retryInMs)
      await sleep(reply.retryInMs, null, { signal }).catch(() => {})
    }
    return signal.reason as Failure
  }

  private async promptOnce(): Promise<string | Failure> {
    const { host, job, session } = this
    const { signal } = this.stopped
    const replying = job.startTurn ? this.takeTurn() : host.prompt(session, job.message)
    const reply = await Promise.race([whenAborted(signal), replying])
    if (reply !== null) return reply
    // The host ends its own turns when it closes, and that is no cancel.
    const late = job.startTurn && this.closing.aborted ? null : await this.cancelUntil(replying)
    // A reply that beat the cancel is paid for, so it is kept.
    return typeof late === "string" && signal.reason === CANCELLED ? late : (signal.reason as Failure)
  }

  private async takeTurn(): Promise<string | Failure> {
    const { host, job, session } = this
    const ended = new Promise<string | Failure>((resolve) => (this.endTurn = resolve))
    await job.startTurn?.(session, job.message)
    for (;;) {
      const reply = await Promise.race([ended, sleep(TURN_BEGINS_WITHIN_MS, null, { ref: false })])
      if (reply !== null) return reply
      if (!host.isInTurn(session)) return { kind: "provider", message: "OpenCode did not begin the turn." }
    }
  }

  private async cancelUntil(replying: Promise<string | Failure>) {
    const { host } = this
    const over = replying.catch(() => CANCELLED)
    let late = null
    for (const limit = Date.now() + GIVE_UP_CANCEL_MS; late === null && Date.now() < limit;) {
      await Promise.allSettled([...this.sessions].map((session) => host.cancel(session)))
      late = await Promise.race([over, sleep(CANCEL_EVERY_MS, null)])
    }
    // The prompt of a cancelled session would stay on the user's screen.
    const prompts = [...this.prompts]
    await Promise.allSettled(prompts.map(([id, session]) => host.answerPermission(session, id, { reply: "reject" })))
    return late
  }

  private async onEvent(event: AgentEvent) {
    const isOwn = event.session === this.session
    this.sessions.add(event.session)
    if (event.type === "before-step") await this.holdStep()
    if (event.type === "step") this.onStep(event)
    if (event.type === "permission-asked") this.onPermissionAsked(event)
    if (event.type === "permission-answered" && event.isRejected) this.stop(REJECTED)
    if (event.type === "permission-answered" && !event.isRejected) this.prompts.delete(event.id)
    if (event.type.startsWith("permission-") && !this.stopped.signal.aborted) this.charge({ mayStop: false })
    if (!isOwn) return
    if (event.type === "text" && event.step === this.lastStep) this.show(event.part, event.text)
    if (event.type === "text-added" && this.texts.has(event.part))
      this.show(event.part, this.texts.get(event.part) + event.text)
    if (event.type === "retry") this.onRetry(event)
    if (event.type === "turn-ended") this.endTurn?.(event.failure ?? event.text)
    if (event.type === "cancelled-between-turns" && this.job.startTurn) this.stop(CANCELLED)
  }

  /** No model call may follow a used-up budget, so each waits until the last one has been charged, and for a rate limit. */
  private async holdStep() {
    const { signal } = this.stopped
    const wait = () => (this.job.sharedLimit?.liftsAt ?? 0) - Date.now()
    await this.charging
    while (wait() > 0 && !signal.aborted) await sleep(wait(), null, { signal }).catch(() => {})
    if (signal.aborted) await sleep(HOLD_MS, null, { ref: false })
  }

  private shareLimit(liftsAt: number) {
    const { sharedLimit } = this.job
    if (sharedLimit) sharedLimit.liftsAt = Math.max(sharedLimit.liftsAt, liftsAt)
  }

  private onStep({ session, step: { id, usage, end } }: EventOf<"step">) {
    const isOwn = session === this.session
    if (isOwn && !this.steps.has(id)) {
      this.lastStep = id
      this.texts.clear()
    }
    const known = this.steps.get(id) ?? { tokens: 0, cost: 0 }
    this.steps.set(id, { tokens: Math.max(usage.tokens, known.tokens), cost: Math.max(usage.cost, known.cost) })
    const { maxSteps = Infinity } = this.job
    if (this.steps.size > maxSteps) this.stop({ kind: "steps", message: `No answer within ${maxSteps} steps.` })
    // A finished reply is paid for, so it is kept even if it used up the budget.
    const hasAnswered = isOwn && end === "answer"
    if (usage.tokens > known.tokens || usage.cost > known.cost) this.charge({ mayStop: !hasAnswered })
  }

  private charge({ mayStop }: { mayStop: boolean }) {
    const total = this.total()
    this.charging = this.charging.then(async () => {
      try {
        const isUsedUp = await this.job.charge?.(total, this.prompts.size > 0)
        if (isUsedUp && mayStop) this.stop({ kind: "budget", message: "The spending cap was reached." })
      } catch (error) {
        this.stop({ kind: "budget", message: `Its cost could not be counted: ${messageOf(error)}` })
      }
    })
  }

  /** The time since an open permission prompt is the person's, and not the agent's. */
  private total(): Spend {
    const ms = (this.prompts.size > 0 ? this.waitingSince : Date.now()) - this.startedAt
    return { ...[...this.steps.values()].map(spendOf).reduce(plus, NO_SPEND), ms }
  }

  private onPermissionAsked({ session, request }: EventOf<"permission-asked">) {
    if (this.prompts.size === 0) this.waitingSince = Date.now()
    this.prompts.set(request.id, session)
    // A single run rejects the prompts of its own folder, and never hears of another's.
    const { session: own } = this.job
    if (this.host.isSingleRun && typeof own !== "string" && own.folder) this.stop(UNANSWERED)
  }

  private onDeadline(deadlineMs: number) {
    const message = `No answer within ${Math.round(deadlineMs / 1000)} s.`
    this.stop(this.prompts.size > 0 ? UNANSWERED : { kind: "timeout", message })
  }

  private onRetry({ attempt, at, failure }: EventOf<"retry">) {
    const { message, kind, retryInMs } = failure
    const isTooLate = at > this.deadline
    if (isTooLate && at > Date.now() + 60_000)
      return this.stop({ kind: "quota", message: `${message} (try again after ${new Date(at).toISOString()})` })
    if (retryInMs !== undefined && !isTooLate) return this.shareLimit(at)
    if (kind === "quota") return this.stop({ kind, message })
    if (isTooLate || attempt > (this.job.providerRetries ?? Infinity)) return this.stop({ kind: "provider", message })
    this.retried = true
  }

  private show(part: string, text: string) {
    this.texts.set(part, text)
    if (text) this.showText([...this.texts.values()].join("\n"))
  }
}

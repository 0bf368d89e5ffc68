// The one loop behind debates, Horizon plans, tasks and goals. A run says what comes next, and the driver does it.
import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../base/errors"
import type { Pause } from "../protocol/horizon"
import type { Method, Params, Result } from "../protocol/requests"
import type { AgentHost, ToolCall } from "./agent-host"
import { CANCELLED, pauseFor } from "./failures"
import { type Job, type Outcome, RunningJob, whenAborted } from "./job"

/** How soon an answer or a pause from another process is noticed. */
export const POLL_MS = 400

export interface RunContext {
  host: AgentHost
  /** The editor's engine when there is one, and otherwise this process's. */
  engine: {
    readonly hasEditor: boolean
    ask<M extends Method>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>>
  }
  /** Stops a run without pausing it, so that it can be taken up again as it is. */
  closing: AbortSignal
}

export interface Run {
  /** Works the next step out from the run's log. */
  next(now: { signal: AbortSignal; hasJobs: boolean }): Promise<Step>
  /** `next` is asked again while jobs are at work, and may name more. */
  isParallel?: boolean
  /** Whether a person has stopped it, in any process. */
  isStopped?(): Promise<boolean>
  /** Records that it must not go on until a person says so. By then no job is at work. */
  pause(pause: Pause): Promise<unknown> | void
}

export type Step =
  /** With none, the run is asked again in a moment. */
  { type: "jobs"; jobs: Job[] } | { type: "lanes"; lanes: Lane[] } | OwnStep | Wait | { type: "end"; text: string }

type OwnStep =
  /** The run took a step of its own. */
  | { type: "again" }
  /** A check needs a person's permission. */
  | { type: "permission"; commands: string[] }

/** A part of a parallel run whose own steps take time too. No two lanes of one name are at work at a time. */
export interface Lane {
  name: string
  next(signal: AbortSignal): Promise<OwnStep | { type: "job"; job: Job }>
}

/** It is a person's move. */
export interface Wait {
  type: "wait"
  /** What the run ends with when nobody could answer. */
  text: string
  canBeAnswered: boolean
  /** Runs once for each `text`, or this often. */
  tell(): unknown
  remindEveryMs?: number
}

export class Driver {
  private readonly jobs = new Map<string, Promise<unknown>>()
  private readonly running = new Set<RunningJob>()
  private readonly stopping = new AbortController()
  private firstPause: Pause | null = null
  private told: { text: string; at: number } | null = null

  constructor(
    private readonly context: RunContext,
    private readonly run: Run,
    private readonly caller: Partial<ToolCall> = {},
  ) {}

  get hasJobs() {
    return this.jobs.size > 0
  }

  /** Stops every job. The first reason counts, and none if the run was stopping already. */
  pause(pause: Pause) {
    if (!this.stopping.signal.aborted) this.firstPause = pause
    this.stop()
  }

  /** Gives the run's last words, or null if it was stopped or paused. */
  async toEnd(): Promise<string | null> {
    const { closing } = this.context
    const { signal } = this.stopping
    const cancel = () => this.pause(pauseFor(CANCELLED))
    const close = () => this.stop()
    closing.addEventListener("abort", close, { signal })
    this.caller.signal?.addEventListener("abort", cancel, { signal })
    if (closing.aborted) close()
    if (this.caller.signal?.aborted) cancel()

    const poll = setInterval(() => void this.stopIfTold().catch(() => {}), POLL_MS)
    const text = await this.takeSteps().catch((error: unknown) => this.fail(error))
    clearInterval(poll)
    close()
    await Promise.all(this.jobEnds())
    if (this.firstPause) await this.run.pause(this.firstPause)
    return text
  }

  private async takeSteps() {
    const { signal } = this.stopping
    while (!signal.aborted) {
      // A job that ends while the run is being asked may still be in its answer.
      const atWork = new Set(this.jobs.keys())
      const step = await this.run.next({ signal, hasJobs: atWork.size > 0 })
      if (step.type === "end") return step.text
      if (step.type === "wait" && !step.canBeAnswered && atWork.size === 0) return step.text
      if (signal.aborted) break

      if (step.type === "wait") await this.tell(step)
      else this.told = null
      if (step.type === "permission") await this.askToRun(step.commands)
      if (step.type === "jobs")
        for (const job of step.jobs) if (!atWork.has(job.name)) this.start(job.name, this.carryOut(job))
      if (step.type === "lanes")
        for (const lane of step.lanes) if (!atWork.has(lane.name)) this.start(lane.name, this.follow(lane))

      const hasJobEnded = [...atWork].some((name) => !this.jobs.has(name))
      if (this.hasJobs && !this.run.isParallel) await Promise.all(this.jobEnds())
      else if (["jobs", "lanes", "wait"].includes(step.type) && !hasJobEnded)
        await Promise.race([...this.jobEnds(), sleep(POLL_MS)])
    }
    return null
  }

  private stop() {
    this.stopping.abort()
    for (const running of this.running) running.stop(CANCELLED)
  }

  private jobEnds() {
    return [...this.jobs.values()]
  }

  private start(name: string, work: Promise<void>) {
    const over = work.catch((error: unknown) => this.fail(error)).finally(() => this.jobs.delete(name))
    this.jobs.set(name, over)
  }

  private async carryOut(job: Job) {
    const running = new RunningJob(this.context.host, job, this.context.closing)
    this.running.add(running)
    await this.settle(job, await running.toEnd().finally(() => this.running.delete(running)))
  }

  private async follow(lane: Lane) {
    const { signal } = this.stopping
    const step = await lane.next(signal)
    if (signal.aborted) return
    if (step.type === "permission") await this.askToRun(step.commands)
    if (step.type === "job") await this.carryOut(step.job)
  }

  private async settle(job: Job, outcome: Outcome) {
    const { signal } = this.stopping
    const { failure, total } = outcome
    if (!failure || (job.handles?.includes(failure.kind) && !signal.aborted)) {
      await job.end(outcome)
      return
    }
    // Such a failure says nothing about the work, so it costs only what was spent.
    this.pause(pauseFor(failure, job.name))
    await job.charge?.(total)
  }

  private async askToRun(commands: string[]) {
    const isAllowed = await Promise.race([whenAborted(this.stopping.signal), this.caller.askToRun?.(commands)])
    if (isAllowed) await this.context.engine.ask("approveCommands", { commands })
    else
      this.pause(
        pauseFor({ kind: "permission", message: `Permission to run \`${commands.join(" && ")}\` was refused.` }),
      )
  }

  private async tell(wait: Wait) {
    const { text, canBeAnswered, remindEveryMs = Infinity } = wait
    if (!canBeAnswered || (this.told?.text === text && Date.now() - this.told.at < remindEveryMs)) return
    this.told = { text, at: Date.now() }
    await wait.tell()
  }

  /** A run that waits for a person has nothing to stop. */
  private async stopIfTold() {
    const isStopped = !this.told && (await this.run.isStopped?.())
    if (isStopped && !this.told) this.stop()
  }

  private fail(error: unknown) {
    this.pause({ kind: "error", reason: messageOf(error), at: Date.now() })
    return null
  }
}

// A debate as the driver sees it: the members speak side by side, and a question waits for a person.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../base/process/owner"
import { ChildFailure } from "../../protocol/children"
import type { DebateCall, DebateStep } from "../../protocol/debate-requests"
import { SYNTHESISER } from "../../protocol/debate-view"
import type { Pause, Spend } from "../../protocol/horizon"
import { DEBATER, IMPLEMENTER, SYNTHESISER_AGENT } from "../../protocol/names"
import type { ToolCall } from "../agent-host"
import { Driver, type Run, type RunContext, type Step, type Wait } from "../driver"
import type { Job } from "../job"
import { Showing } from "./showing"

const REMIND_EVERY_MS = 20_000
/** A window that reloads is back within this time. */
const EDITOR_GRACE_MS = 20_000
const FIX_LIMITS = { deadlineMs: 30 * 60_000, maxSteps: 100 }
/** A member that fails is asked again or replaced. What a person did is no fault of the member's. */
const SETBACKS = ChildFailure.shape.kind.exclude(["cancelled", "permission"]).options

/** The plan or task that a debate is part of. */
export interface ParentRun {
  /** Gets a call's totals after each step, and says whether the parent's own budget is used up. */
  charge?(call: string, total: Spend): Promise<boolean>
  pause(pause: Pause): Promise<unknown>
  /** Hears once of each question that waits for a person in OpenCode's interface. */
  onQuestion?(question: string): Promise<unknown>
}

export interface DebateOptions {
  id: string
  /** The session that gets the result, and is the parent of new members. */
  session: string
  caller?: Partial<ToolCall>
  parent?: ParentRun
}

type StepOf<Type> = Extract<DebateStep, { type: Type }>

export class DebateRun implements Run {
  readonly isParallel = true
  private readonly who: { id: string; run: string }
  private readonly driver: Driver
  /** By member. */
  private readonly unwatch = new Map<string, () => void>()
  private editorSeenAt = -Infinity
  private progress = ""
  private asked = ""
  private fix: StepOf<"end">["fix"] = null
  private paused: Pause | null = null

  constructor(
    private readonly context: RunContext,
    private readonly options: DebateOptions,
  ) {
    this.who = { id: options.id, run: randomUUID() }
    this.driver = new Driver(context, this, options.caller)
  }

  /** Gives the text for the main session. */
  async toEnd(): Promise<string> {
    const { engine, host } = this.context
    const { id } = this.who
    await engine.ask("claimDebate", { ...this.who, owner: thisProcess(), models: await host.models() })
    const text = await this.driver.toEnd().finally(() => {
      for (const unwatch of this.unwatch.values()) unwatch()
      return engine.ask("releaseDebate", this.who)
    })
    if (text !== null) return this.fix ? `${text}\n\n${await this.sendBack(this.fix)}` : text
    if (this.paused?.kind === "error") throw new Error(this.paused.reason)
    const why = this.paused ? `${this.paused.reason} ` : ""
    return `Debate ${id} was interrupted, and has no result. ${why}The user can go on with /debate-resume ${id}.`
  }

  async next({ signal, hasJobs }: Parameters<Run["next"]>[0]): Promise<Step> {
    const { engine, host } = this.context
    if (engine.hasEditor) this.editorSeenAt = Date.now()
    const attended = host.hasInterface || Date.now() - this.editorSeenAt < EDITOR_GRACE_MS
    const step = await engine.ask("nextDebateStep", { ...this.who, attended })
    switch (step.type) {
      case "end":
        this.fix = step.fix
        return step
      case "ask":
        return this.waitFor(step, attended)
      case "check":
        return hasJobs ? { type: "jobs", jobs: [] } : this.check(signal)
      case "calls":
        if (host.hasInterface && this.progress !== step.progress) host.tell(step.progress, "info", 4000)
        this.progress = step.progress
        return { type: "jobs", jobs: step.calls.map((call) => this.jobFor(call)) }
    }
  }

  /** A debate that no run has claimed goes on only when a person resumes it, so its own log needs no record. */
  async pause(pause: Pause) {
    this.paused = pause
    if (pause.kind !== "error") await this.options.parent?.pause(pause)
  }

  private waitFor({ question: id, title, text, blocked }: StepOf<"ask">, canBeAnswered: boolean): Wait {
    const { host } = this.context
    const wait = { type: "wait", text: blocked, canBeAnswered } as const
    const elsewhere = `${title}\nAnswer in the editor, or with: parallax debate answer ${this.who.id} <choice>`
    if (!host.hasInterface) return { ...wait, tell: () => host.tell(elsewhere, "warning") }
    // A passing notice is all that a plugin can show, so it is shown again until the question is answered.
    const question = `${title}\n\n${text}\n\nType /debate-answer <choice>`
    return {
      ...wait,
      remindEveryMs: REMIND_EVERY_MS,
      tell: async () => {
        host.tell(question, "warning", REMIND_EVERY_MS + 2000)
        if (this.asked !== id) await this.options.parent?.onQuestion?.(question)
        this.asked = id
      },
    }
  }

  private jobFor(call: DebateCall): Job {
    const { engine } = this.context
    const { session: parentSession, parent } = this.options
    const { key, round, member } = call
    const who = { ...this.who, call: randomUUID(), member }
    const showing = new Showing(this.context, { ...who, round, deadline: Date.now() + call.deadlineMs })
    return {
      name: member,
      session: call.session ?? { parent: parentSession, title: call.title },
      message: {
        agent: member === SYNTHESISER ? SYNTHESISER_AGENT : DEBATER,
        model: { id: call.model, variant: call.variant ?? undefined },
        text: call.prompt,
      },
      deadlineMs: call.deadlineMs,
      maxSteps: call.maxSteps,
      // The host's own retry has the same parameters, and waits as long as the provider asks.
      providerRetries: call.mayRetry ? 1 : 0,
      handles: SETBACKS,
      onSession: async (session) => {
        if (session !== call.session) await engine.ask("seatDebater", { ...who, session })
        this.unwatch.get(member)?.()
        this.unwatch.set(member, showing.follow(session))
      },
      onText: (text) => showing.show(text),
      charge: async (total) => {
        const [isParentSpent, { overCap }] = await Promise.all([
          parent?.charge?.(who.call, { ...total, ms: 0 }),
          engine.ask("chargeDebate", { ...who, usage: total }),
        ])
        if (isParentSpent)
          this.driver.pause({ kind: "budget", reason: "The plan's budget is used up.", at: Date.now() })
        return overCap
      },
      end: ({ text, failure, total }) => {
        this.unwatch.get(member)?.()
        return engine.ask("recordDebateCall", { ...who, key, usage: total, text, failure })
      },
    }
  }

  private async check(signal: AbortSignal): Promise<Step> {
    const { engine, host } = this.context
    const { session, caller } = this.options
    const request = { ...this.who, env: process.env, rules: await host.shellRules(session) }
    const { needsApproval: commands } = await engine.ask("checkForDebate", request, signal)
    if (commands.length > 0 && caller?.askToRun) return { type: "permission", commands }
    // Where nobody can be asked, the members hear that the check was not allowed.
    if (commands.length > 0)
      await engine.ask("checkForDebate", { ...request, rules: [{ pattern: "*", action: "deny" }] }, signal)
    return { type: "again" }
  }

  private async sendBack({ session, text }: { session: string; text: string }) {
    const { context, options } = this
    let reply: string | null = null
    let reason = "It was stopped."
    const job: Job = {
      name: "The implementer",
      session,
      message: { agent: IMPLEMENTER, text },
      ...FIX_LIMITS,
      end(outcome) {
        reply = outcome.text
      },
    }
    const once: Run = {
      next: () => Promise.resolve(reply === null ? { type: "jobs", jobs: [job] } : { type: "end", text: reply }),
      pause(pause) {
        reason = pause.reason
      },
    }
    const said = await new Driver(context, once, options.caller).toEnd()
    if (said === null) return `The findings were sent back to the implementer, which did not finish. ${reason}`
    const verdict = await context.engine.ask("verdict", { session })
    return `The findings were sent back to the implementer. It replied:\n${said}\n\n${verdict?.text ?? ""}\nReview the diff again.`
  }
}

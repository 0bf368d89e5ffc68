import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { thisProcess } from "../../../base/process/owner"
import type { DebateCall, DebateStep } from "../../../protocol/debate-requests"
import { SYNTHESISER } from "../../../protocol/debate-view"
import type { ConnectedModel } from "../../../protocol/models"
import { runChild } from "../children"
import { hasInterface, type PluginContext, tellUser } from "../context"
import type { Sponsor } from "../horizon/debates"
import type { ToolContext } from "../opencode"
import { DEBATER, IMPLEMENTER, SYNTHESISER_AGENT } from "./agents"
import { modelRef } from "./models"

/** How soon an answer or a cancel from another process is noticed. */
const POLL_MS = 400
const LIVE_EVERY_MS = 100
const REMIND_EVERY_MS = 20_000
/** A window that reloads is back within this time. */
const EDITOR_GRACE_MS = 20_000
const FIX_LIMITS = { deadlineMs: 30 * 60_000, maxSteps: 100 }

export interface Occasion {
  id: string
  /** The session that gets the result, and is the parent of new members. */
  session: string
  models: ConnectedModel[]
  /** Stops every child. The debate can be resumed. */
  signal: AbortSignal
  /** OpenCode's permission prompt, which only a tool has. */
  ask?: ToolContext["ask"]
  sponsor?: Sponsor
}

type Ask = Extract<DebateStep, { type: "ask" }>

/** Makes the calls that the engine asks for, until the debate ends or has to wait for someone who is not there. */
export class DebateRun {
  private readonly who: { id: string; run: string }
  private readonly calls = new Map<string, Promise<void>>()
  private readonly stop = new AbortController()
  private readonly signal: AbortSignal
  private fault: { error: unknown } | null = null
  private editorSeenAt = -Infinity
  private told = { what: "", at: 0 }

  constructor(
    private readonly context: PluginContext,
    private readonly occasion: Occasion,
  ) {
    this.who = { id: occasion.id, run: randomUUID() }
    this.signal = AbortSignal.any([occasion.signal, this.stop.signal])
  }

  /** Gives the text for the main session. */
  async finish(): Promise<string> {
    const { engine } = this.context
    await engine.ask("claimDebate", { ...this.who, owner: thisProcess(), models: this.occasion.models })
    let end
    try {
      end = await this.drive()
    } finally {
      this.stop.abort()
      await Promise.all(this.calls.values())
      await engine.ask("releaseDebate", this.who)
    }
    return typeof end === "string" ? end : end.fix ? `${end.text}\n\n${await this.sendBack(end.fix)}` : end.text
  }

  private async drive() {
    const { engine } = this.context
    while (!this.signal.aborted) {
      if (engine.hasEditor) this.editorSeenAt = Date.now()
      const attended = hasInterface || Date.now() - this.editorSeenAt < EDITOR_GRACE_MS
      // A call that ends while the engine is being asked may still be in its answer.
      const busy = new Set(this.calls.keys())
      const step = await engine.ask("nextDebateStep", { ...this.who, attended })
      if (step.type === "end") return step
      if (step.type === "ask" && !attended && busy.size === 0) return step.blocked
      if (step.type === "ask" && attended) this.remind(step)
      if (step.type === "check" && busy.size === 0) this.begin("check", () => this.check())
      if (step.type === "calls") {
        if (hasInterface && this.told.what !== step.progress) this.tell(step.progress, step.progress, 4000)
        for (const call of step.calls) if (!busy.has(call.member)) this.begin(call.member, () => this.call(call))
      }
      if ([...busy].every((name) => this.calls.has(name))) await Promise.race([...this.calls.values(), sleep(POLL_MS)])
    }
    if (this.fault) throw this.fault.error
    return `Debate ${this.who.id} was interrupted, and has no result. The user can go on with /debate-resume ${this.who.id}.`
  }

  private begin(name: string, work: () => Promise<void>) {
    const failed = (error: unknown) => {
      this.fault ??= { error }
      this.stop.abort()
    }
    this.calls.set(
      name,
      work()
        .catch(failed)
        .finally(() => this.calls.delete(name)),
    )
  }

  private async call(call: DebateCall) {
    const { client, engine } = this.context
    const { key, round, member } = call
    const who = { ...this.who, call: randomUUID(), member }
    let latest = ""
    let timer: NodeJS.Timeout | undefined
    function show() {
      const text = latest
      if (engine.hasEditor) engine.ask("showDebateText", { ...who, round, text }).catch(() => {})
      timer = setTimeout(() => (latest === text ? (timer = undefined) : show()), LIVE_EVERY_MS)
    }
    const { text, usage, failure } = await runChild(client, {
      session: call.session,
      create: { parent: this.occasion.session, title: call.title },
      agent: member === SYNTHESISER ? SYNTHESISER_AGENT : DEBATER,
      model: modelRef(call.model, call.variant),
      prompt: call.prompt,
      deadlineMs: call.deadlineMs,
      maxSteps: call.maxSteps,
      // OpenCode's own retry has the same parameters, and waits as long as the provider asks.
      providerRetries: call.mayRetry ? 1 : 0,
      signal: this.signal,
      onSession: async (session) => session !== call.session && engine.ask("seatDebater", { ...who, session }),
      onUsage: async (usage) => {
        const [isSpent, { overCap }] = await Promise.all([
          this.occasion.sponsor?.charge(who.call, usage),
          engine.ask("chargeDebate", { ...who, usage }),
        ])
        if (isSpent) this.stop.abort()
        return overCap ? "stop" : undefined
      },
      onText(text) {
        latest = text
        if (!timer && text) show()
      },
    })
    clearTimeout(timer)
    // Esc in a member's own session means the same as in the main one.
    if (failure?.kind === "cancelled" && !this.signal.aborted) {
      this.stop.abort()
      await this.occasion.sponsor?.cancel()
    }
    await engine.ask("recordDebateCall", { ...who, key, usage, text, failure })
  }

  private async check() {
    const { engine, sessions } = this.context
    const { session, ask } = this.occasion
    const request = { ...this.who, env: process.env, rules: await sessions.shellRules(session) }
    for (;;) {
      const { needsApproval: commands } = await engine.ask("checkForDebate", request, this.signal)
      if (commands.length === 0) return
      const metadata = { command: commands.join(" && "), description: "Run the project's check for the debate" }
      const prompt = ask?.({ permission: "bash", patterns: commands, always: commands, metadata })
      const stopped = sleep(2 ** 31 - 1, false, { signal: this.signal, ref: false })
      const isAllowed = await Promise.race([prompt?.then(() => true) ?? false, stopped]).catch(() => false)
      if (this.signal.aborted) return
      if (isAllowed) await engine.ask("approveCommands", { commands })
      else request.rules = [{ pattern: "*", action: "deny" }]
    }
  }

  /** A toast is all that a plugin can show, so it is shown again until the question is answered. */
  private remind({ question, title, text }: Ask) {
    if (this.told.what === question && (!hasInterface || Date.now() - this.told.at < REMIND_EVERY_MS)) return
    if (hasInterface)
      return this.tell(question, `${title}\n\n${text}\n\nType /debate-answer <choice>`, REMIND_EVERY_MS + 2000)
    this.told = { what: question, at: Date.now() }
    tellUser(
      this.context,
      `${title}\nAnswer in the editor, or with: parallax debate answer ${this.who.id} <choice>`,
      "warning",
    )
  }

  private tell(what: string, message: string, duration: number) {
    this.told = { what, at: Date.now() }
    const variant = what === message ? "info" : "warning"
    this.context.client.tui.showToast({ body: { message, variant, duration } }).catch(() => {})
  }

  private async sendBack({ session, text: prompt }: { session: string; text: string }) {
    const { client, engine } = this.context
    const { text, failure } = await runChild(client, {
      ...FIX_LIMITS,
      session,
      create: { parent: this.occasion.session, title: IMPLEMENTER },
      agent: IMPLEMENTER,
      prompt,
      providerRetries: 5,
      signal: this.occasion.signal,
      onPermission: () => (hasInterface ? "user" : "reject"),
    })
    if (failure) return `The findings were sent back to the implementer, which did not finish: ${failure.message}`
    const verdict = await engine.ask("verdict", { session })
    return `The findings were sent back to the implementer. It replied:\n${text}\n\n${verdict?.text ?? ""}\nReview the diff again.`
  }
}

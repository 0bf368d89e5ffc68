import { randomUUID } from "node:crypto"
import { messageOf } from "../../../base/errors"
import { thisProcess } from "../../../base/process/owner"
import { matchesWildcard } from "../../../core/verify/permission"
import { AUDITOR, NO_SPEND, type Pause, type Spend, WORKER } from "../../../protocol/horizon"
import type { ChildStep } from "../../../protocol/horizon-requests"
import { runChild, type Usage } from "../children"
import { type PluginContext, tellUser } from "../context"
import { modelRef } from "../debate/models"
import type { ModelRef, PermissionRule, ToolContext } from "../opencode"
import { CANCELLED, REJECTED } from "../turn-ends"

const POLL_MS = 500
/** Time that passes between two steps is put on record this often, so that a crash loses little of it. */
const CHARGE_EVERY_MS = 60_000
const PROVIDER_RETRIES = { worker: 5, auditor: 2 }

const UNANSWERED = { kind: "permission", reason: "Nobody answered a permission prompt." } as const

export const spendOf = ({ cost, tokens }: Usage, steps: number, ms: number): Spend => ({
  cost,
  tokens,
  unpricedTokens: cost > 0 ? 0 : tokens,
  steps,
  ms,
})

/** One call of `horizon_plan run`: it starts the children that the engine asks for, and decides nothing. */
export class Run {
  /** The session of the child at work. */
  child: string | null = null
  private readonly run = randomUUID()
  private readonly stopped = new AbortController()
  private pause: Pause | null = null
  /** The child's open permission prompts. An attempt does not fail because the user is away. */
  private prompts = { open: 0, since: 0, deadline: Infinity }

  constructor(
    private readonly context: PluginContext,
    private readonly call: ToolContext,
  ) {}

  /** Without a cause, the plan is paused already or is to be taken up again as it is. */
  stop(cause?: Omit<Pause, "at">) {
    if (!this.stopped.signal.aborted && cause) this.pause = { ...cause, at: Date.now() }
    this.stopped.abort()
  }

  onPermission(isGranted: boolean) {
    // A rejection with feedback does not end the child's turn by itself. Past the deadline, the rejection is our own.
    if (!isGranted) this.stop(Date.now() >= this.prompts.deadline ? UNANSWERED : REJECTED)
    else if (this.prompts.open > 0) this.prompts.open--
  }

  async toEnd(plan: string | undefined, askedAt: number): Promise<string> {
    const { engine } = this.context
    const { call, run } = this
    const { id, budget } = await engine.ask("claimPlan", {
      id: plan,
      run,
      session: call.sessionID,
      owner: thisProcess(),
      askedAt,
    })
    tellUser(this.context, `Horizon: ${budget}`, "info")
    const cancel = () => this.stop(CANCELLED)
    call.abort.addEventListener("abort", cancel)
    if (call.abort.aborted) cancel()
    const poll = setInterval(() => {
      engine.ask("pollPlan", { id, run }).then(
        ({ stop }) => stop && this.stop(),
        () => {},
      )
    }, POLL_MS)
    let text: string | null = null
    try {
      text = await this.drive(id)
    } catch (error) {
      this.stop({ kind: "error", reason: messageOf(error) })
    } finally {
      clearInterval(poll)
      call.abort.removeEventListener("abort", cancel)
    }
    const released = await engine.ask("releasePlan", { id, run, stop: this.pause })
    return text ?? released.text
  }

  /** Null when it was stopped. */
  private async drive(id: string) {
    const { engine, client } = this.context
    const { signal } = this.stopped
    const [agents, parent] = await Promise.all([
      client.app.agents(),
      client.session.get({ path: { id: this.call.sessionID } }),
    ])
    // A session that a plugin creates inherits nothing from its parent.
    const denials = parent.data?.permission?.filter(({ action }) => action === "deny") ?? []
    const agentNamed = (name: string) => agents.data?.find((agent) => agent.name === name)
    const rules = [...(agentNamed(WORKER)?.permission ?? []), ...denials]
      .filter(({ permission }) => matchesWildcard("bash", permission))
      .map(({ pattern, action }) => ({ pattern, action }))

    while (!signal.aborted) {
      const step = await engine.ask("nextPlanStep", { id, run: this.run, env: process.env, rules }, signal)
      if (step.type === "end") return step.text
      if (step.type === "permission") await this.askToCheck(step.commands)
      if (step.type !== "child") continue
      const agent = step.role === "worker" ? WORKER : AUDITOR
      const inherited = agentNamed(agent)?.model
        ? undefined
        : this.context.sessions.settingsOf(this.call.sessionID).model
      await this.startChild(id, step, { agent, model: step.model ? modelRef(step.model) : inherited, denials })
    }
    return null
  }

  private async askToCheck(commands: string[]) {
    const metadata = { command: commands.join(" && "), description: "Run the project's check" }
    const stopped = new Promise<false>((resolve) => this.stopped.signal.addEventListener("abort", () => resolve(false)))
    const asking = this.call.ask({ permission: "bash", patterns: commands, always: commands, metadata })
    const isAllowed = await Promise.race([stopped, asking.then(() => true).catch(() => false)])
    if (isAllowed) await this.context.engine.ask("approveCommands", { commands })
    else this.stop({ kind: "permission", reason: `Permission to run \`${metadata.command}\` was refused.` })
  }

  private async startChild(
    id: string,
    step: ChildStep,
    { agent, model, denials }: { agent: string; model?: ModelRef; denials: PermissionRule[] },
  ) {
    const { engine, client } = this.context
    const { role, feature, title, prompt, deadlineMs, maxSteps } = step
    const calling = { id, run: this.run, call: randomUUID() }
    const startedAt = Date.now()
    let total = NO_SPEND
    const prompts = (this.prompts = { open: 0, since: 0, deadline: startedAt + deadlineMs })
    const worked = () => (prompts.open > 0 ? prompts.since : Date.now()) - startedAt
    const charge = () => engine.ask("chargePlanChild", { ...calling, total: { ...total, ms: worked() } })
    const clock = setInterval(() => void charge().catch(() => {}), CHARGE_EVERY_MS)
    const { text, failure, usage, steps } = await runChild(client, {
      create: { parent: this.call.sessionID, title, permission: denials },
      ...{ agent, model, prompt, deadlineMs, maxSteps },
      providerRetries: PROVIDER_RETRIES[role],
      signal: this.stopped.signal,
      onSession: (session) =>
        engine.ask("seatPlanChild", { ...calling, role, feature, session: (this.child = session) }),
      async onUsage(sofar) {
        total = spendOf(sofar, total.steps + 1, 0)
        return (await charge()).stop ? "stop" : undefined
      },
      onPermission() {
        if (prompts.open++ === 0) prompts.since = Date.now()
        return "user"
      },
    })
    clearInterval(clock)
    this.child = null
    if (failure?.kind === "timeout" && prompts.open > 0) this.stop(UNANSWERED)
    // A timer may fire a moment early.
    total = spendOf(usage, steps, Math.max(Date.now() - startedAt, failure?.kind === "timeout" ? deadlineMs : 0))
    if (failure && this.stopped.signal.aborted) await charge()
    else await engine.ask("endPlanChild", { ...calling, total, text, failure })
  }
}

import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { messageOf, ParallaxError } from "../../base/errors"
import { type Pause, SUPERVISOR } from "../../protocol/horizon"
import type { AgentEvent, Failure, ModelStep, ToolCall } from "../agent-host"
import type { ParentRun } from "../debate/run"
import type { RunContext } from "../driver"
import { CANCELLED, pauseFor, REJECTED, tellError } from "../failures"
import { spendOf } from "../spend"
import { runPlan } from "./run"
import { planNamedIn } from "./supervision"

const WAKE_POLL_MS = 1500
/** With the budget used up, this many steps are left for telling the user. */
const STEPS_OVER_BUDGET = 3

/** What is known of one session of the `horizon` agent. */
interface Supervisor {
  /** When the user last wrote. Only that lifts a pause. */
  askedAt: number
  /** The model's last step, until the idle that follows it. */
  lastStep: ModelStep | null
  failure: Failure | null
  chargedStep: string
  stepsOverBudget: number
  /** Counts its messages and idles. Each ends any wait to wake it. */
  activity: number
  run: Promise<unknown> | null
}

/** Watches the sessions of the `horizon` agent: pauses their plans when told, and sends them back to work. */
export class Supervisors {
  private readonly bySession = new Map<string, Supervisor>()

  constructor(private readonly context: RunContext) {}

  /** Gives the agent and the model that should take the message, if it is a supervisor's. */
  async onPrompt(
    session: string,
    { agent, text, isFromPerson }: { agent?: string; text: string; isFromPerson: boolean },
  ) {
    const { engine, host } = this.context
    const isHandedOver = agent === "parallax" && (await engine.ask("brief", { session })).mode === "horizon"
    if (agent !== SUPERVISOR && !isHandedOver) {
      if (!this.bySession.get(session)?.run) this.bySession.delete(session)
      return null
    }
    const supervisor = this.supervisorOf(session)
    Object.assign(supervisor, { activity: supervisor.activity + 1, stepsOverBudget: 0, lastStep: null, failure: null })
    const id = planNamedIn(text)
    if (!id && isFromPerson) supervisor.askedAt = Date.now()
    const greeted = await engine
      .ask("greetSupervisor", { session, id })
      .catch((error: unknown) => tellError(host, error))
    return { agent: SUPERVISOR, model: greeted?.model }
  }

  askedAt(session: string) {
    return this.bySession.get(session)?.askedAt ?? 0
  }

  async refuseQuestion(session: string) {
    if (!this.bySession.has(session) || (await this.context.engine.ask("supervisorMayAsk", { session }))) return
    throw new ParallaxError(
      "Refused: this plan's autonomy is full. Take the conservative choice, record it with horizon_note as a decision, and go on.",
    )
  }

  async run(id: string | undefined, call: ToolCall) {
    const supervisor = this.supervisorOf(call.session)
    // A cancelled run may still be stopping its child.
    await supervisor.run
    const result = runPlan(this.context, call, { id, askedAt: supervisor.askedAt })
    supervisor.run = result.catch(() => {}).finally(() => (supervisor.run = null))
    return result
  }

  /** The members of a supervisor's debate use its plan's budget, and what pauses them pauses the plan. */
  planOf(session: string): ParentRun | undefined {
    if (!this.bySession.has(session)) return undefined
    return {
      charge: async (call, total) => (await this.context.engine.ask("chargeSupervisor", { session, call, total })).stop,
      pause: (pause) => this.pause(session, pause),
    }
  }

  async onEvent(event: AgentEvent) {
    const { session } = event
    const supervisor = this.bySession.get(session)
    if (!supervisor || this.context.closing.aborted) return
    if (event.type === "failed") supervisor.failure = event.failure
    if (event.type === "step") await this.onStep(session, supervisor, event.step)
    if (event.type === "idle") await this.onIdle(session, supervisor)
    if (event.type !== "permission-answered") return
    if (event.isRejected) await this.pause(session, pauseFor(REJECTED))
    else await this.context.engine.ask("permissionGranted", { session })
  }

  /** Takes a plan up at the editor's request, in the session that last ran it if that is here. */
  async takeUp(id: string, known: string | null) {
    const { host } = this.context
    const session = known && this.bySession.has(known) ? known : await host.startSession({ title: `Horizon ${id}` })
    await this.sendBackToWork(session, { id, onlyIfWanted: true })
    await host.show(session)
  }

  settled() {
    return Promise.all([...this.bySession.values()].flatMap(({ run }) => run ?? []))
  }

  private supervisorOf(session: string) {
    const fresh = {
      askedAt: 0,
      lastStep: null,
      failure: null,
      chargedStep: "",
      stepsOverBudget: 0,
      activity: 0,
      run: null,
    }
    const supervisor = this.bySession.get(session) ?? fresh
    this.bySession.set(session, supervisor)
    return supervisor
  }

  private async onStep(session: string, supervisor: Supervisor, step: ModelStep) {
    const { engine, host } = this.context
    supervisor.lastStep = step
    if (!step.end || step.end === "failed" || supervisor.chargedStep === step.id) return
    supervisor.chargedStep = step.id
    const { stop } = await engine.ask("chargeSupervisor", { session, call: step.id, total: spendOf(step.usage) })
    if (!stop || step.end === "answer") return
    supervisor.stepsOverBudget++
    if (supervisor.stepsOverBudget >= STEPS_OVER_BUDGET) await host.cancel(session)
  }

  private async onIdle(session: string, supervisor: Supervisor) {
    const { host, closing } = this.context
    const end = supervisor.lastStep?.end
    supervisor.lastStep = null
    const activity = ++supervisor.activity
    // An idle that follows no finished reply is a cancel, as is a second idle after one.
    const endedWell = end === "answer" || end === "cut-off"
    if (!endedWell) await this.pause(session, pauseFor(supervisor.failure ?? CANCELLED, "The supervisor"))
    if (host.isSingleRun) return
    const isStillIdle = () => this.bySession.get(session) === supervisor && supervisor.activity === activity
    for (let onlyIfWanted = !endedWell; isStillIdle() && !closing.aborted; onlyIfWanted = true) {
      if (!(await this.sendBackToWork(session, { onlyIfWanted }))) return
      await sleep(WAKE_POLL_MS, null, { ref: false })
    }
  }

  private pause(session: string, stop: Pause) {
    return this.context.engine.ask("stopSupervisor", { session, stop })
  }

  /** Says whether to try again later. */
  private async sendBackToWork(session: string, options: { id?: string; onlyIfWanted: boolean }) {
    const { engine, host } = this.context
    const supervisor = this.supervisorOf(session)
    const { activity } = supervisor
    const { prompt, isOpen } = await engine.ask("continuePlan", { session, request: randomUUID(), ...options })
    // A person's request is used up by now, so it is sent even if the last turn has ended meanwhile.
    if (!prompt || (supervisor.activity !== activity && !options.id)) return isOpen
    try {
      await host.startTurn(session, { agent: SUPERVISOR, text: prompt })
    } catch (error) {
      await this.pause(session, { kind: "error", reason: messageOf(error), at: Date.now() })
    }
    return false
  }
}

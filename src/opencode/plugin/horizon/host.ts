import { setTimeout as sleep } from "node:timers/promises"
import { type Pause, SUPERVISOR } from "../../../protocol/horizon"
import { planNamedIn } from "../../../runs/horizon/supervision"
import { isSingleRun, type PluginContext } from "../context"
import { modelRef } from "../debate/models"
import type { MessageInfo, ModelError, OpenCodeEvent, Part, ToolContext } from "../opencode"
import { REJECTED, stopOf } from "../turn-ends"
import { Run, spendOf } from "./run"

const WAKE_POLL_MS = 1500
/** With the budget used up, this many steps are left for telling the user. */
const STEPS_OVER_BUDGET = 3

/** What is known of one session of the `horizon` agent. */
interface Supervisor {
  /** When the user last wrote. Only that lifts a pause. */
  askedAt: number
  /** The model's last step, until the idle that follows it. */
  last: MessageInfo | null
  /** It comes before the idle, while the step itself is marked only afterwards. */
  error: ModelError | null
  charged: string
  stepsOverBudget: number
  /** Grows whenever the session stirs, which ends any wait to wake it. */
  stirs: number
  run: { run: Run; over: Promise<unknown> } | null
}

/** Watches the supervisors of one OpenCode instance: pauses their plans when told, and sends them back to work. */
export class HorizonHost {
  private readonly supervisors = new Map<string, Supervisor>()
  private isDisposed = false

  constructor(private readonly context: PluginContext) {}

  /** It may hand the message to the `horizon` agent, so it comes before all that asks whose message it is. */
  async onPrompt(message: MessageInfo, parts: Part[]) {
    const { engine } = this.context
    const session = message.sessionID
    if (parts.some(({ metadata }) => metadata?.parallax)) return
    if (message.agent === "parallax" && (await engine.ask("brief", { session })).mode === "horizon")
      message.agent = SUPERVISOR
    if (message.agent !== SUPERVISOR)
      return void (this.supervisors.get(session)?.run || this.supervisors.delete(session))

    const supervisor = this.supervisorOf(session)
    Object.assign(supervisor, { stirs: supervisor.stirs + 1, stepsOverBudget: 0, last: null, error: null })
    const id = planNamedIn(parts.find(({ text }) => text)?.text ?? "")
    // An OpenCode that an agent started from its shell does not speak for the user.
    if (!id && !process.env.PARALLAX_SESSION_ID) supervisor.askedAt = Date.now()
    const { model } = await engine.ask("greetSupervisor", { session, id })
    if (model) message.model = modelRef(model)
  }

  askedAt(session: string) {
    return this.supervisors.get(session)?.askedAt ?? 0
  }

  async beforeCall({ tool, sessionID: session }: { tool: string; sessionID: string }) {
    if (tool !== "question" || !this.supervisors.has(session)) return
    if (await this.context.engine.ask("supervisorMayAsk", { session })) return
    throw new Error(
      "Refused: this plan's autonomy is full. Take the conservative choice, record it with horizon_note as a decision, and go on.",
    )
  }

  async run(id: string | undefined, call: ToolContext) {
    const supervisor = this.supervisorOf(call.sessionID)
    // A cancelled run may still be stopping its child.
    await supervisor.run?.over
    const run = new Run(this.context, call)
    const result = run.toEnd(id, supervisor.askedAt)
    supervisor.run = { run, over: result.catch(() => {}).then(() => (supervisor.run = null)) }
    return result
  }

  async onEvent({ type, properties }: OpenCodeEvent) {
    if (type === "message.updated") await this.onStep(properties.info)
    else if (type === "session.error")
      Object.assign(this.supervisors.get(properties.sessionID ?? "") ?? {}, { error: properties.error })
    else if (type === "session.idle") await this.onIdle(properties.sessionID ?? "")
    else if (type === "permission.replied") await this.onPermission(properties.sessionID, properties.reply !== "reject")
  }

  /** Takes a plan up at the editor's request, in the session that last ran it if this OpenCode has that. */
  async takeUp(id: string, known: string | null) {
    const { client } = this.context
    const session =
      known && this.supervisors.has(known)
        ? known
        : (await client.session.create({ body: { title: `Horizon ${id}` } })).data?.id
    if (!session) throw new Error("OpenCode could not open a session for the plan.")
    await this.goOn(session, { id, onlyIfWanted: true })
    await this.show(session)
  }

  async show(session: string) {
    const { client } = this.context
    if (!(await client.session.get({ path: { id: session } })).data)
      throw new Error("OpenCode no longer has that session.")
    await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID: session } } })
  }

  async dispose() {
    this.isDisposed = true
    const runs = [...this.supervisors.values()].flatMap(({ run }) => run ?? [])
    for (const { run } of runs) run.stop()
    await Promise.all(runs.map(({ over }) => over))
  }

  private supervisorOf(session: string) {
    const fresh = { askedAt: 0, last: null, error: null, charged: "", stepsOverBudget: 0, stirs: 0, run: null }
    const supervisor = this.supervisors.get(session) ?? fresh
    this.supervisors.set(session, supervisor)
    return supervisor
  }

  private async onStep(info: MessageInfo) {
    const { id, sessionID: session, role, cost = 0, tokens: used, finish } = info
    const supervisor = this.supervisors.get(session)
    if (!supervisor || role !== "assistant") return
    supervisor.last = info
    if (!finish || !used || supervisor.charged === id) return
    supervisor.charged = id
    const tokens = used.input + used.output + used.reasoning + used.cache.read + used.cache.write
    const { stop } = await this.context.engine.ask("chargeSupervisor", {
      session,
      call: id,
      total: spendOf({ cost, tokens }, 1, 0),
    })
    if (stop && finish !== "stop" && ++supervisor.stepsOverBudget >= STEPS_OVER_BUDGET)
      await this.context.client.session.abort({ path: { id: session } })
  }

  private async onPermission(session: string, isGranted: boolean) {
    for (const { run } of this.supervisors.values()) if (run?.run.child === session) run.run.onPermission(isGranted)
    if (!this.supervisors.has(session)) return
    await (isGranted ? this.context.engine.ask("permissionGranted", { session }) : this.pause(session, REJECTED))
  }

  private async onIdle(session: string) {
    const supervisor = this.supervisors.get(session)
    if (!supervisor || this.isDisposed) return
    const { last, error } = supervisor
    const stirs = ++supervisor.stirs
    supervisor.last = null
    // An idle that follows no finished reply is a cancel, as is a second idle after one.
    const endedWell = last?.finish !== undefined && last.finish !== "tool-calls" && !last.error
    if (!endedWell) await this.pause(session, stopOf(error, "The supervisor"))
    if (isSingleRun) return
    for (let onlyIfWanted = !endedWell; supervisor.stirs === stirs && !this.isDisposed; onlyIfWanted = true) {
      if (this.supervisors.get(session) !== supervisor || !(await this.goOn(session, { onlyIfWanted }))) return
      await sleep(WAKE_POLL_MS, null, { ref: false })
    }
  }

  private async pause(session: string, cause: Omit<Pause, "at">) {
    await this.context.engine.ask("stopSupervisor", { session, stop: { ...cause, at: Date.now() } })
  }

  /** Says whether to ask again later. */
  private async goOn(session: string, options: { id?: string; onlyIfWanted: boolean }) {
    const { engine, client, sessions } = this.context
    const supervisor = this.supervisorOf(session)
    const { stirs } = supervisor
    const { prompt, isOpen } = await engine.ask("continuePlan", { session, ...options })
    if (!prompt || supervisor.stirs !== stirs) return isOpen
    const body = { ...sessions.settingsOf(session), agent: SUPERVISOR, parts: [{ type: "text", text: prompt }] }
    const { error } = await client.session.promptAsync({ path: { id: session }, body })
    if (error) await this.pause(session, { kind: "error", reason: "OpenCode refused the message that would go on." })
    return false
  }
}

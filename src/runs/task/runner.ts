import { randomUUID } from "node:crypto"
import { thisProcess } from "../../base/process/owner"
import { firstLine } from "../../base/words"
import { IMPLEMENTER } from "../../protocol/names"
import type { CurrentTask, Order } from "../../protocol/task"
import type { AgentEvent } from "../agent-host"
import type { RunContext } from "../driver"
import { tellError } from "../failures"
import type { Tasks } from "."
import { isRepeat } from "./orders"
import { type Opening, type TaskOptions, TaskRun } from "./run"
import { describeTask, isAtWork, needsRunner, titleOf, viewOf } from "./view"

/** What a tool call that is no edit may set going. The gate holds an edit itself. */
export interface CallEffect {
  mayWrite: boolean
  subagent?: string
  mode?: string
}

/** Carries out a person's orders for the task, and keeps its one run on this host. */
export class TaskRunner {
  private run: TaskRun | null = null
  private over: Promise<unknown> = Promise.resolve()
  private noting: Promise<unknown> = Promise.resolve()
  /** Sessions whose turn only passes a result on. */
  readonly relaying = new Set<string>()

  constructor(
    private readonly context: RunContext,
    private readonly tasks: Tasks,
  ) {}

  /** Says what becomes of the message that gave the order. */
  async obey(order: Order, shown: string): Promise<Opening> {
    const { host } = this.context
    if (order.type === "pause" || order.type === "drop") return this.report(await this.tasks.order(order))
    const before = await this.tasks.store.newest()
    if (before && isAtWork(before) && isRepeat(before, order)) return this.report(before)
    // A single run exits after one turn, so anything more than a plan is done in a child, while the message waits.
    const isOneTurn = order.type === "start" && !order.noPlan && !order.debate
    const child = { parent: shown, title: "Parallax task", inherits: "all" } as const
    const session = host.isSingleRun && !isOneTurn ? await host.startSession(child) : shown
    const runner = { run: randomUUID(), owner: thisProcess() }
    const { id } = await this.tasks.order(order, { runner, session, starter: null })
    if (before && !before.endedAt && before.id !== id)
      host.tell(`Parallax: this takes the place of the unfinished task "${titleOf(before)}".`, "warning")
    return new Promise((open, fail) => {
      this.begin({ run: runner.run, session, shown, open }).catch(fail)
    })
  }

  /** Goes on at the editor's request, in the task's own session if the host has it. */
  async takeUp() {
    const { host } = this.context
    const task = await this.tasks.store.newest()
    if (!task || !needsRunner(task)) return
    const known = task.session && (await host.findSession(task.session))
    const session =
      task.session && known && !known.parent ? task.session : await host.startSession({ title: titleOf(task) })
    const runner = { run: randomUUID(), owner: thisProcess() }
    if (!(await this.tasks.takeUp({ runner, session, starter: null }))) return
    void this.begin({ run: runner.run, session, shown: session })
    await host.show(session)
  }

  /** Nobody can know what a command will write, so before a plan is approved it is refused like an edit. */
  async refuseIfHeld(session: string, { mayWrite, subagent, mode }: CallEffect) {
    // An implementer and Horizon's workers edit in sessions of their own.
    if (!mayWrite && subagent !== IMPLEMENTER && mode !== "horizon") return
    const { text } = await this.context.engine.ask("taskHold", { session })
    if (text) throw new Error(text)
  }

  onEvent(event: AgentEvent) {
    const { session } = event
    if (event.type === "cancelled-between-turns") this.run?.onCancelBetweenTurns(session)
    if (event.type !== "turn-ended") return
    const wasRelaying = this.relaying.delete(session)
    if (wasRelaying || event.failure || this.run?.hasTurnIn(session)) return
    this.noting = this.context.engine
      .ask("noteReplyToUser", { session, text: event.text })
      .catch((error: unknown) => tellError(this.context.host, error))
  }

  settled() {
    return Promise.all([this.over, this.noting])
  }

  private report(task: CurrentTask): Opening {
    const text = describeTask(viewOf(task, null))
    this.context.host.tell(firstLine(text), "info")
    return { type: "report", text }
  }

  private begin(options: TaskOptions) {
    this.run?.giveWay()
    this.run = new TaskRun(this.context, options)
    const over = this.run.toEnd()
    this.over = over.catch((error: unknown) => tellError(this.context.host, error))
    return over
  }
}

import { randomUUID } from "node:crypto"
import { isEqual } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { shortId } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { statusOf } from "../../core/turns/status"
import type { Debate } from "../../protocol/debate"
import type { CurrentTask, Order, Task, TaskView } from "../../protocol/task"
import { startingNow } from "../starting"
import { startOfLooseWork } from "./facts"
import { changeFor, isRepeat, looseTask, newTask } from "./orders"
import { changeForRulings } from "./rulings"
import { TaskStore } from "./store"
import { isAtWork, needsRunner, titleOf, viewOf } from "./view"

/** The run that takes the task on, and the session that it works in. */
type Claim = Pick<Task, "runner" | "session" | "starter">

const NO_TASK = "No task is open. Start one with /parallax <outcome>."
export const TASK_GONE = "That task is over, so nothing was done."

/** A person's side of the guided flow. */
export class Tasks {
  readonly store: TaskStore

  constructor(private readonly workspace: Workspace) {
    this.store = new TaskStore(workspace)
  }

  watch(listener: () => void) {
    return this.store.watch(listener)
  }

  /** The newest task, judged against the disk now. */
  async view(): Promise<TaskView | null> {
    const task = await this.store.newest()
    return task ? viewOf(task, task.final || task.reviews[0] ? await statusOf(this.workspace) : null) : null
  }

  /** A new task takes the place of an unfinished one. With a `runner`, no other run gets the step that follows. */
  async order(order: Order, claim: Partial<Claim> = {}): Promise<Task> {
    const [id, now] = [shortId(randomUUID()), new Date().toISOString()]
    const known = await this.store.newest()
    let fresh = order.type === "start" ? newTask(id, now, order) : null
    if (!fresh && (!known || known.endedAt)) {
      if (known && isRepeat(known, order) && known.id === (order.task ?? known.id)) return known
      if (order.task) throw new ParallaxError(TASK_GONE, "CONFLICT")
      if (order.type !== "stage" || order.stage === "build") throw new ParallaxError(NO_TASK)
      fresh = looseTask(id, now, order.stage, await startOfLooseWork(this.workspace))
    }
    await this.workspace.ensureStateFolder()
    const task = await this.store.log.transact((draft) => {
      const open = draft.state.tasks.findLast(({ endedAt }) => !endedAt)
      if (open && open.id !== (order.task ?? open.id))
        throw new ParallaxError(
          `Another task has begun meanwhile, so nothing was done: "${titleOf(open)}".`,
          "CONFLICT",
        )
      const isRepeated = open && isRepeat(open, order)
      if (open && isAtWork(open) && !mayInterrupt(order)) {
        // An OpenCode that is to run it must hear that another does.
        if (isRepeated && !claim.runner) return open
        throw busyError({ ...open, question: known?.question })
      }
      if (fresh) {
        if (open) draft.append({ type: "changed", id: open.id, change: { endedAt: now } })
        draft.append({ type: "started", task: { ...fresh, ...claim } })
      } else if (open && order.type !== "start") {
        const change =
          isRepeated && (order.type === "approve" || order.type === "debate") ? {} : changeFor(open, order, now)
        draft.append({ type: "changed", id: open.id, change: { ...change, ...claim } })
      }
      const task = draft.state.tasks.at(-1)
      if (task && (fresh || open)) return task
      throw new ParallaxError(NO_TASK)
    })
    // Nobody needs the answer any more.
    if (known?.question && known.debate && (task.endedAt || task.debate !== known.debate))
      await this.store.debates.cancel(known.debate)
    return task
  }

  /** Records the order. If no OpenCode has the task, it reads as starting for as long as `bring` fetches one. */
  async setGoing(order: Order, bring: (task: Task) => Promise<unknown>): Promise<void> {
    const starter = startingNow()
    const task = await this.order(order, { starter })
    try {
      if (needsRunner(task)) await bring(task)
    } finally {
      await this.store.change((now) => isEqual(now.starter, starter) && { starter: null })
    }
  }

  /** Takes on a task that a person has set going elsewhere, unless a run has it. Says whether it did. */
  takeUp(claim: Claim) {
    return this.store.change((task) => needsRunner(task) && claim)
  }

  takeRulings(debate: Debate) {
    return this.store.change((task) => changeForRulings(task, debate))
  }
}

const mayInterrupt = ({ type, task }: Order) =>
  type === "pause" || type === "drop" || (type === "start" && task !== undefined)

function busyError(task: CurrentTask) {
  const why = task.question
    ? `waits for you: ${task.question.title} Answer in the editor or with /debate-answer.`
    : "is running. Wait for it, or pause it with /task-pause."
  return new ParallaxError(`"${titleOf(task)}" ${why}`, "CONFLICT")
}

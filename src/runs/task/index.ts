import { randomUUID } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { shortId } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { statusOf } from "../../core/turns/status"
import type { Order, Task, TaskView } from "../../protocol/task"
import { startOfLooseWork } from "./facts"
import { changeFor, looseTask, newTask } from "./orders"
import { TaskStore } from "./store"
import { isAtWork, titleOf, viewOf } from "./view"

/** The run that takes the task on, and the session that it works in. */
type Claim = Pick<Task, "runner" | "session">

const NO_TASK = "No task is open. Start one with /parallax <outcome>."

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

  /** A new task takes the place of an unfinished one. With `claim`, no other run gets the step that follows. */
  async order(order: Order, claim?: Claim): Promise<Task> {
    const [id, now] = [shortId(randomUUID()), new Date().toISOString()]
    const known = await this.store.newest()
    let fresh = order.type === "start" ? newTask(id, now, order) : null
    if (!fresh && (!known || known.endedAt)) {
      if (order.type !== "stage" || order.stage === "build") throw new ParallaxError(NO_TASK)
      fresh = looseTask(id, now, order.stage, await startOfLooseWork(this.workspace))
    }
    await this.workspace.ensureStateFolder()
    return this.store.log.transact((draft) => {
      const open = draft.state.tasks.findLast(({ endedAt }) => !endedAt)
      if (open && isAtWork(open) && order.type !== "pause" && order.type !== "drop")
        throw new ParallaxError(`"${titleOf(open)}" is running. Wait for it, or pause it with /task-pause.`, "CONFLICT")
      if (fresh) {
        if (open) draft.append({ type: "changed", id: open.id, change: { endedAt: now } })
        draft.append({ type: "started", task: { ...fresh, ...claim } })
      } else if (open && order.type !== "start") {
        draft.append({ type: "changed", id: open.id, change: { ...changeFor(open, order, now), ...claim } })
      }
      const task = draft.state.tasks.at(-1)
      if (task && (fresh || open)) return task
      throw new ParallaxError(NO_TASK)
    })
  }

  /** Takes on a task that a person has set going elsewhere, unless a run has it. Says whether it did. */
  takeUp(claim: Claim) {
    return this.store.change((task) => viewOf(task, null).status === "interrupted" && claim)
  }
}

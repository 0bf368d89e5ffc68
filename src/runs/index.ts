import { DebateRunner } from "./debate/runner"
import type { DebateStore } from "./debate/store"
import type { RunContext } from "./driver"
import { tellError } from "./failures"
import { GoalRunner } from "./goal/runner"
import type { GoalStore } from "./goal/store"
import { Supervisors } from "./horizon/supervisors"
import type { Tasks } from "./task"
import { TaskRunner } from "./task/runner"

interface Records {
  debates: { store: DebateStore }
  tasks: Tasks
  goals: { store: GoalStore }
}

/** The debates, plans, task and goals that one host carries out for one folder. */
export class Runs {
  readonly debates: DebateRunner
  readonly supervisors: Supervisors
  readonly tasks: TaskRunner
  /** Null unless the goals pack is on. */
  readonly goals: GoalRunner | null
  private readonly closing = new AbortController()

  constructor(given: Omit<RunContext, "closing">, { debates, tasks, goals }: Records, { hasGoals = true } = {}) {
    const context = { ...given, closing: this.closing.signal }
    this.debates = new DebateRunner(context, debates.store)
    this.supervisors = new Supervisors(context)
    this.goals = hasGoals ? new GoalRunner(context, goals.store) : null
    // In a single run, the task's last turn ends only as the host closes, and its outcome is still to be recorded.
    const never = new AbortController().signal
    this.tasks = new TaskRunner(given.host.isSingleRun ? { ...given, closing: never } : context, tasks)
    given.host.listen((event) => {
      this.tasks.onEvent(event)
      this.goals?.onEvent(event)
      this.supervisors.onEvent(event).catch((error: unknown) => tellError(given.host, error))
    })
  }

  /** Stops every child, and leaves the runs to be taken up again. It comes first, since a turn that ends later is no cancel. */
  async close(endTurns: () => Promise<unknown>) {
    this.closing.abort()
    await Promise.all([this.debates.settled(), this.supervisors.settled()])
    await endTurns()
    await Promise.all([this.tasks.settled(), this.goals?.settled()])
  }
}

import { join } from "node:path"
import { watchFile } from "../../base/files/watch"
import { EventLog } from "../../base/log/event-log"
import type { Workspace } from "../../core/journal/workspace"
import { type Task, TaskEvent, TaskLog } from "../../protocol/task"

const TASKS_KEPT = 20
const COMPACT_AFTER_BYTES = 256 * 1024

export type TaskChange = Partial<Task>

const applyTaskEvent = ({ tasks }: TaskLog, event: TaskEvent): TaskLog => ({
  tasks:
    event.type === "started"
      ? [...tasks, event.task].slice(-TASKS_KEPT)
      : tasks.map((task) => (task.id === event.id ? { ...task, ...event.change } : task)),
})

/** The tasks of one workspace. The log lies outside it, where no agent's edit can approve a plan. */
export class TaskStore {
  readonly log: EventLog<TaskLog, TaskEvent>
  private readonly file: string

  constructor(readonly workspace: Workspace) {
    this.file = join(workspace.paths.own, "tasks.jsonl")
    this.log = new EventLog({
      file: this.file,
      sealer: workspace.sealer,
      state: TaskLog,
      event: TaskEvent,
      apply: applyTaskEvent,
      compactAfterBytes: COMPACT_AFTER_BYTES,
    })
  }

  watch(listener: () => void) {
    return watchFile(this.file, listener)
  }

  async newest(): Promise<Task | undefined> {
    return (await this.log.read()).tasks.at(-1)
  }

  async ofRun(run: string) {
    const task = await this.newest()
    return task?.runner?.run === run ? task : undefined
  }

  /** Changes the newest task, if `decide` says how. Says whether it did. */
  async change(decide: (task: Task) => TaskChange | false | null | undefined) {
    if (!(await this.newest())) return false
    return this.log.transact((draft) => {
      const task = draft.state.tasks.at(-1)
      const change = task && decide(task)
      if (task && change) draft.append({ type: "changed", id: task.id, change })
      return Boolean(change)
    })
  }
}

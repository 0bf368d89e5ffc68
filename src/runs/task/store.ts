import { join } from "node:path"
import { watchFile } from "../../base/files/watch"
import { EventLog } from "../../base/log/event-log"
import type { Workspace } from "../../core/journal/workspace"
import { type CurrentTask, type Task, TaskEvent, TaskLog } from "../../protocol/task"
import { nextOf } from "../debate/next"
import { DebateStore } from "../debate/store"
import { questionOf } from "../debate/view"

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
  readonly debates: DebateStore
  private readonly file: string

  constructor(readonly workspace: Workspace) {
    this.debates = new DebateStore(workspace)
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

  /** A review writes often, and only its question is news for the task. */
  watch(listener: () => void) {
    let asked: string | undefined
    const onReview = async () => {
      const task = await this.newest()
      const now = task?.question && `${task.debate} ${task.question.id}`
      if (now !== asked) listener()
      asked = now
    }
    void onReview().catch(listener)
    const watchers = [watchFile(this.file, listener), this.debates.watch(() => void onReview().catch(listener))]
    return { dispose: () => watchers.forEach((watcher) => watcher.dispose()) }
  }

  async newest(): Promise<CurrentTask | undefined> {
    const task = await this.last()
    return task && this.withQuestion(task)
  }

  async withQuestion(task: Task): Promise<CurrentTask> {
    if (!task.debate || task.endedAt) return task
    // A review whose log is gone asks nothing.
    const debate = await this.debates.read(task.debate).catch(() => null)
    return { ...task, question: (debate && questionOf(nextOf(debate))) ?? undefined }
  }

  async ofRun(run: string) {
    const task = await this.last()
    return task?.runner?.run === run ? task : undefined
  }

  private async last() {
    return (await this.log.read()).tasks.at(-1)
  }

  /** Changes the newest task, if `decide` says how. Says whether it did. */
  async change(decide: (task: Task) => TaskChange | false | null | undefined) {
    if (!(await this.last())) return false
    return this.log.transact((draft) => {
      const task = draft.state.tasks.at(-1)
      const change = task && decide(task)
      if (task && change) draft.append({ type: "changed", id: task.id, change })
      return Boolean(change)
    })
  }
}

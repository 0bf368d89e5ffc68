import { setTimeout as sleep } from "node:timers/promises"
import { once } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { TASK_GONE, viewOf } from "../../engine/runs"
import type { Order, TaskView } from "../../protocol/task"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { askOpenCode } from "../terminal/requests"
import type { Project } from "../workspace/project"

const LOOK_EVERY_MS = 250

/** The task that the command names, or else the newest. */
export async function freshTask({ project, target }: ProjectCall): Promise<TaskView> {
  await project.refresh()
  const { task, error } = project.view
  if (!task) throw new ParallaxError(error ?? "There is no task here yet. Start one with Parallax: New Task.")
  if (task.id !== (target.task ?? task.id)) throw new ParallaxError(TASK_GONE)
  return task
}

/** OpenCode submits no `--prompt` that is a bare command: its list of completions opens instead. */
export const startFor = ({ project }: ProjectCall, id: string) =>
  run("parallax.start", { project: project.key, launch: { args: ["--prompt", `/task-resume ${id}`] } })

async function isStarting({ engine }: Project) {
  const task = await engine.tasks.store.newest()
  return task !== undefined && viewOf(task, null).starting
}

async function bringOpenCode(call: ProjectCall, id: string) {
  const { app, project } = call
  if (app.terminals.of(project)) {
    await askOpenCode(call, { type: "run-task" })
    return app.terminals.of(project)?.show()
  }
  await startFor(call, id)
  while (app.terminals.of(project) && (await isStarting(project))) await sleep(LOOK_EVERY_MS)
}

/**
 * Records the order. If no OpenCode has the task, the folder's takes it up, and one is started if need be.
 * `meanwhile` runs once the order stands, and before that OpenCode comes.
 */
export async function give(call: ProjectCall, order: Order, meanwhile = async () => {}) {
  const { project, target } = call
  const { tasks } = project.engine
  const [named, first] = [{ task: target.task, ...order }, once(meanwhile)]
  // After a double click, one is on its way already.
  if (await isStarting(project)) await tasks.order(named)
  else await tasks.setGoing(named, ({ id }) => first().then(() => bringOpenCode(call, id)))
  await first()
  await project.refresh()
}

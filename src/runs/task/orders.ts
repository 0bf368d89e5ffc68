// What a person's order does to a task. It reads nothing and writes nothing.
import { ParallaxError } from "../../base/errors"
import { type Order, Stage, type Task } from "../../protocol/task"
import { awaitsApproval, isAfter, pauseAt, stageOf, waitOf } from "./next"
import type { TaskChange } from "./store"

// @limit characters: A task's outcome
const MAX_OUTCOME = 20_000
/** An outcome that asks for these stages gets them, however small its diff. */
const ASKS_FOR_MORE = /\b(review|docs\b|document|readme)/i

const NOTHING_YET = {
  session: null,
  author: null,
  start: null,
  plan: null,
  planReview: null,
  approvedAt: null,
  built: null,
  short: false,
  documented: null,
  reviews: [],
  message: null,
  final: null,
  turn: null,
  debate: null,
  debates: 0,
  roundsFrom: 0,
  mayRetry: false,
  pause: null,
  runner: null,
  endedAt: null,
} satisfies TaskChange

export function newTask(id: string, at: string, order: Extract<Order, { type: "start" }>): Task {
  const { noPlan, debate = false, full, until = null } = order
  const outcome = order.outcome.trim()
  const refuse = (message: string) => new ParallaxError(message, "INVALID_INPUT")
  if (!/[\p{L}\p{N}]/u.test(outcome)) throw refuse("Say what should be true when the task is done.")
  if (outcome.length > MAX_OUTCOME) throw refuse(`The outcome is longer than ${MAX_OUTCOME} characters. Shorten it.`)
  if (noPlan && debate) throw refuse("With --no-plan there is no plan to debate. Leave one of the two out.")
  const stages = Stage.options.filter((stage) => stage !== "plan" || !noPlan)
  const isFull = Boolean(full) || debate || ASKS_FOR_MORE.test(outcome)
  return { ...NOTHING_YET, id, at, outcome, stages, until, full: isFull, wantsDebate: debate }
}

/** One stage, on work that was done outside any task. */
export const looseTask = (id: string, at: string, stage: Stage, start: string): Task => ({
  ...newTask(id, at, { type: "start", outcome: "The uncommitted changes", full: true }),
  stages: [stage],
  start,
})

/** The order stands carried out already, as after a double click. */
export function isRepeat(task: Task, order: Order): boolean {
  const isGoing = !task.endedAt && !waitOf(task)
  switch (order.type) {
    case "approve":
      return !task.endedAt && task.approvedAt !== null && (order.plan ?? task.plan) === task.plan
    case "debate":
      return isGoing && task.wantsDebate
    case "resume":
      return isGoing
    case "stage":
      return isGoing && task.until === order.stage && stageOf(task) === order.stage
    case "drop":
      return task.endedAt !== null && stageOf(task) !== null
    default:
      return false
  }
}

export function changeFor(task: Task, order: Exclude<Order, { type: "start" }>, now: string): TaskChange {
  const goOn = { pause: null, mayRetry: true, roundsFrom: task.reviews.length }
  switch (order.type) {
    case "approve":
      requirePlan(task)
      if (order.plan !== undefined && order.plan !== task.plan)
        throw new ParallaxError("The plan has changed since you opened it. Read it again.", "CONFLICT")
      return { approvedAt: now, pause: null, turn: null }
    case "debate":
      requirePlan(task)
      return { wantsDebate: true, full: true, pause: null }
    case "resume":
      return { ...goOn, until: task.until && isAfter(stageOf(task) ?? "plan", task.until) ? null : task.until }
    case "attend":
      if (order.id === task.id) return {}
      throw new ParallaxError(`Task ${order.id} is over. /task-resume alone goes on with the open one.`)
    case "pause":
      return pauseAt(now, "person", "You paused it.")
    case "drop":
      return { endedAt: now }
    case "stage":
      return { ...goOn, ...turnTo(task, order.stage) }
  }
}

function requirePlan(task: Task) {
  if (awaitsApproval(task)) return
  if (stageOf(task) !== "plan") throw new ParallaxError("This task is past its plan.")
  throw new ParallaxError(
    task.wantsDebate && task.plan !== null
      ? "The plan's debate has not ended. Resume the task to finish it. To do without it, cancel it first."
      : "The plan is not written yet. Wait for it, or resume the task.",
  )
}

/** Unfinished stages before this one are left out. If it was done, it is done again, with those that follow. */
function turnTo(task: Task, stage: Exclude<Stage, "plan">): TaskChange {
  const present = stageOf(task) ?? "receipt"
  if (present === "plan")
    throw new ParallaxError(
      "The plan is not approved. Approve it with /task-approve, or drop the task with /task-drop.",
    )
  if (present === "build" && stage !== "build" && task.start === null)
    throw new ParallaxError("Nothing is built yet. Use /task-build first.")
  const isKept = (other: Stage) => task.stages.includes(other) && (isAfter(present, other) || isAfter(other, stage))
  const stages = Stage.options.filter((other) => other === stage || isKept(other))
  if (stage === present) return { until: stage }
  return {
    ...{ stages, until: stage, turn: null, debate: null },
    ...(stage !== "receipt" && { short: false, full: true }),
    ...(stage === "build" && { built: null }),
    ...(!isAfter(stage, "document") && { documented: null }),
    ...(stage !== "receipt" && { reviews: task.reviews.map((one) => ({ ...one, outdated: true })) }),
  }
}

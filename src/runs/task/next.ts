// What follows from a task's record and from the evidence. It reads nothing and writes nothing.
import { count } from "../../base/words"
import { isGood } from "../../core/change/judge"
import type { Pause } from "../../protocol/horizon"
import type { State } from "../../protocol/status"
import { type Job, type Review, Stage, type Task } from "../../protocol/task"
import type { TaskChange } from "./store"

const MAX_REVIEWS = 3

/** What the disk and the ledger say now. */
export interface Facts {
  now: string
  tree: string
  /** The files that differ from the task's start, and from the start of its last turn. */
  files: string[]
  filesOfTurn: string[]
  isSmall: boolean
  /** The session's newest change, judged on the present content. */
  state: State
  /** It is flagged only by questions, which a person answers before the final receipt. */
  awaitsAnswers?: boolean
  explanation: string
  change: string | null
  receipt: { id: string; offset: number } | null
  isChecked: boolean
  /** Why the agent closed its change as unfinished in the last turn. */
  gaveUp: string | null
  /** Entries that project memory gained in the last turn. */
  remembered: number
  reviewIsStale: boolean
}

export type Next =
  | { type: "turn"; job: Job; objection?: string }
  | { type: "check" }
  | { type: "debate"; kind: "plan" | "diff" }
  | { type: "record"; change: TaskChange }

export const isAfter = (stage: Stage, other: Stage) => Stage.options.indexOf(stage) > Stage.options.indexOf(other)

export function isDone(task: Task, stage: Stage): boolean {
  const review = task.reviews.at(-1)
  const evidence = {
    plan: task.approvedAt,
    build: task.built,
    document: task.documented ?? task.short,
    review: task.short || (review?.verdict === "PASS" && !review.outdated),
    receipt: task.final,
  }
  return Boolean(evidence[stage])
}

export const stageOf = (task: Task) => task.stages.find((stage) => !isDone(task, stage)) ?? null

const asksForWork = (review: Review | null | undefined) =>
  Boolean(review && !review.outdated && (review.verdict === "FIX" || review.sentBack))

const needsNewPlan = ({ plan, planReview }: Task) => plan === null || asksForWork(planReview)

export const awaitsApproval = (task: Task) =>
  !task.endedAt && stageOf(task) === "plan" && !needsNewPlan(task) && !task.wantsDebate

/** Why only a person can move it on, or null. */
export function waitOf(task: Task): "approval" | "paused" | "resting" | null {
  const stage = stageOf(task)
  if (awaitsApproval(task)) return "approval"
  if (task.pause) return "paused"
  return stage && task.until && isAfter(stage, task.until) ? "resting" : null
}

const record = (change: TaskChange): Next => ({ type: "record", change })

export const pauseAt = (now: string, kind: Pause["kind"], reason: string): TaskChange => ({
  pause: { kind, reason, at: Date.parse(now) },
})

/** For a task that is neither over nor waiting. */
export function nextOf(task: Task, facts: Facts): Next {
  const { files, filesOfTurn, remembered, receipt } = facts
  switch (stageOf(task)) {
    case "plan":
      return needsNewPlan(task) ? { type: "turn", job: "plan" } : { type: "debate", kind: "plan" }
    case "build":
      return work(task, facts, "build", {
        built: { receipt: receipt?.id ?? null, files: files.length },
        short: facts.isSmall && !task.full,
      })
    case "document":
      return work(task, facts, "document", { documented: { files: filesOfTurn, remembered } })
    case "review":
      return review(task, facts)
    case "receipt":
      return finish(task, facts)
    case null:
      return record({ endedAt: facts.now })
  }
}

/** A turn of the agent, and then what the ledger says of it. */
function work(task: Task, facts: Facts, job: Job, done: TaskChange): Next {
  if (task.turn?.job !== job || !task.turn.ended) return { type: "turn", job }
  const edited = job === "build" ? facts.files : facts.filesOfTurn
  if (edited.length === 0 && job !== "document") return sendBack(task, facts, job, "No file was changed.")
  if (!facts.isChecked) return { type: "check" }
  // The final receipt needs a pass again, so a project with no check is not asked for an override at every stage.
  const holds = isGood(facts.state) || facts.awaitsAnswers || (facts.state === "inconclusive" && job !== "build")
  const objection = holds ? facts.gaveUp : `The state is ${facts.state}. ${facts.explanation}`
  return objection ? sendBack(task, facts, job, objection) : record({ ...done, turn: null, mayRetry: false })
}

const sendBack = (task: Task, { now }: Facts, job: Job, objection: string): Next =>
  task.mayRetry ? { type: "turn", job, objection } : record(pauseAt(now, "no-progress", objection))

const outdate = ({ reviews }: Task): TaskChange => ({ reviews: reviews.map((one) => ({ ...one, outdated: true })) })

function review(task: Task, facts: Facts): Next {
  if (task.debate) return { type: "debate", kind: "diff" }
  const last = task.reviews.at(-1)
  if (task.reviews.length - task.roundsFrom >= MAX_REVIEWS)
    return record(pauseAt(facts.now, "budget", `${count(MAX_REVIEWS, "review")} gave no PASS on the present files.`))
  if (!asksForWork(last)) return { type: "debate", kind: "diff" }
  // Someone has changed the files since, perhaps to fix them.
  if (facts.reviewIsStale && task.turn?.job !== "fix") return record(outdate(task))
  return work(task, facts, "fix", outdate(task))
}

function finish(task: Task, facts: Facts): Next {
  const { state, explanation, change, receipt, tree, files, now } = facts
  if (task.short && !facts.isSmall) return record({ short: false })
  if (facts.reviewIsStale && !task.reviews.at(-1)?.outdated) return record(outdate(task))
  if (!facts.isChecked) return { type: "check" }
  if (!change || (state !== "verified" && state !== "accepted"))
    return record(pauseAt(now, "no-progress", `The state is ${state}. ${explanation}`))
  if (task.message === null && !(task.turn?.job === "message" && task.turn.ended))
    return { type: "turn", job: "message" }
  return record({ final: { state, explanation, change, receipt, tree, files }, turn: null, endedAt: now })
}

// A task of the guided flow: its stored record, and what every surface shows of it.
import * as z from "zod"
import { ObjectId } from "./content"
import { type QuestionView, Verdict } from "./debate-view"
import { event } from "./event"
import { Pause } from "./horizon"
import { Owner } from "./owner"
import { Starter } from "./starter"
import type { Caveat, State, Step } from "./status"

export const Stage = z.enum(["plan", "build", "document", "review", "receipt"])
export type Stage = z.infer<typeof Stage>

/** What one turn of the agent is asked for. */
export const Job = z.enum(["plan", "build", "document", "fix", "message"])
export type Job = z.infer<typeof Job>

export const SessionModel = z.object({ id: z.string(), variant: z.string().optional() })
export type SessionModel = z.infer<typeof SessionModel>

/** How a review of the plan or of the diff ended. */
export const Review = z.object({
  debate: z.string(),
  verdict: Verdict,
  reviewer: z.string(),
  /** No other vendor held a seat, so a PASS is no cross-vendor PASS. */
  sameVendor: z.boolean(),
  /** The verdict and its findings, as Markdown. */
  text: z.string(),
  /** The content that a diff review was of. */
  tree: ObjectId.nullable(),
  /** Its findings were fixed, or the content changed in another way. */
  outdated: z.boolean(),
  /** What a second vendor would add, in a project's first review without one. */
  advice: z.string().optional(),
  /** What a person decided on the points of an ESCALATE, whether that is all of them, and whether it asks for work. */
  rulings: z.array(z.string()).optional(),
  isSettled: z.boolean().optional(),
  sentBack: z.boolean().optional(),
})
export type Review = z.infer<typeof Review>

export const Task = z.object({
  id: z.string(),
  at: z.string(),
  outcome: z.string(),
  /** The stages that the person left in, and the one after which they asked it to rest. */
  stages: z.array(Stage),
  until: Stage.nullable(),
  /** It never takes the short path. */
  full: z.boolean(),
  session: z.string().nullable(),
  /** The model that did the work. A reviewer's vendor is compared with its. */
  author: SessionModel.nullable(),
  /** The content that its diff starts from. */
  start: ObjectId.nullable(),

  plan: z.string().nullable(),
  wantsDebate: z.boolean(),
  planReview: Review.nullable(),
  approvedAt: z.string().nullable(),
  built: z.object({ receipt: z.string().nullable(), files: z.int() }).nullable(),
  /** The change was so small that docs and review were left out. */
  short: z.boolean(),
  documented: z.object({ files: z.array(z.string()), remembered: z.int() }).nullable(),
  reviews: z.array(Review),
  message: z.string().nullable(),
  final: z
    .object({
      state: z.enum(["verified", "accepted"]),
      explanation: z.string(),
      change: z.string(),
      receipt: z.object({ id: z.string(), offset: z.int() }).nullable(),
      tree: ObjectId,
      files: z.array(z.string()),
    })
    .nullable(),

  /** The turn whose work has yet to be judged, and the content before it. */
  turn: z.object({ job: Job, at: z.string(), tree: ObjectId, ended: z.boolean() }).nullable(),
  /** The review that is under way, and how many were begun. */
  debate: z.string().nullable(),
  debates: z.int(),
  /** Reviews before this one do not count towards the limit. */
  roundsFrom: z.int(),
  /** A person asked to go on, so work that does not hold goes back to the agent once. */
  mayRetry: z.boolean(),
  pause: Pause.nullable(),
  runner: z.object({ run: z.string(), owner: Owner }).nullable(),
  starter: Starter.nullish(),
  endedAt: z.string().nullable(),
})
export type Task = z.infer<typeof Task>

/** With the question that its review waits on, which the debate's log holds. */
export type CurrentTask = Task & { question?: QuestionView }

export const TaskEvent = z.discriminatedUnion("type", [
  event("started", { task: Task }),
  event("changed", { id: z.string(), change: Task.partial() }),
])
export type TaskEvent = z.infer<typeof TaskEvent>

/** Oldest first. Only the last can be unfinished. */
export const TaskLog = z.object({ tasks: z.array(Task).default([]) })
export type TaskLog = z.infer<typeof TaskLog>

/** What a person can ask, in OpenCode, the editor or the CLI. */
export type Order = Wish & {
  /** The task that they had before them. If another has come since, the order is refused. */
  task?: string
}

type Wish =
  /** With `task`, they have agreed to drop that one, even in the middle of a stage. */
  | { type: "start"; outcome: string; noPlan?: boolean; debate?: boolean; full?: boolean; until?: Stage }
  /** `plan` is the text that they read. */
  | { type: "approve"; plan?: string }
  /** Another surface has given the order, and this OpenCode is to carry it out. It lifts no pause. */
  | { type: "attend"; id: string }
  | { type: "stage"; stage: Exclude<Stage, "plan"> }
  | { type: "debate" | "resume" | "pause" | "drop" }

export const TASK_WORDS = {
  running: "Running",
  approval: "Waiting for approval",
  paused: "Paused",
  /** The stage that was asked for is done, and more remain. */
  resting: "Resting",
  /** No OpenCode is working on it. */
  interrupted: "Interrupted",
  done: "Done",
  dropped: "Dropped",
} as const
export type TaskStatus = keyof typeof TASK_WORDS

export interface StageView {
  id: Stage
  title: string
  status: Step["status"]
  note: string
}

export interface TaskView {
  format: 1
  id: string
  outcome: string
  session: string | null
  status: TaskStatus
  /** The status in words. It also tells a task that is starting, and one whose review has a question. */
  headline: string
  /** It is `running`, but no OpenCode has taken it on yet. */
  starting: boolean
  /** Set while only a person can move it on. `debate` is the review that asks, or that left them points to settle. */
  waiting: { kind: "approval" | "pause" | "question"; sentence: string; debate?: string } | null
  /** What its review asks. The status is then `paused`. */
  question: QuestionView | null
  /** One or two sentences on where it stands. */
  detail: string
  /** It is paused by a cancel, a rejected permission or Pause. */
  stoppedByUser: boolean
  stage: Stage | null
  stages: StageView[]
  plan: string | null
  planReview: Review | null
  reviews: Review[]
  /** The last review is a PASS by another vendor's model, on the content as it is now. */
  crossVendorPass: boolean
  /** `state` is judged against the disk now. */
  receipt: (Omit<NonNullable<Task["final"]>, "state"> & { state: State; caveat?: Caveat | null }) | null
  commitMessage: string | null
}

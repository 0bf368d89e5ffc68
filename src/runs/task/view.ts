import { isAlive } from "../../base/process/owner"
import { count, firstLine, oneLine, paragraphs, some } from "../../base/words"
import { isGood } from "../../core/change/judge"
import { markOf, type Status } from "../../protocol/status"
import {
  type CurrentTask,
  type Review,
  Stage,
  type StageView,
  type Task,
  TASK_WORDS,
  type TaskView,
} from "../../protocol/task"
import { describeQuestion } from "../debate/wording"
import { isStarting } from "../starting"
import { isDone, stageOf, waitOf } from "./next"

type Now = Pick<Status, "changes" | "currentTrees">

const TITLE_LENGTH = 72
const TITLES: Record<Stage, string> = {
  plan: "Plan",
  build: "Build",
  document: "Document",
  review: "Review",
  receipt: "Final receipt",
}

export const titleOf = ({ outcome }: { outcome: string }) => oneLine(firstLine(outcome), TITLE_LENGTH)

export const commitMessageOf = (task: Task) => task.message ?? titleOf(task)

const isAttended = ({ runner }: Task) => runner !== null && isAlive(runner.owner)

export const isAtWork = (task: Task) => !task.endedAt && !waitOf(task) && isAttended(task)

export const needsRunner = (task: Task) => !task.endedAt && !waitOf(task) && !isAttended(task)

/** It is done, and what it ended on still speaks for the files: its receipt, or the PASS of a review that ran alone. */
export const holds = ({ status, receipt, reviews }: TaskView) =>
  status === "done" && (receipt ? isGood(receipt.state) : !reviews.at(-1)?.outdated)

const describeReview = (review: Review) => `${verdictWords(review)}${review.isSettled ? ", settled by you" : ""}`

const verdictWords = ({ verdict, reviewer, sameVendor }: Review) =>
  sameVendor
    ? `${verdict} from a same-vendor reviewer (${reviewer}, fresh and read-only)${verdict === "PASS" ? ", which is no cross-vendor PASS" : ""}`
    : `${verdict} from another vendor (${reviewer})`

const describeDiffReview = (review: Review) =>
  `${describeReview(review)}${review.outdated ? ", on earlier content" : ""}`

/** Without `now`, the final receipt is given as it was recorded. */
export function viewOf(task: CurrentTask, now: Now | null): TaskView {
  const { id, outcome, session, plan, planReview, final } = task
  const stage = stageOf(task)
  const isStopped = ["cancelled", "permission", "person"].includes(task.pause?.kind ?? "")
  const question = isStopped ? null : (task.question ?? null)
  const status = question ? "paused" : statusOf(task)
  const starting = status === "running" && !isAttended(task)
  const receipt = final && { ...final, ...(now && judgedNow(final, now)) }
  // A final receipt is given only for the content that was reviewed.
  const isCurrent = (tree: string | null) =>
    receipt ? receipt.state !== "stale" : !now || now.currentTrees.includes(tree ?? "")
  const reviews = task.reviews.map((one) => ({ ...one, outdated: one.outdated || !isCurrent(one.tree) }))
  const last = reviews.at(-1)
  const view = {
    format: 1,
    ...{ id, outcome, session, status, stage, plan, planReview, reviews, receipt, starting, question },
    headline: question ? "Waiting for you" : starting ? "Starting" : TASK_WORDS[status],
    crossVendorPass: last?.verdict === "PASS" && !last.sameVendor && !last.outdated,
    stoppedByUser: status === "paused" && isStopped,
    commitMessage: final && commitMessageOf(task),
  } as const
  const detail = detailOf(task, view)
  const stages = Stage.options.map((one) => stageViewOf(task, one, view))
  return { ...view, detail, waiting: waitingOf(task, view, detail), stages }
}

function statusOf(task: Task): TaskView["status"] {
  if (task.endedAt) return stageOf(task) ? "dropped" : "done"
  return waitOf(task) ?? (isAttended(task) || isStarting(task.starter) ? "running" : "interrupted")
}

function waitingOf({ debate }: Task, view: Standing, detail: string): TaskView["waiting"] {
  if (view.question && debate) return { kind: "question", sentence: detail, debate }
  const review = view.stage === "plan" ? view.planReview : view.reviews.at(-1)
  const deadlocked = review?.verdict === "ESCALATE" && !review.isSettled && !review.outdated ? review.debate : undefined
  if (view.status === "paused") return { kind: "pause", sentence: detail, debate: deadlocked }
  if (view.status !== "approval") return null
  const sentence = `The plan waits for your approval.${deadlocked ? " Its review left points for you to settle." : ""}`
  return { kind: "approval", sentence, debate: deadlocked }
}

function judgedNow(final: NonNullable<Task["final"]>, { changes, currentTrees }: Now) {
  const trace = changes.find(({ id }) => id === final.change)
  const isSame = currentTrees.includes(final.tree) || (final.receipt && trace?.receipt?.id === final.receipt.id)
  if (trace && isSame && trace.state !== "idle")
    return { state: trace.state, caveat: trace.caveat, explanation: trace.explanation }
  return { state: "stale", explanation: "The files have changed since the last check." } as const
}

type Standing = Omit<TaskView, "detail" | "waiting" | "stages">

function detailOf({ pause }: Task, { status, stage, receipt, reviews, starting, question }: Standing) {
  const title = stage ? TITLES[stage] : "The last step"
  const review = reviews.at(-1)
  switch (status) {
    case "running":
      return starting ? `OpenCode is about to begin at ${title}.` : `${title} is under way.`
    case "approval":
      return "Nothing is edited before that."
    case "paused":
      return `${title}: ${question?.title ?? pause?.reason}`
    case "resting":
      return `The stage that you asked for is done. Next is ${title}.`
    case "interrupted":
      return `No OpenCode is working on it. It goes on at ${title}.`
    case "dropped":
      return "The files are as it left them."
    case "done":
      return receipt ? `${markOf(receipt)}. ${receipt.explanation}` : review ? `${describeDiffReview(review)}.` : ""
  }
}

function stageViewOf(task: Task, id: Stage, standing: Standing): StageView {
  const view = (status: StageView["status"], note: string) => ({ id, title: TITLES[id], status, note })
  const note = noteOf(task, id, standing)
  if (!task.stages.includes(id)) return view("not-needed", note ? `left out after ${note}` : "left out")
  if (task.short && (id === "document" || id === "review")) return view("not-needed", "short path: a small change")
  const isHeld = standing.receipt && isGood(standing.receipt.state)
  if (isDone(task, id)) return view(id === "receipt" && !isHeld ? "attention" : "done", note)
  if (id !== standing.stage || standing.status === "resting" || standing.status === "dropped")
    return view("pending", note)
  if (standing.starting) return view("pending", note)
  if (standing.status === "running") return view("running", doingOf(task) ?? note)
  if (task.session === null && standing.status === "interrupted") return view("pending", note)
  return view("attention", standing.headline.toLowerCase())
}

const doingOf = ({ debate, turn, reviews }: Task) =>
  debate ? (reviews.length > 0 ? "reviewing again" : "reviewing") : turn?.job === "fix" ? "fixing what it found" : null

function noteOf({ approvedAt, planReview, built, documented }: Task, id: Stage, { receipt, reviews }: Standing) {
  const review = reviews.at(-1)
  const fixes = reviews.slice(0, -1).filter(({ verdict }) => verdict === "FIX").length
  const parts = {
    plan: [
      approvedAt && "approved",
      planReview && `${describeReview(planReview)}${planReview.outdated ? ", then revised" : ""}`,
    ],
    build: [built && count(built.files, "file")],
    document: [
      documented && (documented.files.length > 0 ? `updated ${some(documented.files)}` : "no file changed"),
      documented && documented.remembered > 0 && `${documented.remembered} remembered`,
    ],
    review: [review && describeDiffReview(review), fixes > 0 && `sent back ${fixes === 1 ? "once" : `${fixes} times`}`],
    receipt: [receipt && markOf(receipt), receipt && count(receipt.files.length, "file")],
  }
  return parts[id].filter(Boolean).join(" · ")
}

const WAYS_ON: Partial<Record<TaskView["status"], string>> = {
  approval:
    "Approve it with /task-approve, in the editor, or with `parallax task approve`. /task-debate has it reviewed first. To change it, say how.",
  paused: "Go on with /task-resume or `parallax task resume`, or leave it with /task-drop.",
  resting: "/task-resume runs the rest.",
  interrupted: "Go on with /task-resume or `parallax task resume`.",
}

export const adviceOf = ({ planReview, reviews }: TaskView) =>
  [planReview, ...reviews].find((review) => review?.advice)?.advice

/** What a person can do now. */
function waysOn({ status, stage, question, waiting }: TaskView) {
  if (question)
    return paragraphs(
      describeQuestion(question),
      `Only the user can answer: in the editor, with /debate-answer <choice>, or with \`parallax debate answer ${waiting?.debate} <choice>\`. If no OpenCode has the task, /task-resume then goes on.`,
    )
  return paragraphs(
    waiting?.debate &&
      `Settle the review's points in its panel, or with \`parallax debate rule ${waiting.debate} <point> author|reviewer\`.`,
    WAYS_ON[status],
    status === "paused" && stage === "review" && "/task-receipt finishes it without a PASS.",
  )
}

/** The whole task as plain text. For a finished one, this is its final receipt. */
export function describeTask(view: TaskView, { withPlan = true } = {}) {
  const { status, headline, detail, stages, receipt, commitMessage } = view
  const review = view.stage === "plan" ? view.planReview : view.reviews.at(-1)
  return paragraphs(
    `Task "${titleOf(view)}": ${headline}. ${detail}`.trim(),
    stages.map(({ title, status, note }) => `${`${title}:`.padEnd(15)}${note || status}`).join("\n"),
    status === "approval" && withPlan && view.plan,
    review && review.verdict !== "PASS" && !review.outdated && review.text,
    receipt && `Files: ${receipt.files.join(", ")}`,
    commitMessage && `Proposed commit message. Nothing was committed.\n\n${commitMessage}`,
    status === "done" && adviceOf(view),
    waysOn(view),
  )
}

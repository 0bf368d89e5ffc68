// What a person's rulings on a review's deadlock do to its task. It reads nothing and writes nothing.
import { bullets, oneLine } from "../../base/words"
import type { Debate } from "../../protocol/debate"
import type { Review, Task } from "../../protocol/task"
import { acceptedFindings, deadlocksOf, review } from "../debate/formats/review"
import { reviewFindings } from "../debate/formats/review-findings"
import { subjectStands } from "../debate/rulings"
import { stageOf } from "./next"
import type { TaskChange } from "./store"

const MAX_RULING = 2000
const HEADING = "## The user's rulings"

function rulingsOf(debate: Debate) {
  const findings = reviewFindings(debate)
  return deadlocksOf(debate).flatMap(({ finding, claim, ruling, ...positions }) => {
    if (!ruling) return []
    const remedy = ruling === "reviewer" && findings.find(({ id }) => id === finding)?.remedy
    return oneLine(`${claim} → The user sides with the ${ruling}: ${remedy || positions[ruling]}`, MAX_RULING)
  })
}

function withRulings(plan: string, rulings: string[]) {
  const added = rulings.filter((ruling) => !plan.includes(ruling))
  if (added.length === 0) return plan
  return plan.includes(HEADING) ? `${plan}\n${bullets(added)}` : `${plan}\n\n${HEADING}\n\n${bullets(added)}`
}

/** Null if the debate is no review of this task, or nobody has ruled on it. */
export function changeForRulings(task: Task, debate: Debate): TaskChange | null {
  const { id, kind } = debate.setup
  const before = [task.planReview, ...task.reviews].find((one) => one?.debate === id)
  const rulings = rulingsOf(debate)
  if (!before || task.endedAt || rulings.length === 0) return null
  const isSettled = deadlocksOf(debate).every(({ ruling }) => ruling)
  const needsWork = !subjectStands(debate) || (kind === "diff" && acceptedFindings(debate).length > 0)
  const ruled: Review = { ...before, text: review.conclude(debate).markdown, rulings, isSettled }
  const after = { ...ruled, sentBack: isSettled && needsWork }
  if (kind === "plan")
    return {
      plan: task.plan && withRulings(task.plan, rulings),
      planReview: stageOf(task) === "plan" ? after : ruled,
    }
  const waitedForThis = isSettled && task.pause?.kind === "conflict" && before === task.reviews.at(-1)
  return {
    reviews: task.reviews.map((one) => (one === before ? after : one)),
    ...(waitedForThis && { pause: null, roundsFrom: task.reviews.length }),
  }
}

import { bullets, paragraphs } from "../../base/words"
import { inertMarkdown, plain } from "../../engine/debates"
import { adviceOf, titleOf } from "../../engine/runs"
import type { Review, TaskView } from "../../protocol/task"
import { fenced } from "../text"

const quote = (text: string) => inertMarkdown(text).replace(/^/gm, "> ")

const heading = (task: TaskView) =>
  paragraphs(`# ${plain(titleOf(task))}`, task.outcome !== titleOf(task) && quote(task.outcome))

const openReview = (review: Review | null | undefined) =>
  review && review.verdict !== "PASS" && !review.outdated && `## What the review says\n\n${quote(review.text)}`

export function planPage(task: TaskView): string {
  const standing = task.status === "approval" ? task.waiting?.sentence : task.stages[0]?.note
  return paragraphs(
    heading(task),
    standing && plain(standing),
    task.plan === null ? "This task has no plan." : inertMarkdown(task.plan).replace(/^# Plan\b/i, "#$&"),
    openReview(task.planReview),
  )
}

export function receiptPage(task: TaskView): string {
  const { headline, detail, stages, receipt, commitMessage } = task
  const advice = adviceOf(task)
  return paragraphs(
    heading(task),
    `**${headline}.** ${plain(detail)}`,
    bullets(stages.map(({ title, status, note }) => `**${title}:** ${plain(note || status)}`)),
    advice && plain(advice),
    openReview(task.stage === "plan" ? task.planReview : task.reviews.at(-1)),
    receipt && `## Files\n\n${bullets(receipt.files.map(plain))}`,
    commitMessage && `## Proposed commit message\n\nNothing was committed.\n\n${fenced(commitMessage, "text")}`,
  )
}

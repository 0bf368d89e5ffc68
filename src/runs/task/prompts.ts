// Each prompt stands alone, since a task can go on in a session that has seen none of it.
import { bullets, paragraphs, quoted, some } from "../../base/words"
import type { Job, Task } from "../../protocol/task"

const FILES_NAMED = 40
const MAX_MESSAGE = 4000

const PLAN_FORM =
  'Begin it with the heading "# Plan". In under 30 lines, give the steps with their files, the tests that will prove it, the docs that it outdates, and what you assume.'
const READ_ONLY = "Edits and shell commands are refused"
const MESSAGE =
  "a commit message for the whole task, in a code block marked `commit`: a short imperative subject, a blank line, and why. Do not commit."
const ENDING = `Leave the change open, whatever parallax_verify advises: Parallax closes it after the last stage. Call parallax_receipt only with hold, if you cannot finish. End your reply with ${MESSAGE}`

export const JOB_WORDS: Record<Job, string> = {
  plan: "Plan",
  build: "Build",
  document: "Document",
  fix: "Fix what the review found",
  message: "Propose a commit message",
}

interface Occasion {
  files: string[]
  hasMemory: boolean
  objection?: string
}

function instructionsFor(job: Job, task: Task, { files, hasMemory }: Occasion) {
  const changed = `The task has changed ${some(files, FILES_NAMED)}.`
  switch (job) {
    case "plan":
      return paragraphs(
        task.planReview && `A reviewer sent the plan back:\n${quoted("review", task.planReview.text)}`,
        `Read what you need, then reply with a short plan and nothing else. ${PLAN_FORM} ${READ_ONLY} until the user approves it.`,
      )
    case "build":
      return `Build it now: preflight, change, tests, parallax_verify. If the project has no check, add one. Docs come in a later stage. ${ENDING}`
    case "document":
      return paragraphs(
        `${changed} Search the README, the docs and the changelog for what that outdates, and update it. Change no code, and add no page that nobody needs. If nothing is outdated, say so.`,
        hasMemory &&
          "Store each decision that a later reader could not work out from the code with parallax_memory, with its reason and its files.",
        ENDING,
      )
    case "fix":
      return paragraphs(
        quoted("review", task.reviews.at(-1)?.text ?? ""),
        `Make the changes that this review asks for, and no others. Keep the tests and the docs in step, then call parallax_verify. ${ENDING}`,
      )
    case "message":
      return `${changed} Read what you need. ${READ_ONLY}. Reply with ${MESSAGE}`
  }
}

export function subjectOf({ outcome, plan, approvedAt, reviews }: Task) {
  const rulings = reviews.flatMap((review) => review.rulings ?? [])
  return paragraphs(
    `The user's task:\n${quoted("task", outcome)}`,
    plan && `${approvedAt ? "The plan that they approved" : "Your plan so far"}:\n${quoted("plan", plan)}`,
    rulings.length > 0 && `They have settled these points of earlier reviews:\n${quoted("rulings", bullets(rulings))}`,
  )
}

export const promptFor = (job: Job, task: Task, occasion: Occasion) =>
  paragraphs(
    subjectOf(task),
    occasion.objection && `The last try at this stage did not hold. ${occasion.objection}`,
    instructionsFor(job, task, occasion),
  )

export const PLAN_HOLD = `${READ_ONLY} until the user approves the plan with /task-approve, or drops the task with /task-drop. If they ask for changes to the plan, reply with the whole new one. ${PLAN_FORM}`
export const MESSAGE_HOLD = `${READ_ONLY}, since the task's content is final. Just reply with the commit message.`

/** From its heading on, or null if the reply has none. */
export const planIn = (reply: string) => /^#{1,3} *Plan\b[^]*/im.exec(reply)?.[0].trim() ?? null

export function commitMessageIn(reply: string) {
  const blocks = [...reply.replaceAll("\r\n", "\n").matchAll(/^ *(`{3,}) *commit[^\n]*\n([^]*?)^ *\1/gim)]
  return blocks.at(-1)?.[2]?.trim().slice(0, MAX_MESSAGE) || null
}

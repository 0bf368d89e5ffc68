import * as vscode from "vscode"
import { titleOf } from "../../engine/runs"
import type { TaskView } from "../../protocol/task"
import { run } from "../commands/run"
import type { Target } from "../commands/target"
import { notify } from "../notify"
import type { Projects } from "../workspace/projects"
import { serveTaskDocuments } from "./documents"

export const showTasks = (projects: Projects) =>
  vscode.Disposable.from(serveTaskDocuments(projects), announce(projects))

/** One notification when a task ends or comes to need a person. What was so when the window opened is not news. */
function announce(projects: Projects) {
  const told = new Map<string, string>()
  return projects.onDidChange(() => {
    for (const { key, task, status } of projects.views) {
      if (!status) continue
      const [news, last] = [task ? newsOf(task) : "", told.get(key)]
      told.set(key, news)
      if (task && last !== undefined && news !== last) tell(task, { project: key, task: task.id })
    }
  })
}

/** A plan that a person's own ruling has changed is no news to them. */
const newsOf = ({ id, status, plan, planReview, question, waiting }: TaskView) =>
  JSON.stringify([
    id,
    status,
    question && [waiting?.debate, question.id],
    status === "approval" && (planReview && !planReview.outdated ? planReview.debate : plan),
  ])

function tell(task: TaskView, target: Target) {
  const name = `"${titleOf(task)}"`
  const review = { project: target.project, debate: task.waiting?.debate }
  const showReview = () => run("parallax.debate.show", review)
  const settle = review.debate && { "Show Both Positions": showReview }
  if (task.question)
    return notify.warning(`Task ${name} waits for you. ${task.detail}`, {
      "Answer…": () => run("parallax.debate.answer", review),
      "Show Review": showReview,
    })
  if (task.status === "approval")
    notify.info(`The plan for ${name} waits for your approval.`, {
      "Read and Decide": () => run("parallax.task.approve", target),
      ...settle,
    })
  // Whoever stopped it knows that already.
  if (task.status === "paused" && !task.stoppedByUser)
    notify.warning(`Task ${name} needs you. ${task.detail}`, {
      ...settle,
      Resume: () => run("parallax.task.resume", target),
    })
  if (task.status === "done")
    notify.info(`Task ${name} is done. ${task.detail}`, {
      "Open Receipt": () => run("parallax.task.openReceipt", target),
      ...(task.commitMessage && { "Copy Commit Message": () => run("parallax.task.copyMessage", target) }),
    })
}

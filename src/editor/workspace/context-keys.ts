import * as vscode from "vscode"
import { lacksTest } from "../../engine/edits"
import type { Projects } from "./projects"

/** Keeps the keys that `when` clauses in package.json read. */
export function publishContextKeys(projects: Projects): vscode.Disposable {
  const published = new Map<string, boolean>()
  return projects.onDidChange(() => {
    const { views } = projects
    const newest = views.flatMap(({ status }) => status?.changes[0] ?? [])
    const keys = {
      loaded: views.every(({ status, error }) => status !== null || error !== null),
      running: views.some(({ gate }) => gate !== "not-running"),
      hasReview: views.some(({ review }) => Boolean(review?.files.length)),
      hasGradedHunks: views.some(({ review }) =>
        review?.files.some(({ hunks }) => hunks.some(({ grades }) => grades[0])),
      ),
      lacksTests: views.some(({ review }) => review?.graded.some(({ lines }) => lines.some(lacksTest))),
      hasComments: views.some(({ review }) => Boolean(review?.comments.length)),
      canRedo: views.some(({ review }) => Boolean(review?.reversals.length)),
      editWaits: views.some(({ questions }) => Boolean(questions?.length)),
      hasChange: newest.length > 0,
      hasFinding: newest.some(({ findings }) => findings.some(({ blocking }) => blocking)),
      hasKnownFailures: newest.some(({ acceptableFailures }) => acceptableFailures.length > 0),
      overrideRequested: newest.some(({ overrideRequested }) => overrideRequested),
      editsStopped: newest.some(({ editsStopped }) => editsStopped),
      hasTask: views.some(({ task }) => task !== undefined),
      taskOpen: views.some(({ task }) => task && task.status !== "done" && task.status !== "dropped"),
      planWaits: views.some(({ task }) => task?.status === "approval"),
      timedOut: views.some(({ status }) => Boolean(status?.timedOutAfterMs)),
    }
    for (const [key, value] of Object.entries(keys)) {
      if (published.get(key) === value) continue
      published.set(key, value)
      void vscode.commands.executeCommand("setContext", `parallax.${key}`, value)
    }
  })
}

import * as vscode from "vscode"
import { describeTask } from "../../engine/runs"
import { serveLiveText } from "../documents/providers"
import type { Projects } from "../workspace/projects"

const SCHEME = "parallax-task"
const PLAN = "/Task plan.txt"

// These are plain text, since a Markdown preview would load whatever a model's text points to.
export const planUri = (project: string) => vscode.Uri.from({ scheme: SCHEME, path: PLAN, query: project })
export const receiptUri = (project: string) =>
  vscode.Uri.from({ scheme: SCHEME, path: "/Task receipt.txt", query: project })

/** Serves the newest task's plan and receipt, which follow the task while they are open. */
export function serveTaskDocuments(projects: Projects): vscode.Disposable {
  return serveLiveText(SCHEME, {
    onDidChange: projects.onDidChange,
    async read(uri) {
      const { task } = (await projects.get(uri.query)).view
      if (!task) return "There is no task."
      if (uri.path !== PLAN) return describeTask(task)
      // The question of approval covers the first four lines.
      return `Task ${task.id}\n\n${task.outcome}\n\n${task.plan ?? "This task has no plan."}`
    },
  })
}

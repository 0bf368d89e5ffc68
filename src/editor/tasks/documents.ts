import type * as vscode from "vscode"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { titleOf } from "../../engine/runs"
import type { TaskView } from "../../protocol/task"
import { pageUri, servePages } from "../documents/rendered"
import type { Projects } from "../workspace/projects"
import { planPage, receiptPage } from "./pages"

const SCHEME = "parallax-task"
const PAGES = { Plan: planPage, Receipt: receiptPage }
const Query = z.object({ project: z.string(), task: z.string(), page: z.enum(["Plan", "Receipt"]) })

export type TaskPage = keyof typeof PAGES

export const taskPageUri = (page: TaskPage, project: string, task: TaskView) =>
  pageUri(SCHEME, `${page}: ${titleOf(task)}`, { project, task: task.id, page })

/** Serves a task's plan and receipt, which follow that task while they are open. */
export function serveTaskDocuments(projects: Projects): vscode.Disposable {
  return servePages(SCHEME, {
    onDidChange: projects.onDidChange,
    async read(uri) {
      const query = Query.parse(JSON.parse(uri.query))
      const { task, status, error } = (await projects.get(query.project)).view
      if (!status && !error) return "Loading…"
      if (task?.id !== query.task) throw new ParallaxError(error ?? "A newer task has taken this one's place.")
      return PAGES[query.page](task)
    },
  })
}

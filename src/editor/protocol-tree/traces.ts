import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { renderTrace } from "../../engine/verdicts"
import { agentsWords, type Status, type Trace } from "../../protocol/status"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { showPage } from "../documents/rendered"
import { oldTraceUri, traceUri } from "../documents/uris"
import { notify } from "../notify"
import { inert, when } from "../text"
import type { Project } from "../workspace/project"

async function freshStatus(project: Project): Promise<Status> {
  await project.refresh()
  const { status, error } = project.view
  if (!status) throw new ParallaxError(error ?? "This folder is no longer open.")
  return status
}

/** The change that was clicked, or else the newest, judged against the disk now. */
export async function freshTrace({ project, target }: ProjectCall): Promise<Trace> {
  const { changes } = await freshStatus(project)
  const trace = target.change ? changes.find(({ id }) => id === target.change) : changes[0]
  if (trace) return trace
  throw new ParallaxError(
    target.change
      ? "Only the latest changes have a trace."
      : "No change has been recorded here yet. Ask OpenCode for one.",
  )
}

export async function showTrace(call: ProjectCall): Promise<void> {
  const { project, target } = call
  if (target.oldSession) await vscode.window.showTextDocument(oldTraceUri(project.key, target.oldSession))
  else await showPage(traceUri(project.key, (await freshTrace(call)).id))
}

export async function exportTrace(call: ProjectCall): Promise<void> {
  const trace = await freshTrace(call)
  // A new file among the project's own would make the very change that it describes stale.
  const defaultUri = call.project.uriOf(`.parallax/trace-${trace.openedAt.replace(/\D/g, "").slice(0, 14)}.json`)
  const uri = await vscode.window.showSaveDialog({ defaultUri, filters: { JSON: ["json"] }, title: "Export Trace" })
  if (!uri) return
  await vscode.workspace.fs.writeFile(uri, Buffer.from(renderTrace(trace, "json")))
  await vscode.window.showTextDocument(uri)
}

export async function copyTrace(call: ProjectCall): Promise<void> {
  await vscode.env.clipboard.writeText(renderTrace(await freshTrace(call), "pr"))
  vscode.window.setStatusBarMessage("Copied the trace as a pull request comment", 8000)
}

export async function showScores({ project }: ProjectCall): Promise<void> {
  const scores = project.view.used ? await project.engine.scores() : []
  const old = project.view.used ? await project.engine.oldScores() : []
  if (!scores.length && !old.length)
    return notify.info("There are no scores yet. A change gets one when the agent closes it.")
  const mean = Math.round(scores.reduce((sum, { score }) => sum + score, 0) / scores.length)
  const rows = [
    ...scores.map((one) => ({ ...one, target: { change: one.change } })),
    ...old.map((one) => ({ ...one, target: { oldSession: one.session } })),
  ]
  const items = rows.map(({ at, summary, score, grade, target }) => ({
    label: `${score} (${grade})`,
    description: when(at, Date.now()),
    detail: inert("change" in target ? agentsWords(summary) : summary),
    target,
  }))
  // Old scores follow another formula, so they stay out of the mean.
  const title = `Coherence Scores${scores.length ? ` (mean ${mean})` : ""}`
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder: "Show a trace", matchOnDetail: true })
  if (picked) await run("parallax.showTrace", { project: project.key, ...picked.target })
}

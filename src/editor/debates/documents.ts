import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { PLAN, rebuildHtml } from "../../engine/debates"
import { PanelAddress } from "../../protocol/debate-webview"
import type { App, ProjectCall } from "../app"
import { notify } from "../notify"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { chosenDebate } from "./choose"

const PLAN_SCHEME = "parallax-debate"

/** A plan under debate is no file, but its lines are cited. */
export const servePlans = (projects: Projects) =>
  vscode.workspace.registerTextDocumentContentProvider(PLAN_SCHEME, {
    async provideTextDocumentContent({ query }) {
      const { project, debate } = PanelAddress.parse(JSON.parse(query))
      return (await (await projects.get(project)).engine.debates.get(debate)).topic
    },
  })

export async function show(call: ProjectCall): Promise<void> {
  const id = call.target.debate ?? (await chosenDebate(call, () => true, "No debate has been held here yet."))?.id
  if (id) call.app.debates.panels.show(call.project, id)
}

export async function openCitation(call: ProjectCall): Promise<void> {
  const { project, target } = call
  if (!target.debate || !target.citation) return
  const { path, line, endLine } = target.citation
  const selection = new vscode.Range(line - 1, 0, (endLine ?? line) - 1, Number.MAX_SAFE_INTEGER)
  if (path !== PLAN) return open(call, project.uriOf(path), selection)
  const { kind, plan } = await project.engine.debates.get(target.debate)
  if (kind === "diff" && plan) return open(call, project.uriOf(plan.path), selection)
  const query = JSON.stringify({ project: project.key, debate: target.debate })
  return open(call, vscode.Uri.from({ scheme: PLAN_SCHEME, path: "/Plan.md", query }), selection)
}

export async function openPlan(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ plan }) => plan, "There is no frozen plan.")
  if (view?.plan) await open(call, call.project.uriOf(view.plan.path))
}

export async function openTranscript(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ transcript }) => transcript, "There is no transcript yet.")
  if (view?.transcript) await open(call, call.project.uriOfFile(view.transcript.markdown))
}

export async function copyResult(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ synthesis }) => synthesis, "There is no result yet.")
  if (!view?.synthesis) return
  const unmarked = view.degraded !== null && !view.synthesis.includes("DEGRADED")
  await vscode.env.clipboard.writeText(`${unmarked ? `**DEGRADED:** ${view.degraded}\n\n` : ""}${view.synthesis}`)
  vscode.window.setStatusBarMessage("Copied the debate's result", 3000)
}

/** Takes the transcript in the active editor, or else a debate's. */
export async function rebuildTranscript(call: ProjectCall): Promise<void> {
  const document = call.target.debate ? undefined : vscode.window.activeTextEditor?.document
  const isTranscript = document?.uri.scheme === "file" && document.lineAt(0).text.startsWith("# Debate: ")
  if (isTranscript && document.isDirty)
    throw new ParallaxError("Save the transcript first: the HTML is made from the file.")
  const none = "There is no transcript to rebuild. Open its Markdown file first."
  const markdown = isTranscript
    ? document.uri.fsPath
    : (await chosenDebate(call, ({ transcript }) => transcript, none))?.transcript?.markdown
  if (!markdown) return
  const html = call.project.uriOfFile(await rebuildHtml(markdown))
  notify.info(`Wrote ${vscode.workspace.asRelativePath(html)}.`, {
    "Show in Explorer": () => vscode.commands.executeCommand("revealInExplorer", html),
  })
}

async function open({ app, project, target }: ProjectCall, uri: vscode.Uri, selection?: vscode.Range): Promise<void> {
  if (uri.scheme === "file" && !(await vscode.workspace.fs.stat(uri).then(Boolean, () => false)))
    throw new ParallaxError(`${vscode.workspace.asRelativePath(uri)} no longer exists.`)
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection,
    viewColumn: besidePanel(app, project, target.debate),
  })
}

/** A file never covers the debate that cites it. */
function besidePanel(app: App, project: Project, debate = ""): vscode.ViewColumn {
  const { Active, Beside, One } = vscode.ViewColumn
  const tab = app.debates.panels.tabOf(project, debate)
  return !tab?.visible ? Active : tab.viewColumn === One ? Beside : One
}

import * as vscode from "vscode"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { readText } from "../../base/files/files"
import { plain, PLAN, rebuildHtml, transcriptPage } from "../../engine/debates"
import type { DebateView } from "../../protocol/debate-view"
import { PanelAddress } from "../../protocol/debate-webview"
import { caveatOf } from "../../protocol/debate-words"
import type { App, ProjectCall } from "../app"
import { pageUri, servePages, showPage } from "../documents/rendered"
import { notify } from "../notify"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { chosenDebate } from "./choose"
import { lostTarget, namedDebate } from "./target"

const PLAN_SCHEME = "parallax-debate"
const PAGE_SCHEME = "parallax-debate-page"
const PageQuery = PanelAddress.extend({ page: z.enum(["Transcript", "Plan"]) })

/** Serves a plan under debate, which is no file but whose lines are cited, and the pages of transcripts and frozen plans. */
export const serveDocuments = (projects: Projects, onDidChange: vscode.Event<void>) =>
  vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(PLAN_SCHEME, {
      async provideTextDocumentContent({ query }) {
        const { project, debate } = PanelAddress.parse(JSON.parse(query))
        return (await (await projects.get(project)).engine.debates.get(debate)).topic
      },
    }),
    servePages(PAGE_SCHEME, {
      onDidChange,
      async read({ query }) {
        const { project: key, debate, page } = PageQuery.parse(JSON.parse(query))
        const project = await projects.get(key)
        const view = await project.engine.debates.get(debate)
        if (page === "Transcript" || !view.plan) return transcriptPage(view)
        return (await readText(project.uriOf(view.plan.path).fsPath)) ?? `${plain(view.plan.path)} no longer exists.`
      },
    }),
  )

export async function show(call: ProjectCall): Promise<void> {
  const id = call.target.debate ?? (await chosenDebate(call, () => true, "No debate has been held here yet."))?.id
  if (id) call.app.debates.panels.show(call.project, id)
}

export async function openCitation(call: ProjectCall): Promise<void> {
  const { project, target } = call
  if (!target.debate || !target.citation) throw lostTarget("citation")
  const { path, line, endLine } = target.citation
  const selection = new vscode.Range(line - 1, 0, (endLine ?? line) - 1, Number.MAX_SAFE_INTEGER)
  if (path !== PLAN) return open(call, project.uriOf(path), selection)
  const { kind, plan, title } = await project.engine.debates.get(target.debate)
  if (kind === "diff" && plan) return open(call, project.uriOf(plan.path), selection)
  return open(call, pageUri(PLAN_SCHEME, `Plan: ${title}`, { project: project.key, debate: target.debate }), selection)
}

export async function openPlan(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ plan }) => plan, "There is no frozen plan.")
  if (view) await openPage(call, view, "Plan")
}

export async function openTranscript(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(
    call,
    ({ transcript }) => call.target.debate ?? transcript,
    "There is no transcript yet.",
  )
  if (view) await openPage(call, view, "Transcript")
}

function openPage({ app, project }: ProjectCall, { id, title }: DebateView, page: "Transcript" | "Plan") {
  const uri = pageUri(PAGE_SCHEME, `${page}: ${title}`, { project: project.key, debate: id, page })
  return showPage(uri, besidePanel(app, project, id))
}

export async function copyResult(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ synthesis }) => synthesis, "There is no result yet.")
  if (!view?.synthesis) return
  const unmarked = view.degraded !== null && !view.synthesis.includes("DEGRADED")
  await vscode.env.clipboard.writeText(
    `${unmarked ? `**${caveatOf(view)}:** ${view.degraded}\n\n` : ""}${view.synthesis}`,
  )
  vscode.window.setStatusBarMessage("Copied the debate's result", 3000)
}

/** From the palette, it takes the transcript in the active editor if there is one. */
export async function rebuildTranscript(call: ProjectCall): Promise<void> {
  const document = namedDebate(call.target) ? undefined : vscode.window.activeTextEditor?.document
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

import { pick } from "es-toolkit"
import * as vscode from "vscode"
import { lacksTest, readable, splitLines } from "../../engine/edits"
import { Grade, type GradedLine } from "../../protocol/grades"
import { Owner } from "../lifecycle"
import { lineRange } from "./placement"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { askLink, hoverOf } from "./grade-words"

const MAX_MARKS = 5000
const RULER_COLORS: Partial<Record<Grade, string>> = {
  untested: "editorOverviewRuler.errorForeground",
  weak: "editorOverviewRuler.warningForeground",
}

/** The graded file at this address. While its content is in doubt, it has no grades. */
export function gradedAt(projects: Projects, uri: vscode.Uri) {
  const project = projects.containing(uri)
  if (!project || project.view.inDoubt) return undefined
  const path = project.pathOf(uri)
  const file = project.view.review?.graded.find((one) => one.path === path)
  return file && { project, file }
}

const textOf = (document: vscode.TextDocument) => document.getText().replaceAll("\r\n", "\n").replace(/\n$/, "")

/** Marks each graded line, for as long as its editor shows the very text that was graded. */
export class Gutter extends Owner {
  private readonly styles: [Grade, vscode.TextEditorDecorationType][]
  /** `text` is missing while the blob is being read. */
  private readonly measured = new WeakMap<vscode.TextDocument, { blob: string; text?: string }>()
  private readonly painted = new WeakMap<vscode.TextEditor, string>()

  constructor(
    private readonly projects: Projects,
    extension: vscode.Uri,
  ) {
    super()
    const { window, workspace, debug } = vscode
    this.styles = Grade.options.map((grade) => {
      const ruler = RULER_COLORS[grade]
      const style = window.createTextEditorDecorationType({
        gutterIconPath: vscode.Uri.joinPath(extension, "media", "grades", `${grade}.svg`),
        overviewRulerColor: ruler && new vscode.ThemeColor(ruler),
        overviewRulerLane: vscode.OverviewRulerLane.Left,
        rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      })
      return [grade, this.own(style)]
    })
    this.own(projects.onDidChange(() => this.paint()))
    this.own(window.onDidChangeVisibleTextEditors(() => this.paint()))
    this.own(debug.onDidChangeActiveDebugSession(() => this.paint()))
    this.own(workspace.onDidChangeTextDocument(({ document }) => this.measured.has(document) && this.paint()))
  }

  private paint(): void {
    if (this.disposed) return
    for (const editor of vscode.window.visibleTextEditors) {
      const { project, lines = [] } = this.marksOf(editor.document) ?? {}
      const running = project?.view.status?.grades?.running ?? false
      // Painting again would close a hover.
      const next = JSON.stringify(lines.length > 0 && [lines, running, editor.document.version])
      if (next === (this.painted.get(editor) ?? "false")) continue
      this.painted.set(editor, next)
      for (const [grade, style] of this.styles) {
        const own = lines.filter((line) => line.grade === grade).slice(0, MAX_MARKS)
        editor.setDecorations(style, project ? own.map((line) => markOf(project, line, running)) : [])
      }
    }
  }

  private marksOf(document: vscode.TextDocument) {
    // An icon takes the click that would set a breakpoint.
    const found = vscode.debug.activeDebugSession ? undefined : gradedAt(this.projects, document.uri)
    if (!found) return undefined
    const { project, file } = found
    if (this.measured.get(document)?.blob !== file.blob) void this.read(project, file.blob, document)
    return this.measured.get(document)?.text === textOf(document) ? { project, lines: file.lines } : undefined
  }

  private async read(project: Project, blob: string, document: vscode.TextDocument): Promise<void> {
    const version: { blob: string; text?: string } = { blob }
    this.measured.set(document, version)
    const bytes = await project.engine.readBlob(blob).catch(() => undefined)
    version.text = bytes && splitLines(bytes).map(readable).join("\n")
    this.paint()
  }
}

function markOf(project: Project, graded: GradedLine, running: boolean): vscode.DecorationOptions {
  const hoverMessage = [new vscode.MarkdownString(hoverOf(graded, { running }))]
  if (lacksTest(graded)) {
    // Only this part may run a command, and it holds nobody else's text.
    const link = new vscode.MarkdownString(
      askLink({ project: project.key, review: { line: pick(graded, ["path", "line"]) } }),
    )
    link.isTrusted = { enabledCommands: ["parallax.askForTest"] }
    hoverMessage.push(link)
  }
  return { range: lineRange(graded.line - 1), hoverMessage }
}

import * as vscode from "vscode"
import { selectionOf } from "../../protocol/review"
import { toCommand } from "../commands/run"
import type { CommandId } from "../commands/table"
import type { Target } from "../commands/target"
import { Owner } from "../lifecycle"
import { inert, oneLine, count } from "../text"
import type { Projects } from "../workspace/projects"
import { pendingAt, type Placed, type Placement, placementOf } from "./placement"
import { fileSummary, hunksOfFinding, hunkSummary, isFlagged } from "./words"

const TYPING_PAUSE_MS = 150
const SHORT_PREFIX = 20
const MAX_HOVER_LINES = 200
const MAX_MARKED_HUNKS = 500

const color = (id: string) => new vscode.ThemeColor(id)
const lineRange = (first: number, last = first) => new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER)

/** Pending hunks in the ordinary editor, and badges in the Explorer. */
export class Marks extends Owner implements vscode.CodeLensProvider, vscode.FileDecorationProvider {
  private readonly lensesChanged = this.own(new vscode.EventEmitter<void>())
  private readonly badgesChanged = this.own(new vscode.EventEmitter<vscode.Uri[]>())
  readonly onDidChangeCodeLenses = this.lensesChanged.event
  readonly onDidChangeFileDecorations = this.badgesChanged.event

  private readonly styles = {
    agent: this.highlight("diffEditor.insertedLineBackground", "editorOverviewRuler.addedForeground"),
    shared: this.highlight("editor.rangeHighlightBackground", "editorOverviewRuler.modifiedForeground"),
    deletion: this.own(
      vscode.window.createTextEditorDecorationType({
        isWholeLine: true,
        borderStyle: "solid",
        borderWidth: "2px 0 0 0",
        borderColor: color("editorGutter.deletedBackground"),
        overviewRulerColor: color("editorOverviewRuler.deletedForeground"),
      }),
    ),
    replaced: this.own(
      vscode.window.createTextEditorDecorationType({
        after: {
          margin: "0 0 0 2em",
          color: color("editorCodeLens.foreground"),
          backgroundColor: color("diffEditor.removedLineBackground"),
        },
      }),
    ),
  }
  private badges = new Map<string, vscode.FileDecoration>()
  private reviews: unknown[] = []
  private pause: NodeJS.Timeout | undefined

  constructor(private readonly projects: Projects) {
    super()
    const { window, workspace, languages } = vscode
    this.own(languages.registerCodeLensProvider({ scheme: "file" }, this))
    this.own(window.registerFileDecorationProvider(this))
    this.own(projects.onDidChange(() => this.update()))
    this.own(window.onDidChangeVisibleTextEditors(() => this.paint()))
    this.own(window.onDidChangeActiveTextEditor(() => this.publishKey()))
    this.own(
      workspace.onDidChangeTextDocument(({ document }) => {
        if (!pendingAt(projects, document.uri)) return
        clearTimeout(this.pause)
        this.pause = setTimeout(() => this.paint(), TYPING_PAUSE_MS)
      }),
    )
    this.own({ dispose: () => clearTimeout(this.pause) })
  }

  provideFileDecoration(uri: vscode.Uri) {
    return this.badges.get(uri.toString())
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const placement = await placementOf(this.projects, document)
    return placement ? lensesOf(placement, document.lineCount - 1) : []
  }

  private highlight(background: string, ruler: string) {
    const options = { isWholeLine: true, backgroundColor: color(background), overviewRulerColor: color(ruler) }
    return this.own(vscode.window.createTextEditorDecorationType(options))
  }

  private update(): void {
    const reviews = this.projects.views.flatMap(({ review, inDoubt }) => [review, inDoubt])
    if (reviews.length === this.reviews.length && reviews.every((one, at) => one === this.reviews[at])) return
    this.reviews = reviews
    const before = this.badges
    this.badges = new Map()
    for (const project of this.projects.all) {
      for (const file of project.view.review?.files ?? []) {
        const tooltip = `To review: ${fileSummary(file, project.view.inDoubt)}`
        const badge = { badge: isFlagged(file) ? "!" : "◆", tooltip, propagate: true }
        this.badges.set(project.uriOf(file.path).toString(), badge)
      }
    }
    const all = [...new Set([...before.keys(), ...this.badges.keys()])]
    const moved = all.filter((uri) => before.get(uri)?.tooltip !== this.badges.get(uri)?.tooltip)
    if (moved.length > 0) this.badgesChanged.fire(moved.map((uri) => vscode.Uri.parse(uri)))
    this.lensesChanged.fire()
    this.publishKey()
    this.paint()
  }

  private publishKey(): void {
    const uri = vscode.window.activeTextEditor?.document.uri
    void vscode.commands.executeCommand("setContext", "parallax.fileInReview", !!uri && !!pendingAt(this.projects, uri))
  }

  private paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document.uri.scheme !== "file") continue
      // A side of a diff has no column, and shows the old lines by itself.
      const placing = editor.viewColumn ? placementOf(this.projects, editor.document) : Promise.resolve(undefined)
      placing
        .catch(() => undefined)
        .then(
          (placement) => this.decorate(editor, placement?.hunks ?? []),
          () => {},
        )
    }
  }

  private decorate(editor: vscode.TextEditor, all: Placed[]): void {
    const hunks = all.filter(({ hunk }) => hunk.scope !== "mode").slice(0, MAX_MARKED_HUNKS)
    const marked = (test: (placed: Placed) => boolean) =>
      hunks.filter(test).map(({ hunk, start, end }) => ({
        range: lineRange(start, Math.max(start, end - 1)),
        hoverMessage: hoverOf(hunk.removed, editor.document.languageId),
      }))
    const { agent, shared, deletion, replaced } = this.styles
    const hasLines = ({ start, end }: Placed) => end > start
    editor.setDecorations(
      agent,
      marked((one) => hasLines(one) && one.hunk.author === "agent"),
    )
    editor.setDecorations(
      shared,
      marked((one) => hasLines(one) && one.hunk.author !== "agent"),
    )
    editor.setDecorations(
      deletion,
      marked((one) => !hasLines(one)),
    )
    editor.setDecorations(replaced, hunks.flatMap(oldLinesBeside))
  }
}

function hoverOf(removed: string[], language: string) {
  if (removed.length === 0) return undefined
  const text = removed.slice(0, MAX_HOVER_LINES).join("\n")
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return new vscode.MarkdownString(`Before the agent's edit:\n${fence}${language}\n${text}\n${fence}`)
}

/** The stable API cannot put lines between lines, so each old line stands at the end of a new one. */
function oldLinesBeside({ hunk: { removed, added }, start, end }: Placed): vscode.DecorationOptions[] {
  const shown = removed.slice(0, Math.max(1, end - start))
  return shown.map((line, at) => {
    const more = at === shown.length - 1 ? removed.length - shown.length : 0
    const text = `${oneLine(fromFirstDifference(line, added[at] ?? ""), 120) || "(blank line)"}${more > 0 ? ` and ${count(more, "more line")}` : ""}`
    const { end: place } = lineRange(start + at)
    const contentText = `${end > start ? "was" : "removed above"}: ${text}`
    return { range: new vscode.Range(place, place), renderOptions: { after: { contentText } } }
  })
}

/** A long line would otherwise run off the side before it gets to what changed. */
function fromFirstDifference(older: string, newer: string) {
  let same = 0
  while (same < older.length && older[same] === newer[same]) same++
  const wordStart = older.lastIndexOf(" ", same - 1)
  return wordStart > SHORT_PREFIX ? `…${older.slice(wordStart)}` : older
}

function lensesOf(placement: Placement, lastLine: number): vscode.CodeLens[] {
  const { project, file, hunks } = placement
  const lens = (line: number, title: string, command: CommandId, target: Partial<Target>, tooltip?: string) =>
    new vscode.CodeLens(lineRange(Math.min(line, lastLine)), {
      ...toCommand({ command, title }, { ...target, project: project.key }),
      tooltip,
    })
  const forHunks = hunks.slice(0, MAX_MARKED_HUNKS).flatMap(({ hunk, start }) => {
    const target = { review: { selections: [selectionOf(file, [hunk])] } }
    return [
      lens(start, "$(check) Keep", "parallax.keepHunk", target),
      lens(start, "$(discard) Undo", "parallax.undoHunk", target),
      lens(start, "$(comment) Comment", "parallax.commentOnHunk", target),
      lens(start, inert(hunkSummary(file, hunk)), "parallax.openChange", target, "Show the diff"),
    ]
  })
  const forFindings = file.findings.flatMap(({ id, line, message, blocking }) => {
    const at = line ? placement.lineOf(line - 1) : 0
    const target = { finding: id, review: { selections: [selectionOf(file, hunksOfFinding(file, line))] } }
    // The buttons come first, since a long message runs off the side.
    const note = lens(
      at,
      `$(${blocking ? "warning" : "info"}) ${inert(message, 200)}`,
      "parallax.showProtocol",
      {},
      message,
    )
    if (!blocking) return [note]
    const accept = lens(at, "$(pass) Accept Finding", "parallax.acceptFinding", target)
    const hasOwnUndo = hunks.some(({ start }) => start === at)
    return [accept, ...(hasOwnUndo ? [] : [lens(at, "$(discard) Undo", "parallax.undoHunk", target)]), note]
  })
  return [...forHunks, ...forFindings]
}

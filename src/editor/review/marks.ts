import * as vscode from "vscode"
import { Owner } from "../lifecycle"
import { count, fenced, oneLine } from "../text"
import type { Projects } from "../workspace/projects"
import { lineRange, MAX_MARKED_HUNKS, pendingAt, type Placed, placementOf } from "./placement"

const TYPING_PAUSE_MS = 150
const SHORT_PREFIX = 20
const MAX_HOVER_LINES = 200

const color = (id: string) => new vscode.ThemeColor(id)

/** Colours pending hunks in the ordinary editor, with the lines that they replaced. */
export class Marks extends Owner {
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
  private pause: NodeJS.Timeout | undefined

  constructor(
    private readonly projects: Projects,
    onReviewChange: vscode.Event<void>,
  ) {
    super()
    const { window, workspace } = vscode
    this.own(onReviewChange(() => this.publishKey()))
    this.own(onReviewChange(() => this.paint()))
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

  private highlight(background: string, ruler: string) {
    const options = { isWholeLine: true, backgroundColor: color(background), overviewRulerColor: color(ruler) }
    return this.own(vscode.window.createTextEditorDecorationType(options))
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
  return new vscode.MarkdownString(`Before the agent's edit:\n${fenced(text, language)}`)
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

import * as vscode from "vscode"
import type { App } from "../app"
import { notify } from "../notify"
import { BASE_SCHEME, canShow, showChange } from "./diffs"
import { type Placed, placementOf } from "./placement"

/** Goes to the next or previous hunk, on through the files in the order of the Changes view, and round again. */
export async function goToHunk({ projects }: App, step: 1 | -1): Promise<void> {
  const inOrder = (hunks: Placed[] = []) => (step === 1 ? hunks : hunks.toReversed())
  const editor = vscode.window.activeTextEditor
  const here = editor && (await placementOf(projects, editor.document))
  if (editor && here) {
    const { line } = editor.selection.active
    const lastLine = editor.document.lineCount - 1
    const isAhead = ({ start, end }: Placed) =>
      step === 1 ? Math.min(start, lastLine) > line : Math.max(end, start + 1) <= line
    const next = inOrder(here.hunks).find(isAhead)
    if (next) return reveal(editor, next)
  }
  const files = projects.all.flatMap((project) =>
    (project.view.review?.files ?? []).filter(canShow).map((file) => ({ project, file })),
  )
  const at = files.findIndex(({ project, file }) => project === here?.project && file.path === here.file.path)
  const next = files.at(at < 0 ? Math.min(step, 0) : (at + step) % files.length)
  if (!next) return notify.info("Nothing waits for review.")

  const { project, file } = next
  const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {}
  const isInDiff = input instanceof vscode.TabInputTextDiff && input.original.scheme === BASE_SCHEME
  if (!file.after || file.opaque || (isInDiff && !here?.file.opaque && here?.file.after))
    await showChange(project, file)
  else await vscode.window.showTextDocument(project.uriOf(file.path))
  const opened = vscode.window.activeTextEditor
  const [first] = inOrder(opened && (await placementOf(projects, opened.document))?.hunks)
  if (opened && first) reveal(opened, first)
}

function reveal(editor: vscode.TextEditor, { start }: Placed): void {
  const { range } = editor.document.lineAt(Math.min(start, editor.document.lineCount - 1))
  editor.selection = new vscode.Selection(range.start, range.start)
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport)
}

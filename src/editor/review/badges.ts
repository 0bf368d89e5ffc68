import * as vscode from "vscode"
import type { Projects } from "../workspace/projects"
import { fileSummary, isFlagged } from "./words"

/** Marks the files to review in the Explorer. VS Code asks about every file in sight, so it answers from memory. */
export function showBadges(projects: Projects, onReviewChange: vscode.Event<void>): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>()
  let badges = new Map<string, vscode.FileDecoration>()

  function update() {
    const before = badges
    badges = new Map()
    for (const project of projects.all) {
      for (const file of project.view.review?.files ?? []) {
        const tooltip = `To review: ${fileSummary(file, project.view.inDoubt)}`
        badges.set(project.uriOf(file.path).toString(), {
          badge: isFlagged(file) ? "!" : "◆",
          tooltip,
          propagate: true,
        })
      }
    }
    const all = [...new Set([...before.keys(), ...badges.keys()])]
    const moved = all.filter((uri) => before.get(uri)?.tooltip !== badges.get(uri)?.tooltip)
    if (moved.length > 0) changed.fire(moved.map((uri) => vscode.Uri.parse(uri)))
  }

  return vscode.Disposable.from(
    changed,
    onReviewChange(update),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => badges.get(uri.toString()),
    }),
  )
}

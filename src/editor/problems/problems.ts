import * as vscode from "vscode"
import type { Projects } from "../workspace/projects"
import { problemsOf, type Problem } from "./list"

/** VS Code clamps it to the line's length. */
const END_OF_LINE = 10_000

export function showProblems(projects: Projects): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("parallax")
  let shown = "[]"
  const listener = projects.onDidChange(() => {
    const all = projects.all.flatMap((project) =>
      problemsOf(project.view.status).map((problem) => ({ uri: project.uriOf(problem.file), problem })),
    )
    const next = JSON.stringify(all.map(({ uri, problem }) => [uri.path, problem]))
    if (next === shown) return
    shown = next
    collection.clear()
    collection.set(all.map(({ uri, problem }): [vscode.Uri, vscode.Diagnostic[]] => [uri, [toDiagnostic(problem)]]))
  })
  return vscode.Disposable.from(collection, listener)
}

function toDiagnostic({ line, message, severity, source }: Problem): vscode.Diagnostic {
  const index = Math.max(0, line - 1)
  const level = severity === "error" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning
  const diagnostic = new vscode.Diagnostic(new vscode.Range(index, 0, index, END_OF_LINE), message || "Failed", level)
  return Object.assign(diagnostic, { source })
}

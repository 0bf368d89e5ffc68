import * as vscode from "vscode"
import { toCommand } from "../commands/run"
import type { Projects } from "../workspace/projects"
import { summarize, summarizeNothing } from "./summary"

export function showStatusBar(projects: Projects): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("state", vscode.StatusBarAlignment.Left)
  item.name = "Parallax"
  let shown = ""

  function update() {
    const { views } = projects
    // An open gate matters whichever folder the user is looking at.
    const view = views.find(({ gate }) => gate === "off") ?? projects.active?.view ?? views[0]
    const summary = view
      ? summarize(view, { named: views.length > 1 })
      : summarizeNothing(`${vscode.workspace.isTrusted ? "Open a folder" : "Trust this workspace"} to use Parallax.`)
    const next = JSON.stringify([view?.key, summary])
    if (next === shown) return
    shown = next
    item.text = `$(${summary.icon}) ${summary.text}`
    item.tooltip = summary.tooltip
    item.accessibilityInformation = { label: `${summary.text}. ${summary.action.title}` }
    item.backgroundColor = summary.alarm ? new vscode.ThemeColor(`statusBarItem.${summary.alarm}Background`) : undefined
    item.command = toCommand(summary.action, view && { project: view.key })
  }

  update()
  item.show()
  return vscode.Disposable.from(item, projects.onDidChange(update))
}

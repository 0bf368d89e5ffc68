import * as vscode from "vscode"
import { toCommand } from "../commands/run"
import type { ProjectView } from "../workspace/view"
import { summarize, summarizeNothing, type Summary } from "./summary"

/** The state of the folder that the user works in. */
export class StatusBar {
  private readonly item = vscode.window.createStatusBarItem("state", vscode.StatusBarAlignment.Left)
  private shown = ""
  private countdown: NodeJS.Timeout | undefined

  follow(views: ProjectView[], active: ProjectView | undefined): void {
    // An open gate matters whichever folder the user is looking at.
    const view = views.find(({ gate }) => gate === "off") ?? active ?? views[0]
    if (view) this.show(summarize(view, { named: views.length > 1 }), view.key)
    else this.show(summarizeNothing(vscode.workspace.isTrusted))
    clearTimeout(this.countdown)
    if ((view?.status?.running?.progress?.endsAt ?? 0) > Date.now())
      this.countdown = setTimeout(() => this.follow(views, active), 1000)
  }

  show(summary: Summary, project?: string): void {
    const next = JSON.stringify([project, summary])
    if (next === this.shown) return
    this.shown = next
    const { item } = this
    item.name = "Parallax"
    item.text = `$(${summary.icon}) ${summary.text}`
    item.tooltip = summary.tooltip
    item.accessibilityInformation = { label: `${summary.text}. ${summary.action.title}` }
    item.backgroundColor = summary.alarm ? new vscode.ThemeColor(`statusBarItem.${summary.alarm}Background`) : undefined
    item.command = toCommand(summary.action, project === undefined ? undefined : { project })
    item.show()
  }

  dispose(): void {
    clearTimeout(this.countdown)
    this.item.dispose()
  }
}

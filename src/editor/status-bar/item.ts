import * as vscode from "vscode"
import { run } from "../commands/run"
import type { Action, Target } from "../commands/target"
import { Owner } from "../lifecycle"
import { lines } from "../text"

/** A status bar item, as data. */
export interface Summary {
  icon: string
  text: string
  why: string
  /** A theme colour for the icon and the text. */
  color?: string
  /** VS Code has backgrounds for these two alone. */
  alarm?: "error" | "warning"
  action: Action
  target?: Target
}

export class StatusItem extends Owner {
  private readonly item: vscode.StatusBarItem
  summary: Summary | undefined

  constructor(id: string, name: string) {
    super()
    this.item = this.own(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left))
    this.item.name = name
    // A command with arguments is withdrawn at each update, and a click on its way would end in an error.
    this.item.command = `parallax.statusBar.${id}`
    const click = () => this.summary && run(this.summary.action.command, this.summary.target)
    this.own(vscode.commands.registerCommand(this.item.command, click))
  }

  show(summary: Summary | undefined): void {
    if (JSON.stringify(summary) === JSON.stringify(this.summary)) return
    this.summary = summary
    const { item } = this
    if (!summary) return item.hide()
    const { icon, text, why, color, alarm, action } = summary
    item.text = `$(${icon}) ${text}`
    item.tooltip = lines(why, `Click: ${action.title}`)
    item.accessibilityInformation = { label: `${text}. ${action.title}` }
    item.color = color && new vscode.ThemeColor(color)
    item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`)
    item.show()
  }
}

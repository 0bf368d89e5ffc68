import * as vscode from "vscode"
import { digest } from "../../base/hash"
import { run } from "../commands/run"
import type { Row } from "./row"

/**
 * Gives each click of a tree's rows a command of its own. A command with arguments is withdrawn as its row is redrawn,
 * and a click on its way would end in an error.
 */
export class RowClicks {
  private readonly registered = new Map<string, vscode.Disposable>()

  constructor(private readonly viewId: string) {}

  commandOf(row: Row): vscode.Command | undefined {
    const { click, target } = row
    if (!click) return undefined
    const command = this.idOf(row)
    if (!this.registered.has(command)) {
      const registration = vscode.commands.registerCommand(command, () => run(click.command, target))
      this.registered.set(command, registration)
    }
    return { command, title: click.title }
  }

  keepOnly(rows: Row[]): void {
    const kept = new Set(rows.map((row) => this.idOf(row)))
    for (const [command, registration] of this.registered) {
      if (kept.has(command)) continue
      registration.dispose()
      this.registered.delete(command)
    }
  }

  dispose(): void {
    this.keepOnly([])
  }

  /** It is named for what it does, so an outdated row never does something else. The underscore keeps it unlisted. */
  private idOf({ click, target }: Row): string {
    return `_${this.viewId}.${digest([click?.command, target])}`
  }
}

import * as vscode from "vscode"
import type { App } from "../app"

export async function showTour({ context }: App): Promise<void> {
  const open = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#firstReceipt`)
  await open()
  // VS Code reads extensions' walkthroughs at the first call, and in a new profile shows its own meanwhile.
  await open()
}

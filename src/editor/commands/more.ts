import * as vscode from "vscode"
import type { App } from "../app"
import { contributionsOf } from "../manifest"

/** The commands that are too rare for the palette. The Protocol view's menu has the same, from the same lists. */
export async function showMoreCommands({ context }: App): Promise<void> {
  const { commands, submenus, menus } = contributionsOf(context)
  const items = submenus.flatMap(({ id, label }) => [
    { label, kind: vscode.QuickPickItemKind.Separator, command: undefined },
    ...(menus[id] ?? []).map(({ command }) => ({
      label: commands.find((one) => one.command === command)?.title ?? "",
      command,
    })),
  ])
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Select a command" })
  if (picked?.command) await vscode.commands.executeCommand(picked.command)
}

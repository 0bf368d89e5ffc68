import * as vscode from "vscode"

export async function closeTabs(matches: (tab: vscode.Tab) => boolean): Promise<void> {
  const { tabGroups } = vscode.window
  await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs).filter(matches), true)
}

/** A column other than the active one. It is new only if there is no other: OpenCode is unreadable in a third. */
export function otherColumn(): vscode.ViewColumn {
  return vscode.window.tabGroups.all.findLast(({ isActive }) => !isActive)?.viewColumn ?? vscode.ViewColumn.Beside
}

export type FileDiff = [label: vscode.Uri, left: vscode.Uri | undefined, right: vscode.Uri | undefined]

export const showDiffs = (title: string, files: FileDiff[]) =>
  vscode.commands.executeCommand("vscode.changes", title, files)

import * as vscode from "vscode"

/** An untrusted workspace has none, so nothing is read or run in it. */
export const openableFolders = () =>
  (vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : []).filter(
    ({ uri }) => uri.scheme === "file",
  )

/** Calls `listener` when the user comes back to this window. */
export function onFocus(listener: () => unknown): vscode.Disposable {
  let wasFocused = vscode.window.state.focused
  return vscode.window.onDidChangeWindowState(({ focused }) => {
    if (focused && !wasFocused) listener()
    wasFocused = focused
  })
}

// Loaded in every window, so it imports next to nothing. The rest is dist/editor.js, which waits until it is needed.
import { join } from "node:path"
import * as vscode from "vscode"
import { compile } from "./base/code-cache"
import type { showSurfaces, Surfaces } from "./editor"
import { Dormant, rememberUse } from "./editor/dormant"
import { StatusBar } from "./editor/status-bar/status-bar"

interface Manifest {
  contributes: { commands: { command: string }[] }
}

let surfaces: Promise<Surfaces> | undefined

async function loadSurfaces(context: vscode.ExtensionContext, statusBar: StatusBar) {
  const bundle = compile(join(__dirname, "editor.js"))
  const editor = bundle.run(require) as { showSurfaces: typeof showSurfaces }
  const shown = await editor.showSurfaces(context, statusBar)
  setImmediate(bundle.save)
  return shown
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const statusBar = new StatusBar()
  const dormant = new Dormant(context.workspaceState, statusBar, wake)

  function wake(): Promise<Surfaces> {
    void dormant.dispose()
    surfaces ??= loadSurfaces(context, statusBar)
    return surfaces
  }

  const commands = (context.extension.packageJSON as Manifest).contributes.commands.map(({ command }) =>
    vscode.commands.registerCommand(command, async (argument: unknown) => {
      rememberUse(context.workspaceState)
      await (await wake()).run(command, argument)
    }),
  )
  context.subscriptions.push(statusBar, dormant, ...commands)
  // VS Code restores our tabs once this returns, so their providers must be there by then.
  await dormant.look()
}

/** VS Code waits for this and not for `subscriptions`, so running checks are ended here. */
export async function deactivate(): Promise<void> {
  await (await surfaces)?.close()
}

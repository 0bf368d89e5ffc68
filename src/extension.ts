// Loaded in every window, so it imports next to nothing. The rest is dist/editor.js, which waits until it is needed.
import { join } from "node:path"
import * as vscode from "vscode"
import { compile } from "./base/code-cache"
import type { Frame, showSurfaces, Surfaces } from "./editor"
import { Dormant, rememberUse } from "./editor/dormant"
import { contributionsOf } from "./editor/manifest"
import { StatusItem } from "./editor/status-bar/item"
import { Tree } from "./editor/tree/tree"

let surfaces: Surfaces | undefined

function loadSurfaces(context: vscode.ExtensionContext, frame: Frame) {
  const bundle = compile(join(__dirname, "editor.js"))
  const editor = bundle.run(require) as { showSurfaces: typeof showSurfaces }
  const shown = editor.showSurfaces(context, frame)
  setImmediate(bundle.save)
  return shown
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const state = new StatusItem("state", "Parallax")
  const dormant = new Dormant(context.workspaceState, state, wake)
  const tree = (name: string) => new Tree(`parallax.${name}`, wake)
  const trees = {
    protocol: tree("protocol"),
    changes: tree("changes"),
    receipts: tree("receipts"),
    checkpoints: tree("checkpoints"),
    debates: tree("debates"),
    horizon: tree("horizon"),
  }

  function wake(): Surfaces {
    void dormant.dispose()
    surfaces ??= loadSurfaces(context, { state, trees })
    return surfaces
  }

  const commands = contributionsOf(context).commands.map(({ command }) =>
    vscode.commands.registerCommand(command, async (...args: unknown[]) => {
      rememberUse(context.workspaceState)
      await wake().run(command, args)
    }),
  )
  context.subscriptions.push(state, dormant, ...Object.values(trees), ...commands)
  // VS Code restores our tabs once this returns, so their providers must be there by then.
  await dormant.look()
}

/** VS Code waits for this and not for `subscriptions`, so running checks are ended here. */
export async function deactivate(): Promise<void> {
  await surfaces?.close()
}

import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../../engine/errors"
import type { Peer } from "../../link/server"
import type { EditorRequest } from "../../protocol/link"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { GATE_OUTDATED } from "../workspace/view"

/** Asks the folder's OpenCode, and starts one if need be. Undefined if none comes, which the user has then seen. */
export async function askOpenCode(call: ProjectCall, request: EditorRequest): Promise<{ reply: unknown } | undefined> {
  const peer = call.app.terminals.peerOf(call.project) ?? (await startOpenCode(call))
  if (!peer) return undefined
  if (!peer.compatible) throw new ParallaxError(GATE_OUTDATED)
  try {
    return { reply: await peer.send(request) }
  } catch (error) {
    throw new ParallaxError(messageOf(error))
  }
}

async function startOpenCode({ app, project }: ProjectCall): Promise<Peer | undefined> {
  await run("parallax.start", { project: project.key })
  if (!app.terminals.of(project)) return app.terminals.peerOf(project)
  const progress = { location: vscode.ProgressLocation.Notification, title: "Waiting for OpenCode", cancellable: true }
  await vscode.window.withProgress(progress, (_progress, cancellation) => {
    const listeners: vscode.Disposable[] = []
    return new Promise<void>((resolve) => {
      const look = () => (app.terminals.peerOf(project) || !app.terminals.of(project)) && resolve()
      listeners.push(
        app.projects.onDidChange(look),
        cancellation.onCancellationRequested(() => resolve()),
      )
      look()
    }).finally(() => listeners.forEach((listener) => void listener.dispose()))
  })
  if (!app.terminals.of(project)) throw new ParallaxError("OpenCode ended before it could be asked. Start it, and try again.")
  return app.terminals.peerOf(project)
}

import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../../engine/errors"
import type { App } from "../app"
import { notify } from "../notify"
import { COMMANDS, type Command } from "./table"
import type { Target } from "./target"

export function registerCommands(app: App): vscode.Disposable {
  const registrations = Object.entries<Command>(COMMANDS).map(([id, command]) =>
    vscode.commands.registerCommand(id, (argument?: { target?: Target }) =>
      invoke(app, command, argument).catch((error: unknown) => report(app, id, error)),
    ),
  )
  return vscode.Disposable.from(...registrations)
}

async function invoke(app: App, command: Command, argument?: { target?: Target }): Promise<void> {
  if ("inWindow" in command) return void (await command.inWindow(app, argument))
  const target = argument?.target
  if (!vscode.workspace.isTrusted)
    return notify.warning("Parallax runs a project's own code, so it works only in a trusted workspace.", {
      "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    })
  const project = await (target ? app.projects.get(target.project) : app.projects.pick())
  if (project) await command.inProject({ app, project, target: target ?? {} })
}

function report(app: App, id: string, error: unknown): void {
  if (error instanceof ParallaxError) {
    app.log.warn(`${id}: ${error.message}`)
    return notify.error(error.message)
  }
  app.log.error(`${id}:`, error)
  notify.error(`Parallax ran into a problem: ${messageOf(error)}`, { "Show Log": () => app.log.show() })
}

import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../base/errors"
import type { App, Command } from "./app"
import { type CommandId, COMMANDS } from "./command-table"
import type { Target } from "./commands/target"
import { notify } from "./notify"

/** Runs a command of the table, and shows whatever it throws. */
export async function dispatch(app: App, id: string, argument: unknown): Promise<void> {
  await invoke(app, COMMANDS[id as CommandId], argument as { target?: Target }).catch((error) => report(app, id, error))
}

async function invoke(app: App, command: Command, argument?: { target?: Target }): Promise<unknown> {
  if ("inWindow" in command) return command.inWindow(app, argument)
  const target = argument?.target
  if (!vscode.workspace.isTrusted)
    return notify.warning("Parallax runs a project's own code, so it works only in a trusted workspace.", {
      "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    })
  const project = await (target ? app.projects.get(target.project) : app.projects.pick())
  return project && command.inProject({ app, project, target: target ?? {} })
}

function report(app: App, id: string, error: unknown): void {
  if (error instanceof ParallaxError) {
    app.log.warn(`${id}: ${error.message}`)
    return notify.error(error.message)
  }
  app.log.error(`${id}:`, error)
  notify.error(`Parallax ran into a problem: ${messageOf(error)}`, { "Show Log": () => app.log.show() })
}

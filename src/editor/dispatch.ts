import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../base/errors"
import type { App, Command } from "./app"
import { type CommandId, COMMANDS } from "./command-table"
import { isSecondClick } from "./commands/once"
import { LOST_TARGET, targetIn } from "./commands/target"
import { offersToOpen } from "./documents/named-files"
import { argumentOf, contributionsOf } from "./manifest"
import { notify } from "./notify"
import type { Project } from "./workspace/project"

/** Runs a command of the table, and shows whatever it throws. */
export async function dispatch(app: App, id: string, args: unknown[]): Promise<void> {
  const command: Command = COMMANDS[id as CommandId]
  let project: Project | undefined
  try {
    const { argument, isLost } = argumentOf(contributionsOf(app.context), id, args)
    if (args.length > 0 && isSecondClick(id)) return
    if (isLost) return notify.warning(LOST_TARGET)
    if ("inWindow" in command) {
      await command.inWindow(app, argument)
      return
    }
    const target = targetIn(argument)
    if (!vscode.workspace.isTrusted) return askForTrust()
    project = await (target ? app.projects.get(target.project) : app.projects.pick())
    if (project) await command.inProject({ app, project, target: target ?? {} })
  } catch (error) {
    await report(app, id, error, project)
  }
}

function askForTrust() {
  notify.warning("Parallax runs a project's own code, so it works only in a trusted workspace.", {
    "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
  })
}

async function report(app: App, id: string, error: unknown, project: Project | undefined): Promise<void> {
  if (error instanceof ParallaxError) {
    app.log.warn(`${id}: ${error.message}`)
    return notify.error(error.message, project && (await offersToOpen(project, error.message)))
  }
  app.log.error(`${id}:`, error)
  notify.error(`Parallax ran into a problem: ${messageOf(error)}`, { "Show Log": () => app.log.show() })
}

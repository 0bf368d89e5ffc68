import * as vscode from "vscode"
import type { CommandId } from "../command-table"
import type { Action, Target } from "./target"

/** Runs one of our commands through the error wrapper. Tree rows hold their `target` in the same way. */
export const run = async (command: CommandId, target?: Target): Promise<void> =>
  vscode.commands.executeCommand(command, { target })

export const toCommand = (action: Action, target?: Target): vscode.Command => ({ ...action, arguments: [{ target }] })

import * as vscode from "vscode"
import type { Program } from "../../opencode/program/program"
import { notify, type Offers } from "../notify"
import { npmOn } from "./program"

/** Says why this OpenCode will not do, with a button for each way out. Each ends in `retry`. */
export function offerFix(program: Program & { message: string }, folder: vscode.WorkspaceFolder, retry: () => unknown) {
  const offers: Offers = {}
  const task = (name: string, command: string, args: string[]) => () => runTask(folder, name, command, args, retry)
  if (program.fault === "missing" && !vscode.workspace.getConfiguration("parallax").get("opencodePath"))
    offers["Install with npm"] = task("Install OpenCode", npmOn(process.platform), [
      "install",
      "--global",
      "opencode-ai@1",
    ])
  if (program.fault === "too-old") offers["Upgrade OpenCode"] = task("Upgrade OpenCode", program.path, ["upgrade"])
  offers["Select Program…"] = () => selectProgram(retry)
  offers["Open Setting"] = () =>
    vscode.commands.executeCommand("workbench.action.openSettings", "parallax.opencodePath")
  notify.error(program.message, offers)
}

async function selectProgram(retry: () => unknown): Promise<void> {
  const [uri] = (await vscode.window.showOpenDialog({ title: "Select the OpenCode program" })) ?? []
  if (!uri) return
  await vscode.workspace.getConfiguration("parallax").update("opencodePath", uri.fsPath, true)
  retry()
}

async function runTask(
  folder: vscode.WorkspaceFolder,
  name: string,
  command: string,
  args: string[],
  onSuccess: () => unknown,
): Promise<void> {
  const execution = new vscode.ShellExecution({ value: command, quoting: vscode.ShellQuoting.Strong }, args)
  const started = await vscode.tasks.executeTask(
    new vscode.Task({ type: "shell" }, folder, name, "Parallax", execution),
  )
  const listener = vscode.tasks.onDidEndTaskProcess((ended) => {
    if (ended.execution !== started) return
    listener.dispose()
    if (ended.exitCode === 0) onSuccess()
  })
}

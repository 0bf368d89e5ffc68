import { homedir } from "node:os"
import * as vscode from "vscode"
import type { Project } from "../workspace/project"
import { type EnvSetting, terminalEnvironment } from "./environment"
import { opencodeForTerminal } from "./program"

/** The environment of a new terminal in this folder, and the OpenCode that it would start. */
export async function opencodeOf({ folder }: Project) {
  const { platform } = process
  const system = platform === "win32" ? "windows" : platform === "darwin" ? "osx" : "linux"
  const setting = vscode.workspace.getConfiguration("terminal.integrated.env").get<EnvSetting>(system) ?? {}
  const env = terminalEnvironment(process.env, setting, { folder: folder.uri.fsPath, home: homedir(), platform })
  const settings = vscode.workspace.getConfiguration("parallax")
  const path = settings.get<string>("opencodePath") ?? ""
  return { env, program: await opencodeForTerminal(path, env, homedir(), settings.get<string>("opencodeVersion")) }
}

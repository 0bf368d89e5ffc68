import { homedir } from "node:os"
import * as vscode from "vscode"
import type { Environment } from "../../protocol/checks"
import type { Project } from "../workspace/project"
import { type EnvSetting, terminalEnvironment } from "./environment"
import { opencodeForTerminal } from "./program"

/** What a new terminal in this project would get. */
export function environmentIn({ folder }: Project): Environment {
  const { platform } = process
  const system = platform === "win32" ? "windows" : platform === "darwin" ? "osx" : "linux"
  const setting = vscode.workspace.getConfiguration("terminal.integrated.env").get<EnvSetting>(system) ?? {}
  return terminalEnvironment(process.env, setting, { folder: folder.uri.fsPath, home: homedir(), platform })
}

export function chosenOpencode(env: Environment) {
  const settings = vscode.workspace.getConfiguration("parallax")
  const path = settings.get<string>("opencodePath") ?? ""
  return opencodeForTerminal(path, env, homedir(), settings.get<string>("opencodeVersion"))
}

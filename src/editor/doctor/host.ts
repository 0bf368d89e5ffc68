import { homedir } from "node:os"
import * as vscode from "vscode"
import { findOpencode } from "../../host/program"
import { type EnvSetting, terminalEnvironment } from "../terminal/environment"
import type { Project } from "../workspace/project"

/** The OpenCode that this project's terminal would run, with its environment and our plugin. */
export async function findHost(context: vscode.ExtensionContext, project: Project) {
  const { platform } = process
  const system = platform === "win32" ? "windows" : platform === "darwin" ? "osx" : "linux"
  const setting = vscode.workspace.getConfiguration("terminal.integrated.env").get<EnvSetting>(system) ?? {}
  const env = terminalEnvironment(process.env, setting, { folder: project.folder.uri.fsPath, home: homedir(), platform })
  const named = vscode.workspace.getConfiguration("parallax").get<string>("opencodePath")
  const program = await findOpencode({ program: named, givenBy: "parallax.opencodePath", env })
  return { program, env, plugin: context.asAbsolutePath("dist/plugin") }
}

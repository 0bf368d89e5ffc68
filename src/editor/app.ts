import type * as vscode from "vscode"
import type { CheckOutput } from "./checks/output"
import type { Target } from "./commands/target"
import type { DebateSurfaces } from "./debates/surfaces"
import type { DoctorSurfaces } from "./doctor"
import type { Terminals } from "./terminal/terminals"
import type { Trees } from "./tree/tree"
import type { Project } from "./workspace/project"
import type { Projects } from "./workspace/projects"

/** What lives as long as the window, and what a command may use. */
export interface App {
  context: vscode.ExtensionContext
  windowName: string
  debates: DebateSurfaces
  doctor: DoctorSurfaces
  log: vscode.LogOutputChannel
  output: CheckOutput
  projects: Projects
  terminals: Terminals
  trees: Trees
  /** Reads all that the views show again. */
  refresh(): Promise<unknown>
}

export interface ProjectCall {
  app: App
  project: Project
  target: Partial<Target>
}

/** `inProject` runs only in a trusted workspace, on the folder that its argument names or the user picks. */
export type Command = { inWindow(app: App, argument: unknown): unknown } | { inProject(call: ProjectCall): unknown }

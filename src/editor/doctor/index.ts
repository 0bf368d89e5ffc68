import type * as vscode from "vscode"
import { Owner } from "../lifecycle"
import type { Projects } from "../workspace/projects"
import { DriftWatch } from "./drift"
import { DoctorPages } from "./pages"

export class DoctorSurfaces extends Owner {
  readonly pages = this.own(new DoctorPages())
  readonly drift: DriftWatch

  constructor(context: vscode.ExtensionContext, projects: Projects, log: vscode.LogOutputChannel) {
    super()
    this.drift = this.own(new DriftWatch(context, projects, log))
  }
}

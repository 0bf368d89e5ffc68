import * as vscode from "vscode"
import type { DebateView } from "../../protocol/debate-view"
import type { PlanView } from "../../protocol/horizon"
import { Owner } from "../lifecycle"
import type { Feed } from "./feed"
import type { Projects } from "./projects"
import type { FolderView } from "./view"

/** Each folder with its debates and plans, for the surfaces that speak of them all. */
export class Overview extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event

  constructor(
    private readonly projects: Projects,
    private readonly debates: Feed<DebateView>,
    private readonly plans: Feed<PlanView>,
  ) {
    super()
    for (const source of [projects, debates, plans]) this.own(source.onDidChange(() => this.changed.fire()))
  }

  get views(): FolderView[] {
    const { projects, debates, plans } = this
    const activeKey = projects.active?.key ?? projects.views[0]?.key
    return projects.views.map((view) => ({
      ...view,
      isActive: view.key === activeKey,
      debates: debates.views.find(({ key }) => key === view.key)?.runs ?? [],
      plans: plans.views.find(({ key }) => key === view.key)?.runs ?? [],
    }))
  }
}

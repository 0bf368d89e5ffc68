import * as vscode from "vscode"
import type { DebateView } from "../../protocol/debate-view"
import { type PanelAddress, PanelState } from "../../protocol/debate-webview"
import { Owner } from "../lifecycle"
import type { Feed } from "../workspace/feed"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { DebatePanel } from "./panel"

const VIEW_TYPE = "parallax.debate"

const keyOf = ({ project, debate }: PanelAddress) => `${project} ${debate}`

/** The open debate panels, one for each debate. They come back after a reload. */
export class DebatePanels extends Owner {
  /** How many debates the user is starting here. News of one may come first, and must not open it aside. */
  starting = 0
  private readonly panels = new Map<string, DebatePanel>()

  constructor(
    private readonly extension: vscode.Uri,
    private readonly projects: Projects,
    private readonly feed: Feed<DebateView>,
  ) {
    super()
    this.own({ dispose: () => this.panels.forEach((panel) => void panel.dispose()) })
    this.own(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (tab, state) => this.restore(tab, PanelState.safeParse(state).data?.address),
      }),
    )
  }

  /** With `aside`, the user did not ask for it, so it covers nothing that they work in and leaves the keyboard alone. */
  show(project: Project, debate: string, { aside = false } = {}): void {
    const open = this.tabOf(project, debate)
    if (open) return aside ? undefined : open.reveal()
    const { Active, Beside } = vscode.ViewColumn
    const others = [...this.panels.values()].find(({ tab }) => tab.visible)?.tab.viewColumn
    const place = { viewColumn: others ?? (aside ? Beside : Active), preserveFocus: aside }
    this.adopt(
      vscode.window.createWebviewPanel(VIEW_TYPE, "Debate", place, { enableFindWidget: true }),
      project,
      debate,
    )
  }

  tabOf(project: Project, debate: string): vscode.WebviewPanel | undefined {
    return this.panels.get(keyOf({ project: project.key, debate }))?.tab
  }

  private async restore(tab: vscode.WebviewPanel, address: PanelAddress | undefined): Promise<void> {
    let closed = false
    tab.onDidDispose(() => (closed = true))
    await this.projects.ready()
    const project = this.projects.all.find(({ key }) => key === address?.project)
    if (closed) return
    // A hidden tab is restored only when it is first shown, and its debate may have been opened again by then.
    if (address && project) this.tabOf(project, address.debate)?.dispose()
    if (address && project) this.adopt(tab, project, address.debate)
    else tab.dispose()
  }

  private adopt(tab: vscode.WebviewPanel, project: Project, debate: string): void {
    const key = keyOf({ project: project.key, debate })
    const icon = (theme: string) => vscode.Uri.joinPath(this.extension, "media", `debate-${theme}.svg`)
    tab.iconPath = { light: icon("light"), dark: icon("dark") }
    this.panels.set(key, new DebatePanel(tab, project, debate, this.feed, this.extension))
    tab.onDidDispose(() => this.panels.delete(key))
  }
}

import * as vscode from "vscode"
import { Owner } from "../lifecycle"
import { Tree } from "../tree/tree"
import type { Projects } from "../workspace/projects"
import { announce } from "./announce"
import { FindingComments } from "./comments"
import { servePlans } from "./documents"
import { DebateFeed } from "./feed"
import { debatesContent } from "./list"
import { DebatePanels } from "./panels"

/** All that a window shows of debates. */
export class DebateSurfaces extends Owner {
  readonly feed: DebateFeed
  readonly panels: DebatePanels
  readonly comments: FindingComments

  constructor(context: vscode.ExtensionContext, projects: Projects) {
    super()
    this.feed = this.own(new DebateFeed(projects))
    this.panels = this.own(new DebatePanels(context.extensionUri, projects, this.feed))
    this.comments = this.own(new FindingComments(projects, this.feed, context.workspaceState))
    this.own(new Tree("parallax.debates", this.feed, debatesContent))
    this.own(servePlans(projects))
    this.own(this.feed.onNews((news) => announce(this.panels, news)))
    this.own(this.feed.onDidChange(() => this.publishContextKeys()))
  }

  private publishContextKeys(): void {
    const statuses = this.feed.views.flatMap(({ debates }) => debates.map(({ status }) => status))
    void vscode.commands.executeCommand("setContext", "parallax.debateStatuses", [...new Set(statuses)].join(" "))
  }
}

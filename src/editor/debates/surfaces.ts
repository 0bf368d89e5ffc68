import * as vscode from "vscode"
import type { DebateView } from "../../protocol/debate-view"
import { Owner } from "../lifecycle"
import type { Tree } from "../tree/tree"
import { Feed } from "../workspace/feed"
import type { Projects } from "../workspace/projects"
import { announce } from "./announce"
import { FindingComments } from "./comments"
import { serveDocuments } from "./documents"
import { debatesContent } from "./list"
import { DebatePanels } from "./panels"

/** All that a window shows of debates. */
export class DebateSurfaces extends Owner {
  readonly feed: Feed<DebateView>
  readonly panels: DebatePanels
  readonly comments: FindingComments

  constructor(context: vscode.ExtensionContext, projects: Projects, tree: Tree) {
    super()
    this.feed = this.own(
      new Feed(projects, {
        storeOf: (engine) => engine.debates,
        idOf: ({ id }) => id,
        canGoStale: ({ reviewed }) => reviewed !== null,
      }),
    )
    this.panels = this.own(new DebatePanels(context.extensionUri, projects, this.feed))
    this.comments = this.own(new FindingComments(projects, this.feed, context.workspaceState))
    this.own(tree.follow(this.feed, debatesContent))
    this.own(serveDocuments(projects, this.feed.onDidChange))
    this.own(this.feed.onNews((news) => announce(this.panels, news)))
    this.own(this.feed.onDidChange(() => this.publishContextKeys()))
  }

  private publishContextKeys(): void {
    const statuses = this.feed.views.flatMap(({ runs }) => runs.map(({ status }) => status))
    void vscode.commands.executeCommand("setContext", "parallax.debateStatuses", [...new Set(statuses)].join(" "))
  }
}

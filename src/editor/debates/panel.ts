import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { DebateView } from "../../protocol/debate-view"
import { FromPanel, type ToPanel } from "../../protocol/debate-webview"
import { soundCitations } from "../../protocol/debate-words"
import { run } from "../commands/run"
import { Owner } from "../lifecycle"
import { oneLine } from "../text"
import type { Feed } from "../workspace/feed"
import type { Project } from "../workspace/project"

const LIVE_EVERY_MS = 80

const COMMAND_OF = {
  cancel: "parallax.debate.cancel",
  resume: "parallax.debate.resume",
  force: "parallax.debate.force",
  "copy-result": "parallax.debate.copyResult",
  transcript: "parallax.debate.openTranscript",
  plan: "parallax.debate.openPlan",
} as const

/** Keeps one webview in step with one debate, and turns its buttons into commands. */
export class DebatePanel extends Owner {
  private view: DebateView | undefined
  private shown = ""
  private liveTimer: NodeJS.Timeout | undefined

  constructor(
    readonly tab: vscode.WebviewPanel,
    private readonly project: Project,
    private readonly id: string,
    feed: Feed<DebateView>,
  ) {
    super()
    this.own({ dispose: () => clearTimeout(this.liveTimer) })
    this.own(tab.onDidDispose(() => this.dispose()))
    this.own(tab.webview.onDidReceiveMessage((data) => this.receive(FromPanel.safeParse(data).data)))
    this.own(project.engine.debates.onLive(({ debate }) => debate === id && this.showLiveSoon()))
    this.own(
      feed.onDidChange(() => {
        const view = feed.of(project).find((candidate) => candidate.id === id)
        return view ? this.show(view) : this.load()
      }),
    )
  }

  private async load(): Promise<void> {
    try {
      this.show(await this.project.engine.debates.get(this.id))
    } catch (error) {
      this.shown = ""
      this.post({ type: "unavailable", reason: messageOf(error) })
    }
  }

  private show(view: DebateView): void {
    const next = JSON.stringify(view)
    if (this.disposed || next === this.shown) return
    this.shown = next
    this.view = view
    this.tab.title = oneLine(`${view.degraded === null ? "" : "DEGRADED: "}${view.title}`, 36) || "Debate"
    this.post({ type: "debate", address: { project: this.project.key, debate: this.id }, view })
    this.showLive()
  }

  private showLiveSoon(): void {
    this.liveTimer ??= setTimeout(() => {
      this.liveTimer = undefined
      this.showLive()
    }, LIVE_EVERY_MS)
  }

  private showLive(): void {
    this.post({ type: "live", turns: this.project.engine.debates.live(this.id) })
  }

  private post(message: ToPanel): void {
    if (!this.disposed && this.tab.visible) void this.tab.webview.postMessage(message)
  }

  private async receive(message: FromPanel | undefined): Promise<void> {
    const target = { project: this.project.key, debate: this.id }
    switch (message?.type) {
      case undefined:
        return
      case "ready":
        this.shown = ""
        return this.load()
      case "cancel":
      case "resume":
      case "force":
      case "copy-result":
        return run(COMMAND_OF[message.type], target)
      case "open":
        return run(COMMAND_OF[message.what], target)
      case "answer":
        return run("parallax.debate.answer", { ...target, answer: message })
      case "take-side":
        return run("parallax.debate.takeSide", { ...target, finding: message.finding, side: message.side })
      case "open-citation": {
        const citation = (this.view ? soundCitations(this.view) : []).find(
          ({ path, line, endLine }) => path === message.path && line === message.line && endLine === message.endLine,
        )
        if (citation) await run("parallax.debate.openCitation", { ...target, citation })
      }
    }
  }
}

import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { DebateView } from "../../protocol/debate-view"
import { FromPanel, type ToPanel } from "../../protocol/debate-webview"
import { isDegraded, soundCitations } from "../../protocol/debate-words"
import { run } from "../commands/run"
import { Owner } from "../lifecycle"
import { notify } from "../notify"
import { oneLine } from "../text"
import type { Feed } from "../workspace/feed"
import type { Project } from "../workspace/project"
import { LoadWatch } from "./loading"
import { loadPage } from "./page"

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
  private wasVisible: boolean
  private readonly underWay = new Set<string>()
  private readonly loading = this.own(
    new LoadWatch({ reload: () => loadPage(this.tab.webview, this.extension), giveUp: () => this.offerWayOut() }),
  )

  constructor(
    readonly tab: vscode.WebviewPanel,
    private readonly project: Project,
    private readonly id: string,
    feed: Feed<DebateView>,
    private readonly extension: vscode.Uri,
  ) {
    super()
    this.wasVisible = tab.visible
    this.own(tab.onDidChangeViewState(() => this.onViewState()))
    this.own({ dispose: () => clearTimeout(this.liveTimer) })
    this.own(tab.onDidDispose(() => this.dispose()))
    this.own(tab.webview.onDidReceiveMessage((data) => this.receiveOnce(FromPanel.safeParse(data).data)))
    this.own(project.engine.debates.onLive(({ debate }) => debate === id && this.showLiveSoon()))
    this.own(
      feed.onDidChange(() => {
        const view = feed.of(project).find((candidate) => candidate.id === id)
        return view ? this.show(view) : this.load()
      }),
    )
    this.loadAfresh()
  }

  private loadAfresh(): void {
    if (this.disposed) return
    loadPage(this.tab.webview, this.extension)
    if (this.tab.visible) this.loading.start()
  }

  /** A hidden tab loses its page, and loads it anew when it is shown. */
  private onViewState(): void {
    const { visible } = this.tab
    if (visible === this.wasVisible) return
    this.wasVisible = visible
    if (!visible) return this.loading.dispose()
    this.loading.start()
    // A page that was hidden only for a moment is still there, and says no second time that it is ready.
    this.shown = ""
    void this.load()
  }

  private offerWayOut(): void {
    const target = { project: this.project.key, debate: this.id }
    notify.warning("The debate's panel does not load. The debate itself goes on.", {
      "Try Again": () => this.loadAfresh(),
      "Read as a Page": () => run("parallax.debate.openTranscript", target),
    })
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
    this.tab.title = oneLine(`${isDegraded(view) ? "DEGRADED: " : ""}${view.title}`, 36) || "Debate"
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

  /** A button that is pressed again while its command lasts asks for nothing new. */
  private async receiveOnce(message: FromPanel | undefined): Promise<void> {
    const key = JSON.stringify(message)
    if (!message || (message.type !== "ready" && this.underWay.has(key))) return
    this.underWay.add(key)
    await this.receive(message).finally(() => this.underWay.delete(key))
  }

  private async receive(message: FromPanel): Promise<void> {
    const target = { project: this.project.key, debate: this.id }
    switch (message.type) {
      case "shown":
        return this.loading.dispose()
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

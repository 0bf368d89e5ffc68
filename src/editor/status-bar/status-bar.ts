import * as vscode from "vscode"
import { Owner } from "../lifecycle"
import type { Overview } from "../workspace/overview"
import { summarizeNothing } from "./idle"
import { StatusItem } from "./item"
import { summarize, summarizeWaiting } from "./summary"

/** The state of the folder that the user works in, and beside it whatever else waits for them. */
export class StatusBar extends Owner {
  private readonly waiting = this.own(new StatusItem("waiting", "Parallax: Waiting for You"))
  private countdown: NodeJS.Timeout | undefined

  constructor(
    private readonly state: StatusItem,
    private readonly overview: Overview,
  ) {
    super()
    this.own({ dispose: () => clearTimeout(this.countdown) })
    this.own(overview.onDidChange(() => this.update()))
    this.own(vscode.debug.onDidChangeActiveDebugSession(() => this.update()))
  }

  private update(): void {
    const { views } = this.overview
    // An open gate matters whichever folder the user is looking at.
    const view = views.find(({ gate }) => gate === "off") ?? views.find(({ isActive }) => isActive)
    // The Idle of a folder that was never used stands while the engine loads for it.
    const isFirstLoad = view?.status === null && view.error === null && !this.state.summary?.target
    if (isFirstLoad && this.state.summary && view.gate === "not-running") return
    const summary = view ? summarize(view, { named: views.length > 1 }) : summarizeNothing(vscode.workspace.isTrusted)
    // Debugging gives the bar a colour of its own, on which ours cannot be read.
    this.state.show(vscode.debug.activeDebugSession ? { ...summary, color: undefined } : summary)
    this.waiting.show(summarizeWaiting(views, summary))
    clearTimeout(this.countdown)
    if ((view?.status?.running?.progress?.endsAt ?? 0) > Date.now())
      this.countdown = setTimeout(() => this.update(), 1000)
  }
}

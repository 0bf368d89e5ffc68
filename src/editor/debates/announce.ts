import * as vscode from "vscode"
import { type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import { isOver } from "../../protocol/debate-words"
import { run } from "../commands/run"
import { notify } from "../notify"
import { oneLine, count } from "../text"
import type { News } from "../workspace/feed"
import type { DebatePanels } from "./panels"

/** Opens a debate that has just begun. It notifies only where the user must decide and the panel is out of sight. */
export function announce(panels: DebatePanels, { project, view, before }: News<DebateView>): void {
  const opens = vscode.workspace.getConfiguration("parallax").get<boolean>("openDebatePanel")
  if (!before && !isOver(view.status) && opens) return panels.show(project, view.id, { aside: panels.starting === 0 })
  // A task tells of its own review.
  if (view.task !== null || panels.tabOf(project, view.id)?.visible) return

  const target = { project: project.key, debate: view.id }
  const name = `${KIND_WORDS[view.kind]} "${oneLine(view.title, 40)}"`
  const show = () => run("parallax.debate.show", target)
  if (view.question && view.question.id !== before?.question?.id)
    notify[view.question.kind === "failure" ? "warning" : "info"](`${name}: ${view.question.title}`, {
      "Answer…": () => run("parallax.debate.answer", target),
      "Show Debate": show,
    })
  if (view.result?.type === "verdict" && view.result.deadlocks.length && !before?.result)
    notify.warning(`${name} left ${count(view.result.deadlocks.length, "point")} for you to settle.`, {
      "Show Both Positions": show,
    })
}

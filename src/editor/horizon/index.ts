import * as vscode from "vscode"
import { isHistory } from "../../runs/horizon/origin"
import type { PlanView } from "../../protocol/horizon"
import { describeSpend } from "../../runs/horizon/budget"
import { run } from "../commands/run"
import { notify } from "../notify"
import { inert, lines, oneLine } from "../text"
import { Tree } from "../tree/tree"
import type { Projects } from "../workspace/projects"
import { horizonContent, PLAN_ICONS } from "./content"
import { serveHorizonDocuments } from "./documents"
import { HorizonFeed } from "./feed"

const FOCUS = "parallax.horizon.focus"

export function showHorizon(projects: Projects): vscode.Disposable {
  const feed = new HorizonFeed(projects)
  return vscode.Disposable.from(
    feed,
    new Tree("parallax.horizon", feed, horizonContent),
    serveHorizonDocuments(projects, feed),
    showProgress(feed),
    announce(feed),
  )
}

/** Shown only while a folder's newest plan is unfinished, or an older one runs. */
function showProgress(feed: HorizonFeed) {
  const item = vscode.window.createStatusBarItem("horizon", vscode.StatusBarAlignment.Left)
  item.name = "Horizon"
  item.command = FOCUS
  const listener = feed.onDidChange(() => {
    const running = feed.views.flatMap(({ plans }) => plans).find(({ status }) => status === "running")
    const view = running ?? feed.views.map(({ plans }) => plans[0]).find((one) => one && one.status !== "completed")
    if (!view || isHistory(view.plan)) return item.hide()
    const { plan, status, done, total, detail } = view
    const progress = [total > 0 && `${done}/${total}`, status !== "running" && status].filter(Boolean).join(" ")
    item.text = `$(${PLAN_ICONS[status].id}) Horizon ${progress}`.trim()
    item.accessibilityInformation = { label: `Horizon ${status}, ${done} of ${total} features done. Show the plan` }
    item.tooltip = lines(inert(plan.setup.goal, 200), inert(detail), describeSpend(plan.spent))
    item.show()
  })
  return vscode.Disposable.from(item, listener)
}

const newsOf = ({ status, needsPerson, detail }: PlanView) => (needsPerson || status === "completed" ? detail : null)

/** One notification when a plan ends or comes to need a person. What was so when the window opened is not news. */
function announce(feed: HorizonFeed) {
  const told = new Map<string, string | null>()
  return feed.onDidChange(() => {
    for (const { key: project, plans } of feed.views) {
      for (const view of plans) {
        const { id, goal } = view.plan.setup
        const [news, last] = [newsOf(view), told.get(id)]
        told.set(id, news)
        if (!news || last !== null) continue
        const target = { project, plan: id }
        const subject = `"${oneLine(goal, 60)}"`
        if (view.status === "completed")
          notify.info(`Horizon completed ${subject}.`, {
            "Open Report": () => run("parallax.horizon.openReport", target),
          })
        else
          notify.warning(`Horizon needs you for ${subject}. ${news}`, {
            "Show Plan": () => vscode.commands.executeCommand(FOCUS),
          })
      }
    }
  })
}

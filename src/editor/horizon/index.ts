import { debounce } from "es-toolkit"
import * as vscode from "vscode"
import type { PlanView } from "../../protocol/horizon"
import { run } from "../commands/run"
import { notify } from "../notify"
import { oneLine } from "../text"
import type { Tree } from "../tree/tree"
import type { Feed, News } from "../workspace/feed"
import type { Projects } from "../workspace/projects"
import { horizonContent, planProgress } from "./content"
import { serveHorizonDocuments } from "./documents"

const LOOK_AGAIN_MS = 3000
const FOCUS = "parallax.horizon.focus"

export function showHorizon(projects: Projects, feed: Feed<PlanView>, tree: Tree): vscode.Disposable {
  return vscode.Disposable.from(
    tree.follow(feed, horizonContent),
    serveHorizonDocuments(projects, feed.onDidChange),
    showProgress(feed),
    followSilentEnds(feed),
    feed.onNews(announce),
  )
}

/** An OpenCode that never comes, or dies while it waits, writes nothing that could wake the feed. */
function followSilentEnds(feed: Feed<PlanView>) {
  const refresh = debounce(() => void feed.refresh(), LOOK_AGAIN_MS)
  const mayEnd = ({ status, isRunning }: PlanView) => status === "starting" || (isRunning && status !== "running")
  const listener = feed.onDidChange(() => feed.views.some(({ runs }) => runs.some(mayEnd)) && refresh())
  return vscode.Disposable.from(listener, { dispose: refresh.cancel })
}

function showProgress(feed: Feed<PlanView>) {
  const item = vscode.window.createStatusBarItem("horizon", vscode.StatusBarAlignment.Left)
  item.name = "Horizon"
  item.command = FOCUS
  const listener = feed.onDidChange(() => {
    const progress = planProgress(feed.views)
    if (progress) Object.assign(item, progress).show()
    else item.hide()
  })
  return vscode.Disposable.from(item, listener)
}

const isAtRest = ({ status, needsPerson }: PlanView) => needsPerson || status === "completed"

const toldWaits = new Set<string>()

/** One notification when a plan ends or comes to need a person. */
function announce({ project, view, before }: News<PlanView>) {
  if (!before || isAtRest(before) || !isAtRest(view)) return
  const { id, goal } = view.plan.setup
  // It is checked again after each of the user's saves.
  const wait = `${id} ${view.done}`
  if (view.status === "waiting" && toldWaits.has(wait)) return
  if (view.status === "waiting") toldWaits.add(wait)
  const subject = `"${oneLine(goal, 60)}"`
  if (view.status === "completed")
    notify.info(`Horizon completed ${subject}.`, {
      "Open Report": () => run("parallax.horizon.openReport", { project: project.key, plan: id }),
    })
  else
    notify.warning(`Horizon needs you for ${subject}. ${view.detail}`, {
      "Show Plan": () => vscode.commands.executeCommand(FOCUS),
    })
}

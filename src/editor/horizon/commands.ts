import { upperFirst } from "es-toolkit"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { dependentsOf, describeBudget, type Horizon, obstacleOf, requireFeature } from "../../engine/horizon"
import { type PlanView, SUPERVISOR } from "../../protocol/horizon"
import { Autonomy } from "../../protocol/horizon-config"
import type { ProjectCall } from "../app"
import { agrees } from "../ask"
import { run } from "../commands/run"
import { requireTarget } from "../commands/target"
import { showPage } from "../documents/rendered"
import { blobUri, receiptUri } from "../documents/uris"
import { notify } from "../notify"
import { count, inert, oneLine } from "../text"
import { featureUri, notesUri, outlineUri, reportUri } from "./documents"

const APPROVALS: Record<Autonomy, string> = {
  full: "Works to the end, and records its decisions",
  semi: "You approve each milestone",
  supervised: "You approve each feature",
}

interface PlanCall extends ProjectCall {
  horizon: Horizon
  view: PlanView
  id: string
  goal: string
  /** Names the plan's documents. */
  query: { project: string; plan: string }
}

/** A row's action that has lost its plan does nothing. Only the palette, which names no project, means the newest. */
const onPlan = (handler: (call: PlanCall) => unknown) => ({
  async inProject(call: ProjectCall) {
    const { horizon } = call.project.engine
    const view = await horizon.view("project" in call.target ? requireTarget(call.target.plan) : undefined)
    const { id, goal } = view.plan.setup
    await handler({ ...call, horizon, view, id, goal, query: { project: call.project.key, plan: id } })
  },
})

const featureOf = ({ view, target }: PlanCall) => requireFeature(view.plan, requireTarget(target.feature))
const attemptOf = (call: PlanCall) => featureOf(call).attempts.at(call.target.attempt ?? -1)
const peerOf = ({ app, project }: ProjectCall) =>
  app.terminals.peerOf(project) ?? project.peers().find(({ compatible }) => compatible)

/** Has an OpenCode take the plan up, and starts one if none is connected. */
async function goOn(call: ProjectCall, id: string) {
  const { app, project } = call
  const { plan, isRunning } = await project.engine.horizon.view(id)
  if (plan.pause || isRunning || !plan.wanted) return
  const peer = peerOf(call)
  if (peer) {
    await peer.send({ type: "run-plan", id, session: plan.session })
    return
  }
  if (app.terminals.of(project)) throw new ParallaxError("OpenCode has not connected yet. Resume the plan once it has.")
  const { prompt } = await project.engine.agents.continuePlan({ session: plan.session ?? "", id, onlyIfWanted: true })
  if (prompt)
    await run("parallax.start", { project: project.key, launch: { agent: SUPERVISOR, args: ["--prompt", prompt] } })
}

const andGoOn = (action: (call: PlanCall) => Promise<unknown>) =>
  onPlan(async (call) => {
    await action(call)
    await goOn(call, call.id)
  })

async function newGoal(call: ProjectCall) {
  const { project } = call
  const goal = await vscode.window.showInputBox({
    title: "New Goal",
    prompt: "What should be true when the work is done?",
    ignoreFocusOut: true,
  })
  if (!goal?.trim()) return
  const { horizon: config } = await project.engine.config()
  const levels = Autonomy.options
    .toSorted((a, b) => Number(b === config.autonomy) - Number(a === config.autonomy))
    .map((level) => ({
      label: upperFirst(level),
      description: APPROVALS[level],
      detail: describeBudget(config),
      level,
    }))
  const picked = await vscode.window.showQuickPick(levels, { title: "New Goal", placeHolder: "Select its autonomy" })
  if (!picked) return
  const id = await project.engine.horizon.start(goal, picked.level)
  // The view is hidden until it has a plan.
  await call.app.refresh()
  await vscode.commands.executeCommand("parallax.horizon.focus")
  await goOn(call, id)
}

async function accept(call: PlanCall) {
  const feature = featureOf(call)
  const prompt = inert(obstacleOf(feature) ?? "")
  const reason = await vscode.window.showInputBox({
    title: "Accept Findings",
    prompt,
    placeHolder: "Your reason",
    ignoreFocusOut: true,
  })
  if (reason !== undefined) await call.horizon.accept(call.id, feature.id, reason)
}

async function unblock(call: PlanCall) {
  const feature = featureOf(call)
  const note = await vscode.window.showInputBox({
    title: inert(`Unblock ${feature.name}`),
    prompt: inert(obstacleOf(feature) ?? ""),
    placeHolder: "A note for the worker, if it needs one",
    ignoreFocusOut: true,
  })
  if (note !== undefined) await call.horizon.unblock(call.id, feature.id, note)
}

async function revert(call: PlanCall) {
  const { id, name, edits } = featureOf(call)
  const dependents = dependentsOf(call.view.plan, id).map((one) => `${one.name} (${one.status})`)
  const detail = [
    dependents.length > 0 &&
      `These depend on it. Those that have landed stay, and the others wait for it: ${some(dependents, 10)}.`,
    `Its edits are taken out of ${some(pathsOf(edits), 5)}. Later edits stay, and the plan keeps a copy.`,
  ]
  if (await agrees(inert(`Revert "${name}"?`), inert(detail.filter(Boolean).join(" "), 2000), "Revert"))
    await call.horizon.revert(call.id, id)
}

async function abandon({ horizon, id, goal, view }: PlanCall) {
  const detail = `${count(view.total - view.done, "feature")} will never land. What has landed stays in your files.`
  if (await agrees(inert(`Abandon "${oneLine(goal, 60)}"?`), detail, "Abandon")) await horizon.abandon(id)
}

async function openDiff(call: PlanCall) {
  const { project, horizon, id } = call
  const feature = featureOf(call)
  const files = (await horizon.editsOf(id, feature.id)).map(({ path, before, after }) => {
    const file = project.uriOf(path)
    return [file, ...[before, after].map((entry) => (entry ? blobUri(project.key, file, entry.blob) : undefined))]
  })
  if (files.length === 0) return notify.info(`The worker of "${oneLine(feature.name, 60)}" has changed no file yet.`)
  await vscode.commands.executeCommand("vscode.changes", inert(feature.name), files)
}

async function openReceipt(call: PlanCall) {
  const receipt = attemptOf(call)?.evidence?.receipt
  if (!receipt) throw new ParallaxError("No check has run on this attempt.")
  await vscode.window.showTextDocument(receiptUri(call.project.key, receipt.offset))
}

async function openSession(call: PlanCall) {
  const session = attemptOf(call)?.workers.at(-1)
  if (!session) throw new ParallaxError("This attempt has had no worker yet.")
  const peer = peerOf(call)
  await peer?.send({ type: "show-session", session })
  if (peer) call.app.terminals.of(call.project)?.show()
  else await run("parallax.start", { project: call.project.key, launch: { args: ["--session", session] } })
}

function openFeature(call: PlanCall) {
  const { id, name } = featureOf(call)
  return showPage(featureUri({ ...call.query, feature: id }, name))
}

export const HORIZON_COMMANDS = {
  "parallax.horizon.newGoal": { inProject: newGoal },
  "parallax.horizon.approve": andGoOn(({ horizon, id, target }) => horizon.approve(id, target.feature)),
  "parallax.horizon.pause": onPlan(({ horizon, id }) => horizon.pause(id)),
  "parallax.horizon.resume": andGoOn(({ horizon, id }) => horizon.resume(id)),
  "parallax.horizon.accept": andGoOn(accept),
  "parallax.horizon.retry": andGoOn((call) => call.horizon.retry(call.id, featureOf(call).id)),
  "parallax.horizon.skip": andGoOn((call) => call.horizon.skip(call.id, featureOf(call).id)),
  "parallax.horizon.unblock": andGoOn(unblock),
  "parallax.horizon.revert": onPlan(revert),
  "parallax.horizon.abandon": onPlan(abandon),
  "parallax.horizon.editPlan": onPlan(({ query, goal }) => vscode.window.showTextDocument(outlineUri(query, goal))),
  "parallax.horizon.openNotes": onPlan(({ query, goal }) => showPage(notesUri(query, goal))),
  "parallax.horizon.openReport": onPlan(({ query, goal }) => showPage(reportUri(query, goal))),
  "parallax.horizon.openAudit": onPlan(openFeature),
  "parallax.horizon.openDiff": onPlan(openDiff),
  "parallax.horizon.openReceipt": onPlan(openReceipt),
  "parallax.horizon.openSession": onPlan(openSession),
}

import { createHash } from "node:crypto"
import * as vscode from "vscode"
import type { PlanView } from "../protocol/horizon"
import type { App } from "./app"
import { CheckOutput } from "./checks/output"
import { showFirstChecks } from "./checks/first-checks"
import { offerAfterTimeouts } from "./checks/timeout-offer"
import { offerUnconfined } from "./checks/unconfined"
import { DebateSurfaces } from "./debates/surfaces"
import { DoctorSurfaces } from "./doctor"
import { serveBlobs } from "./documents/blobs"
import { serveRecords } from "./documents/records"
import { showHorizon } from "./horizon"
import { showProblems } from "./problems/problems"
import { TestResults } from "./problems/testing"
import { protocolContent } from "./protocol-tree/content"
import { receiptsContent } from "./receipts-tree/content"
import { showReview } from "./review"
import { Gutter } from "./review/gutter"
import type { StatusItem } from "./status-bar/item"
import { StatusBar } from "./status-bar/status-bar"
import { showTasks } from "./tasks"
import { startFromEnvironment } from "./terminal/commands"
import { Terminals } from "./terminal/terminals"
import type { Trees } from "./tree/tree"
import { publishContextKeys } from "./workspace/context-keys"
import { Feed } from "./workspace/feed"
import { Overview } from "./workspace/overview"
import { Projects } from "./workspace/projects"

/** What the entry has put in the window already. */
export interface Frame {
  state: StatusItem
  trees: Trees
}

export interface Surfaces {
  run(command: string, args: unknown[]): Promise<void>
  close(): Promise<void>
}

/** Wires every surface to the window's projects. */
export function showSurfaces(context: vscode.ExtensionContext, { state, trees }: Frame): Surfaces {
  const storage = context.storageUri ?? context.globalStorageUri
  const windowName = createHash("sha256").update(storage.path).digest("hex").slice(0, 10)
  const log = vscode.window.createOutputChannel("Parallax", { log: true })
  const output = new CheckOutput()
  const projects = new Projects({ windowName, log, onCheckOutput: (text) => output.append(text) })
  const terminals = new Terminals(projects, context.workspaceState)
  const debates = new DebateSurfaces(context, projects, trees.debates)
  const plans = new Feed<PlanView>(projects, { storeOf: (engine) => engine.horizon, idOf: ({ plan }) => plan.setup.id })
  const overview = new Overview(projects, debates.feed, plans)
  const doctor = new DoctorSurfaces(context, projects, log)
  async function refresh() {
    // Only a project that has been read knows whether it has runs.
    await projects.refresh()
    await Promise.all([debates.feed.refresh(), plans.refresh(), doctor.drift.refresh()])
  }
  const app: App = { context, windowName, debates, doctor, log, output, projects, terminals, trees, refresh }

  context.subscriptions.push(
    terminals,
    plans,
    overview,
    publishContextKeys(overview),
    new StatusBar(state, overview),
    trees.protocol.follow(overview, protocolContent),
    trees.receipts.follow(projects, receiptsContent),
    showReview(projects, trees),
    new Gutter(projects, context.extensionUri),
    showProblems(projects),
    new TestResults(projects),
    debates,
    doctor,
    showHorizon(projects, plans, trees.horizon),
    showTasks(projects),
    serveBlobs(projects),
    serveRecords(projects),
    offerAfterTimeouts(projects, context.workspaceState),
    showFirstChecks(projects, context.workspaceState),
    offerUnconfined(projects, context.workspaceState),
    vscode.workspace.onDidGrantWorkspaceTrust(() => startFromEnvironment(app)),
    output,
    log,
  )
  void startFromEnvironment(app)
  // The commands bring every pack with them, which a window that only shows its state has no use for.
  async function run(command: string, args: unknown[]) {
    const [{ dispatch }] = await Promise.all([import("./dispatch"), projects.ready()])
    await dispatch(app, command, args)
  }
  return { run, close: () => projects.dispose() }
}

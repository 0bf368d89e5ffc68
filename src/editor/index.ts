import { createHash } from "node:crypto"
import * as vscode from "vscode"
import type { App } from "./app"
import { CheckOutput } from "./checks/output"
import { showFirstChecks } from "./checks/first-checks"
import { offerAfterTimeouts } from "./checks/timeout-offer"
import { offerUnconfined } from "./checks/unconfined"
import { DebateSurfaces } from "./debates/surfaces"
import { dispatch } from "./dispatch"
import { DoctorSurfaces } from "./doctor"
import { serveBlobs } from "./documents/blobs"
import { serveRecords } from "./documents/records"
import { Gutter } from "./review/gutter"
import { showHorizon } from "./horizon"
import { showProblems } from "./problems/problems"
import { protocolContent } from "./protocol-tree/content"
import { receiptsContent } from "./receipts-tree/content"
import { showReview } from "./review"
import type { StatusBar } from "./status-bar/status-bar"
import { showTasks } from "./tasks"
import { startFromEnvironment } from "./terminal/commands"
import { Terminals } from "./terminal/terminals"
import { Tree } from "./tree/tree"
import { publishContextKeys } from "./workspace/context-keys"
import { Projects } from "./workspace/projects"

export interface Surfaces {
  run(command: string, argument: unknown): Promise<void>
  close(): Promise<void>
}

/** Wires every surface to the window's projects, and resolves once those are open. */
export async function showSurfaces(context: vscode.ExtensionContext, statusBar: StatusBar): Promise<Surfaces> {
  const storage = context.storageUri ?? context.globalStorageUri
  const windowName = createHash("sha256").update(storage.path).digest("hex").slice(0, 10)
  const log = vscode.window.createOutputChannel("Parallax", { log: true })
  const output = new CheckOutput()
  const projects = new Projects({ windowName, log, onCheckOutput: (text) => output.append(text) })
  const terminals = new Terminals(projects, context.workspaceState)
  const debates = new DebateSurfaces(context, projects)
  const doctor = new DoctorSurfaces(context, projects, log)
  const app: App = { context, windowName, debates, doctor, log, output, projects, terminals }

  context.subscriptions.push(
    terminals,
    publishContextKeys(projects),
    projects.onDidChange(() => statusBar.follow(projects.views, projects.active?.view)),
    new Tree("parallax.protocol", projects, protocolContent),
    new Tree("parallax.receipts", projects, receiptsContent),
    showReview(projects),
    new Gutter(projects, context.extensionUri),
    showProblems(projects),
    debates,
    doctor,
    showHorizon(projects),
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
  await projects.ready()
  return { run: (command, argument) => dispatch(app, command, argument), close: () => projects.dispose() }
}

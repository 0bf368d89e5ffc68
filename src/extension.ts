import { createHash } from "node:crypto"
import * as vscode from "vscode"
import type { App } from "./editor/app"
import { CheckOutput } from "./editor/checks/output"
import { offerAfterTimeouts } from "./editor/checks/timeout-offer"
import { registerCommands } from "./editor/commands/register"
import { DebateSurfaces } from "./editor/debates/surfaces"
import { DoctorSurfaces } from "./editor/doctor"
import { serveBlobs } from "./editor/documents/blobs"
import { serveRecords } from "./editor/documents/records"
import { showTasks } from "./editor/flow"
import { showHorizon } from "./editor/horizon"
import { showProblems } from "./editor/problems/problems"
import { protocolContent } from "./editor/protocol-tree/content"
import { receiptsContent } from "./editor/receipts-tree/content"
import { showReview } from "./editor/review"
import { showStatusBar } from "./editor/status-bar/status-bar"
import { startFromEnvironment } from "./editor/terminal/commands"
import { Terminals } from "./editor/terminal/terminals"
import { Tree } from "./editor/tree/tree"
import { publishContextKeys } from "./editor/workspace/context-keys"
import { Projects } from "./editor/workspace/projects"

let projects: Projects | undefined

export function activate(context: vscode.ExtensionContext): void {
  const storage = context.storageUri ?? context.globalStorageUri
  const windowName = createHash("sha256").update(storage.path).digest("hex").slice(0, 10)
  const log = vscode.window.createOutputChannel("Parallax", { log: true })
  const output = new CheckOutput()
  projects = new Projects({ windowName, log, onCheckOutput: (text) => output.append(text) })
  const terminals = new Terminals(projects, context.workspaceState)
  const debates = new DebateSurfaces(context, projects)
  const doctor = new DoctorSurfaces(context, projects, log)
  const app: App = { context, windowName, debates, doctor, log, output, projects, terminals }

  context.subscriptions.push(
    terminals,
    registerCommands(app),
    publishContextKeys(projects),
    showStatusBar(projects),
    new Tree("parallax.protocol", projects, protocolContent),
    new Tree("parallax.receipts", projects, receiptsContent),
    showReview(projects),
    showProblems(projects),
    debates,
    doctor,
    showHorizon(projects),
    showTasks(projects),
    serveBlobs(projects),
    serveRecords(projects),
    offerAfterTimeouts(projects, context.workspaceState),
    vscode.workspace.onDidGrantWorkspaceTrust(() => startFromEnvironment(app)),
    output,
    log,
  )
  void startFromEnvironment(app)
}

/** VS Code waits for this and not for `subscriptions`, so running checks are ended here. */
export async function deactivate(): Promise<void> {
  await projects?.dispose()
}

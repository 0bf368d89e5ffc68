import * as vscode from "vscode"
import { examine, examineDrift, type Visit } from "../../opencode/doctor"
import { markdownTable } from "../../opencode/doctor/table"
import type { Row } from "../../protocol/doctor"
import type { ProjectCall } from "../app"
import type { Command } from "../app"
import { opencodeOf } from "../terminal/settings"
import { inert } from "../text"

function visiting(title: string, look: (visit: Visit) => Promise<Row[]>): Command {
  const inProject = async ({ app, project }: ProjectCall) => {
    const cancelled = new AbortController()
    const options = { location: vscode.ProgressLocation.Notification, title: `Parallax: ${title}`, cancellable: true }
    const rows = await vscode.window.withProgress(options, async (progress, cancellation) => {
      cancellation.onCancellationRequested(() => cancelled.abort())
      return look({
        ...(await opencodeOf(project)),
        plugin: app.context.asAbsolutePath("dist/plugin"),
        root: project.engine.root,
        connected: project.peers().map(({ hello }) => hello.version),
        signal: cancelled.signal,
        onStep: (doing) => progress.report({ message: inert(doing) }),
      })
    })
    void app.doctor.drift.refresh()
    if (!cancelled.signal.aborted) await app.doctor.pages.show(title, markdownTable(rows))
  }
  return { inProject }
}

export const DOCTOR_COMMANDS = {
  "parallax.doctor": visiting("Doctor", examine),
  "parallax.doctorLive": visiting("Doctor", (visit) => examine({ ...visit, live: true })),
  "parallax.selfTest": visiting("Self-Test", async (visit) => (await examineDrift(visit)).rows),
}

import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify, type Offers } from "../notify"
import { inert } from "../text"

export async function attestHead(call: ProjectCall, allowIgnored = false): Promise<void> {
  const { app, project } = call
  const cancel = new AbortController()
  try {
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Attesting HEAD", cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => cancel.abort())
        const env = app.terminals.envOf(project)
        const onProgress = (text: string) => progress.report({ message: inert(text) })
        return project.engine.attestations.attest({ env, allowIgnored, signal: cancel.signal, onProgress })
      },
    )
    if (cancel.signal.aborted && !result.ok) return
    const target = { project: project.key }
    if (result.ok)
      return notify.info(result.reason, { "Push Attestations": () => run("parallax.pushAttestations", target) })
    const offers: Offers = result.ignored
      ? { "Attest Anyway": () => attestHead(call, true).catch((error: unknown) => notify.error(messageOf(error))) }
      : result.findings.length > 0
        ? { "Show Findings": () => run("parallax.showProtocol") }
        : { "Verify Now": () => run("parallax.verify", target) }
    notify.warning(result.reason, offers)
  } catch (error) {
    if (!cancel.signal.aborted) throw error
  } finally {
    await project.refresh()
  }
}

export async function pushAttestations({ project }: ProjectCall): Promise<void> {
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Pushing attestations" }, () =>
    project.engine.attestations.push("origin"),
  )
  notify.info("The attestations are pushed to origin.")
}

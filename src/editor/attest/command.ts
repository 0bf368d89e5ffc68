import * as vscode from "vscode"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify, type Offers, withCancel } from "../notify"

export async function attestHead(call: ProjectCall, allowIgnored = false): Promise<void> {
  const { app, project } = call
  const env = app.terminals.envOf(project)
  const { result, cancelled } = await withCancel("Attesting HEAD", (signal, onProgress) =>
    project.engine.attestations.attest({ env, allowIgnored, signal, onProgress }).finally(() => project.refresh()),
  )
  const target = { project: project.key }
  if (result?.ok)
    return notify.info(result.reason, { "Push Attestations": () => run("parallax.pushAttestations", target) })
  if (!result || cancelled) return
  const offers: Offers = {}
  if (result.ignored) offers["Attest Anyway"] = () => attestHead(call, true)
  else if (result.findings.length > 0) offers["Show Findings"] = () => run("parallax.showProtocol")
  else offers["Verify Now"] = () => run("parallax.verify", target)
  notify.warning(result.reason, offers)
}

export async function pushAttestations({ project }: ProjectCall): Promise<void> {
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Pushing attestations" }, () =>
    project.engine.attestations.push("origin"),
  )
  notify.info("The attestations are pushed to origin.")
}

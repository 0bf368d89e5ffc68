import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { Config } from "../../protocol/config"
import { timeOf, verdictWord } from "../../protocol/receipts"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { withCancel } from "../notify"
import { duration, inert } from "../text"
import { explain } from "./causes"

export async function verify({ app, project }: ProjectCall): Promise<void> {
  app.output.show()
  if (project.isChecking) return
  project.isChecking = true
  app.output.clear()
  const title = app.projects.all.length > 1 ? `Verifying ${inert(project.folder.name)}` : "Verifying"
  try {
    const { result: receipt, cancelled } = await withCancel(title, async (signal) => {
      if (!project.view.used) await project.engine.begin()
      void project.refresh()
      return project.engine.verify({ env: app.terminals.envOf(project), signal })
    })
    if (!receipt) return
    app.output.append(`\n${verdictWord(receipt)} in ${duration(timeOf(receipt))}. ${receipt.reason ?? ""}\n`)
    // A pass and a failure show in the status bar, and a timeout brings an offer of its own.
    if (receipt.reason && !["pass", "fail"].includes(receipt.verdict) && !receipt.timedOut && !cancelled)
      await explain(project, receipt, receipt.reason)
  } finally {
    project.isChecking = false
    await project.refresh()
  }
}

export async function extendTimeout({ project }: ProjectCall): Promise<void> {
  const limit = project.view.status?.timedOutAfterMs
  if (!limit) throw new ParallaxError("No check has timed out. The limit is timeoutMs in .parallax/config.json.")
  const limits = [2, 5, 10, 30, 60, 180]
    .map((minutes) => minutes * 60_000)
    .filter((ms) => ms > limit && Config.shape.timeoutMs.safeParse(ms).success)
  const narrow = { label: "Name a narrower check…", description: '"checks" in .parallax/config.json', ms: null }
  const picked = await vscode.window.showQuickPick(
    [...limits.map((ms) => ({ label: `Allow ${duration(ms)}`, description: "and verify again", ms })), narrow],
    { placeHolder: `The check was stopped after ${duration(limit)}` },
  )
  if (!picked) return
  if (!picked.ms) return run("parallax.openConfig", { project: project.key })
  await project.engine.setTimeoutMs(picked.ms)
  await run("parallax.verify", { project: project.key })
}

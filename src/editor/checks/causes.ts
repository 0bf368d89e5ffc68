/** Commands that show why a change is in its state. */
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { App, ProjectCall } from "../app"
import { run } from "../commands/run"
import { targetIn } from "../commands/target"
import { canOpen, offersToOpen } from "../documents/named-files"
import { notify } from "../notify"
import { failuresIn, lastFailure } from "../problems/list"
import { peekFirstFailure } from "../problems/testing"
import { freshTrace } from "../protocol-tree/traces"
import { showEdits } from "../review/diffs"
import type { Project } from "../workspace/project"

export async function showProtocol({ projects, trees }: App, argument: unknown): Promise<void> {
  const target = targetIn(argument)
  await vscode.commands.executeCommand("parallax.protocol.focus")
  if (!target) return
  projects.setActive(await projects.get(target.project))
  await trees.protocol.reveal((row) => row.key === target.row && row.target?.project === target.project)
  if (target.location) await run("parallax.openLocation", target)
}

export async function showFailure({ project }: ProjectCall): Promise<void> {
  const { receipt } = lastFailure(project.view.status) ?? {}
  if (!receipt) throw new ParallaxError("The last check did not fail.")
  const target = { project: project.key, receipt: receipt.offset }
  const [first] = failuresIn(receipt)
  if (!first?.file || !(await canOpen(project.uriOf(first.file)))) return run("parallax.openReceipt", target)
  await run("parallax.openLocation", { ...target, location: { file: first.file, line: first.line ?? 1 } })
  await peekFirstFailure(project)
}

export async function showUnchecked(call: ProjectCall): Promise<void> {
  const { project } = call
  const { receipts, edits, explanation } = await freshTrace(call)
  // A receipt's checkpoint has its id.
  const checked = project.view.review?.checkpoints.find(({ id }) => id === receipts.at(-1)?.id)
  const files = checked ? (await project.engine.review.since(checked.id)).files : edits
  await showEdits(project, checked ? "Since the last check" : "Not checked yet", files)
  notify.info(explanation, { "Verify Now": () => run("parallax.verify", { project: project.key }) })
}

export async function explainVerdict(call: ProjectCall): Promise<void> {
  const { receipt, explanation } = await freshTrace(call)
  await explain(call.project, receipt, explanation)
}

/** Says why there is no verdict, with a button for each file that the reason names. */
export async function explain(project: Project, receipt: ReceiptSummary | null, reason: string): Promise<void> {
  const target = { project: project.key }
  const offers = await offersToOpen(project, reason)
  if (receipt?.runs.length)
    offers["Open Log"] = () => run("parallax.openReceipt", { ...target, receipt: receipt.offset })
  notify.warning(reason, { ...offers, "Verify Again": () => run("parallax.verify", target) })
}

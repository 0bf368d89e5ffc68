import { posix } from "node:path"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { NOT_STORED, SYMLINK } from "../../protocol/content"
import type { ProjectCall } from "../app"
import { requireTarget } from "../commands/target"
import { placesIn } from "../text"
import { canOpen } from "./named-files"
import { blobUri, receiptUri } from "./uris"

/** `line` starts at 1. */
const startOf = (line: number | undefined) => (line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined)

export async function openDiff({ project, target }: ProjectCall): Promise<void> {
  const { path, before, after } = requireTarget(target.edit)
  if (before?.mode === NOT_STORED) throw new ParallaxError(`${path} was too large to store, so it has no baseline.`)
  const file = project.uriOf(path)
  const left = blobUri(project.key, file, before?.blob ?? null)
  // A link's content is where it points, which the editor would follow.
  const right = after && after.mode !== SYMLINK ? file : blobUri(project.key, file, after?.blob ?? null)
  const what = !before ? "Added" : !after ? "Deleted" : "Baseline ↔ Now"
  await vscode.commands.executeCommand("vscode.diff", left, right, `${posix.basename(path)} (${what})`)
}

export async function openLocation({ project, target }: ProjectCall): Promise<void> {
  const { change, finding } = target
  const location = requireTarget(target.location)
  let uri = project.uriOf(location.file)
  if (!(await canOpen(uri))) {
    // A finding may be about a test that was deleted.
    const edits = project.view.status?.changes.find(({ id }) => id === change)?.edits
    const before = edits?.find(({ path }) => path === location.file)?.before
    if (!before) throw new ParallaxError(`${location.file} no longer exists.`)
    uri = blobUri(project.key, uri, before.blob)
  }
  const selection = startOf(location.line)
  await vscode.commands.executeCommand("vscode.open", uri, { selection })
  // A question opens below its line, where the panel of comments would cover it.
  const isQuestion = project.view.status?.changes[0]?.findings.some((one) => one.id === finding && one.question)
  if (isQuestion && selection) vscode.window.activeTextEditor?.revealRange(selection, vscode.TextEditorRevealType.AtTop)
}

export async function openReceipt({ project, target }: ProjectCall): Promise<void> {
  const { status, ledger } = project.view
  const offset = target.receipt ?? status?.changes[0]?.receipt?.offset ?? ledger[0]?.offset
  if (offset === undefined) throw new ParallaxError("No check has run here yet.")
  await vscode.window.showTextDocument(receiptUri(project.key, offset))
}

/** At the line of its error, if it has one. */
export async function openConfig({ project, target }: ProjectCall): Promise<void> {
  const { line } = target.location ?? placesIn(project.view.status?.configError ?? "")[0] ?? {}
  const uri = project.uriOfFile(await project.engine.ensureConfig())
  await vscode.window.showTextDocument(uri, { selection: startOf(line) })
}

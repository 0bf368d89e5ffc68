import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { LAST_PASS } from "../../engine/edits"
import { describeStorage } from "../../engine/project"
import type { ProjectCall } from "../app"
import { notify } from "../notify"
import { closeTabs, type FileDiff, showDiffs } from "../tabs"
import { count, inert, oneLine, when } from "../text"
import type { Project } from "../workspace/project"
import { checkpointName } from "./content"
import { announce, saveFirst } from "./decisions"
import { showEdits, storedUri } from "./diffs"
import { watched } from "./progress"

const PREVIEW = "Restore Preview"
const isPreview = ({ label }: vscode.Tab) => label.startsWith(PREVIEW)
/** Carries out the newest preview. */
let waiting: (() => Promise<void>) | undefined

async function pickCheckpoint({ project, target }: ProjectCall): Promise<string | undefined> {
  if (target.review?.checkpoint) return target.review.checkpoint
  const items = (project.view.review?.checkpoints ?? []).map((checkpoint) => ({
    id: checkpoint.id,
    label: inert(checkpointName(checkpoint)),
    description: when(checkpoint.at, Date.now(), { withSeconds: true }),
  }))
  if (items.length === 0) throw new ParallaxError("There is no checkpoint yet. Each turn and each check leaves one.")
  return (await vscode.window.showQuickPick(items, { placeHolder: "Select a checkpoint" }))?.id
}

async function compare(project: Project, name: string): Promise<void> {
  const { checkpoint, files } = await project.engine.review.since(name)
  const title = name === LAST_PASS ? "the last pass" : `“${oneLine(checkpointName(checkpoint), 40)}”`
  if (files.length === 0) return notify.info(`Nothing has changed since ${title}.`)
  await showEdits(project, `Since ${title}`, files)
}

export async function compareCheckpoint(call: ProjectCall): Promise<void> {
  const id = await pickCheckpoint(call)
  if (id) await compare(call.project, id)
}

export const sinceLastPass = ({ project }: ProjectCall) => compare(project, LAST_PASS)

export async function restoreCheckpoint(call: ProjectCall): Promise<void> {
  const { project } = call
  const { review } = project.engine
  const id = await pickCheckpoint(call)
  if (!id || !(await saveFirst(project, pathsOf((await review.planRestore(id)).files), "Restore"))) return
  const plan = await review.planRestore(id)
  const spared = plan.leftAlone.map(({ path, reason }) => `${path} (${reason})`)
  const note = spared.length > 0 ? ` Left alone: ${some(spared)}.` : ""
  if (plan.files.length === 0) return notify.info(`There is nothing to restore from that checkpoint.${note}`)
  const diffs = plan.files.map(({ path, before, after }): FileDiff => [
    project.uriOf(path),
    before ? storedUri(project, path, before) : undefined,
    after ? storedUri(project, path, after) : undefined,
  ])
  await showDiffs(PREVIEW, diffs)
  const restore = async () => {
    if (waiting !== restore) return notify.info("That preview is out of date. Restore the checkpoint again.")
    waiting = undefined
    await closeTabs(isPreview)
    const written = await watched("Restoring", (watching) => review.restore({ ...plan, leftAlone: [] }, watching))
    await announce(project, written, "Restored")
  }
  offerInTitle(restore)
  // A dialog would keep the user from scrolling through the preview.
  const question = `Restore ${count(plan.files.length, "file")} as previewed? That includes your own edits, and Redo takes it back.`
  notify.warning(question + note, {
    Restore: () => restore().catch((error: unknown) => notify.error(`The restore failed: ${messageOf(error)}`)),
    Cancel: () => closeTabs(isPreview),
  })
}

/** The notification hides itself while the user reads, so the preview has a button too. */
function offerInTitle(restore: () => Promise<void>): void {
  const { tabGroups } = vscode.window
  waiting = restore
  const publish = () => {
    if (waiting !== restore) listener.dispose()
    const tab = tabGroups.activeTabGroup.activeTab
    void vscode.commands.executeCommand("setContext", "parallax.inRestorePreview", !!waiting && !!tab && isPreview(tab))
  }
  const listener = vscode.Disposable.from(tabGroups.onDidChangeTabs(publish), tabGroups.onDidChangeTabGroups(publish))
  publish()
}

export const confirmRestore = () => waiting?.()

export async function showStorage({ project }: ProjectCall): Promise<void> {
  const { engine } = project
  const found = describeStorage(await engine.storage())
  // The first button answers Enter, so it must not be the one that clears.
  const [keep, clear] = [{ title: "Keep" }, { title: "Clear" }]
  const detail = "Clear drops all checkpoints and the undo history. What a pending review needs stays."
  if ((await vscode.window.showInformationMessage(found, { modal: true, detail }, keep, clear)) !== clear) return
  await engine.clearStorage()
  await project.refresh()
  notify.info(describeStorage(await engine.storage()))
}

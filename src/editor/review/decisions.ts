import { posix } from "node:path"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { realPathOf, within } from "../../base/files/paths"
import { pathsOf } from "../../base/lists"
import { capped, paragraphs, some, unbroken } from "../../base/words"
import type { Entry } from "../../protocol/content"
import { namesOfUndone, type Selection, selectionOf, type Written } from "../../protocol/review"
import type { App, ProjectCall } from "../app"
import { agrees, pickOne } from "../ask"
import { run } from "../commands/run"
import { requireTarget, type Target } from "../commands/target"
import { notify, type Offers } from "../notify"
import { count, inert, oneLine, when } from "../text"
import type { Project } from "../workspace/project"
import { pendingFile, pendingInActiveDiff, showChange, storedUri } from "./diffs"
import { hunksAt, placementOf } from "./placement"
import { watched } from "./progress"
import { firstLineWritten } from "./words"

const NAMED_FILES = 15

export interface Chosen {
  project: Project
  selections: Selection[]
}

/** What a button named, or else the hunk or the file at the cursor. */
export async function chosenBy(app: App, target: Target | undefined, extent: "hunk" | "file"): Promise<Chosen> {
  if (target)
    return { project: await app.projects.get(target.project), selections: requireTarget(target.review?.selections) }
  const editor = vscode.window.activeTextEditor
  const whole = editor ? undefined : pendingInActiveDiff()
  if (whole) return { project: whole.project, selections: [selectionOf(whole.file)] }
  const placement = editor && (await placementOf(app.projects, editor.document))
  if (!editor || !placement) throw new ParallaxError("Nothing in this file waits for review.")
  const { project, file } = placement
  const hunks = extent === "file" ? file.hunks : hunksAt(placement.hunks, editor.selection).map(({ hunk }) => hunk)
  if (hunks.length === 0) throw new ParallaxError("The cursor is in no hunk. Next Hunk goes to one.")
  return { project, selections: [selectionOf(file, hunks)] }
}

export const everything = ({ project }: ProjectCall): Chosen => ({
  project,
  selections: (project.view.review?.files ?? []).map((file) => selectionOf(file)),
})

export async function keep({ project, selections }: Chosen): Promise<void> {
  if ((await project.engine.review.keep(selections)) === 0) sayNothingHappened()
  await project.refresh()
}

export function sayNothingHappened(): void {
  vscode.window.setStatusBarMessage("That no longer waits for review", 4000)
}

export async function undoAll(call: ProjectCall): Promise<void> {
  const chosen = everything(call)
  if (chosen.selections.length === 0) return notify.info("Nothing waits for review.")
  const question = `Undo the agents' edits in ${count(chosen.selections.length, "file")}?`
  const detail = paragraphs("Your own edits stay, and Redo takes this back.", doubtsAbout(chosen))
  if (await agrees(question, detail, "Undo All")) await undoAgreed(chosen, true)
}

/** Names the files that an undo would take although they may be the user's work. */
function doubtsAbout({ project, selections }: Chosen) {
  const chosen = new Set(pathsOf(selections))
  const files = project.view.review?.files.filter(({ path, mayBeYours }) => mayBeYours && chosen.has(path)) ?? []
  if (files.length === 0) return null
  const names = capped(pathsOf(files).map(unbroken), NAMED_FILES).join("\n")
  return `These appeared or changed while an agent's command ran, so they may be yours. Redo brings them back.\n${names}`
}

export async function undo(chosen: Chosen, bulk: boolean): Promise<void> {
  const { project, selections } = chosen
  const [id, another] = selections.flatMap(({ hunks }) => hunks)
  const hunk = pendingFile(project, selections[0]?.path ?? "")?.hunks.find((one) => one.id === id)
  const isUnattributed = !bulk && !another && hunk?.author === "unknown"
  const doubt = isUnattributed
    ? "Parallax did not see who made it, so it may be your own. Redo takes this back."
    : doubtsAbout(chosen)
  if (doubt && !(await agrees(oneLine(`Undo this edit of ${some(pathsOf(selections))}?`, 400), doubt, "Undo"))) return
  await undoAgreed(chosen, bulk)
}

async function undoAgreed({ project, selections }: Chosen, bulk: boolean): Promise<void> {
  const paths = selections.flatMap(({ path, from }) => (from ? [path, from] : [path]))
  if (!(await saveFirst(project, paths, "Undo"))) return
  const written = await watched("Undoing", (watching) => project.engine.review.undo(selections, { ...watching, bulk }))
  const hunks = count(selections.flatMap((selection) => selection.hunks).length, "hunk")
  await announce(
    project,
    written,
    bulk ? "Undid the agent's edits in" : `Undid ${hunks} in`,
    namesOfUndone(written, selections),
  )
}

/** Typing that is saved is the user's on record, and stays through whatever is written next. */
export async function saveFirst(project: Project, paths: string[], action: string): Promise<boolean> {
  const unsaved = new Map<string, vscode.TextDocument>()
  for (const document of vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file",
  )) {
    const path = within(project.engine.root, await realPathOf(document.uri.fsPath))
    if (path && paths.includes(path)) unsaved.set(path, document)
  }
  if (unsaved.size === 0) return true
  const question = oneLine(`Save your changes to ${some([...unsaved.keys()])} first?`, 400)
  if (!(await agrees(question, `${action} works on the saved file.`, `Save and ${action}`))) return false
  for (const document of unsaved.values()) {
    if (!(await document.save()))
      throw new ParallaxError(`${document.fileName} could not be saved, so nothing was written.`)
    await project.fileSaved(document.uri)
  }
  return true
}

export async function announce(
  project: Project,
  written: Written,
  verb: string,
  names = pathsOf(written.files),
): Promise<void> {
  const { files, leftAlone, reversal } = written
  await project.refresh()
  const target = { project: project.key }
  if (files.length > 0) {
    const state = project.view.status?.state
    const offers: Offers = {}
    if (state === "stale" || state === "unverified") offers["Verify Again"] = () => run("parallax.verify", target)
    if (reversal) offers.Redo = () => run("parallax.redo", { ...target, review: { reversal } })
    notify.info(`${verb} ${some(names)}.${state === "stale" ? " The last pass is stale." : ""}`, offers)
  }
  if (files.length + leftAlone.length === 0) sayNothingHappened()
  if (leftAlone.length === 0) return
  const reasons = leftAlone.map(({ path, reason }) => `${path} (${reason})`)
  const why = `${files.length > 0 ? "Left alone" : "Nothing was written"}: ${some(reasons)}.`
  const { path = "", conflict } = leftAlone.find((one) => one.conflict) ?? {}
  if (!conflict) return notify.warning(why)
  const show = () => showConflict(project, path, conflict.wanted)
  notify.warning(`${why} In the diff, each arrow puts the earlier lines in place of the present ones.`, {
    "Show the Diff": show,
  })
  await show()
}

async function showConflict(project: Project, path: string, wanted: Entry): Promise<void> {
  const file = pendingFile(project, path)
  if (file && file.before?.blob === wanted.blob) return showChange(project, file)
  const versions = [storedUri(project, path, wanted), project.uriOf(path)]
  await vscode.commands.executeCommand("vscode.diff", ...versions, `${posix.basename(path)} (Conflict)`)
}

export async function redo({ project, target }: ProjectCall): Promise<void> {
  const reversals = (project.view.review?.reversals ?? []).filter(({ id }) => id === (target.review?.reversal ?? id))
  const items = await Promise.all(
    reversals.map(async ({ id, at, kind, files }) => ({
      ...{ id, paths: pathsOf(files) },
      label: inert(`${kind === "undo" ? "Undo in" : "Restore of"} ${some(pathsOf(files))}`),
      description: when(at, Date.now(), { withSeconds: true }),
      detail: inert(firstLineWritten(await project.engine.review.describe(files.slice(0, 1))), 200),
    })),
  )
  const none = "There is no undo or restore left to take back."
  const picked = await pickOne(items, { placeHolder: "Select what to take back", none })
  if (!picked || !(await saveFirst(project, picked.paths, "Redo"))) return
  const written = await watched("Putting back", (watching) => project.engine.review.redo(picked.id, watching))
  await announce(project, written, "Put back the edits in")
}

import * as vscode from "vscode"
import type { ReviewFile } from "../../protocol/review"
import type { App, ProjectCall } from "../app"
import { notify } from "../notify"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import type { Chosen } from "./decisions"
import {
  BASE_SCHEME,
  canShow,
  filesInReviewTab,
  pendingFile,
  pendingInActiveDiff,
  showChange,
  showReviewTab,
} from "./diffs"
import { pendingAt, type Placed, placementOf } from "./placement"

type Step = 1 | -1

interface Pending {
  project: Project
  file: ReviewFile
}

/** In the order of the Changes view. */
const pendingFiles = (projects: Projects): Pending[] =>
  projects.all.flatMap((project) =>
    (project.view.review?.files ?? []).filter(canShow).map((file) => ({ project, file })),
  )

const isSame = (one: Pending, other: Pending | undefined) =>
  one.project === other?.project && one.file.path === other.file.path

export async function reviewChanges({ app, project }: ProjectCall): Promise<void> {
  if (await showReviewTab(project)) await enterReviewTab(app.projects)
}

/** Goes to the next or previous hunk, on through the files, and round again. */
export async function goToHunk({ projects }: App, step: Step): Promise<void> {
  const editor = vscode.window.activeTextEditor
  const here = editor && (await placementOf(projects, editor.document))
  if (editor && here) {
    const { line } = editor.selection.active
    const lastLine = editor.document.lineCount - 1
    const next =
      step === 1
        ? here.hunks.find(({ start }) => Math.min(start, lastLine) > line)
        : here.hunks.findLast(({ start, end }) => Math.max(end, start + 1) <= line)
    if (next) return reveal(editor, next)
  }
  const files = pendingFiles(projects)
  const at = files.findIndex((one) => isSame(one, editor ? here : pendingInActiveDiff()))
  const next = files.at(at < 0 ? Math.min(step, 0) : (at + step) % files.length)
  if (next) await goToFile(projects, next, step)
  else notify.info("Nothing waits for review.")
}

/** Carries out a decision on hunks of the file in the active editor, and then goes to the hunk that follows them. */
export async function andGoOn({ projects }: App, chosen: Chosen, decide: () => Promise<void>): Promise<void> {
  const editor = vscode.window.activeTextEditor
  const here = editor ? pendingAt(projects, editor.document.uri) : pendingInActiveDiff()
  const [selection] = chosen.selections
  const files = pendingFiles(projects)
  await decide()
  if (here?.project !== chosen.project || here.file.path !== selection?.path) return

  const left = pendingFile(here.project, here.file.path)?.hunks ?? []
  // A decision that was refused or cancelled leaves the user where they are, with what was said about it.
  if (left.some(({ id }) => selection.hunks.includes(id))) return
  const ids = here.file.hunks.map(({ id }) => id)
  const following = ids.slice(ids.findLastIndex((id) => selection.hunks.includes(id)))
  const next =
    editor && (await placementOf(projects, editor.document))?.hunks.find(({ hunk }) => following.includes(hunk.id))
  if (next) return reveal(editor, next)

  const at = files.findIndex((one) => isSame(one, here)) + 1
  const stillPending = pendingFiles(projects)
  const inTurn = [...files.slice(at), ...files.slice(0, at)]
  const [nextFile] = inTurn.flatMap((before) => stillPending.filter((one) => isSame(one, before)))
  if (nextFile) await goToFile(projects, nextFile, 1)
  else vscode.window.setStatusBarMessage("Nothing is left to review", 4000)
}

async function goToFile(projects: Projects, { project, file }: Pending, step: Step): Promise<void> {
  if (!(await moveInReviewTab(projects, step))) {
    const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {}
    const isInDiff = input instanceof vscode.TabInputTextDiff && input.original.scheme === BASE_SCHEME
    if (!file.after || file.opaque || isInDiff || filesInReviewTab() > 0) await showChange(project, file)
    else await vscode.window.showTextDocument(project.uriOf(file.path))
  }
  await revealEndHunk(projects, step)
}

/** The first hunk of the active editor's file, or going backwards, its last. */
async function revealEndHunk(projects: Projects, step: Step) {
  const editor = vscode.window.activeTextEditor
  const hunk = editor && (await placementOf(projects, editor.document))?.hunks.at(step === 1 ? 0 : -1)
  if (editor && hunk) reveal(editor, hunk)
}

const isAtPendingFile = (projects: Projects) => {
  const uri = vscode.window.activeTextEditor?.document.uri
  return !!uri && !!pendingAt(projects, uri)
}

/**
 * Only the diff of many files can move its own focus, one file at a time, and it keeps those that are done.
 * False where that is not the active tab, or has no pending file, or VS Code is too old to have the command.
 */
async function moveInReviewTab(projects: Projects, step: Step): Promise<boolean> {
  const command = `multiDiffEditor.goTo${step === 1 ? "Next" : "Previous"}Change`
  const files = filesInReviewTab()
  if (files === 0 || !(await vscode.commands.getCommands()).includes(command)) return false
  for (let left = files; left > 0; left--) {
    const editor = vscode.window.activeTextEditor
    // From the file's edge, its next change is in another file.
    if (editor) placeCursor(editor, step === 1 ? Infinity : 0)
    await vscode.commands.executeCommand(command)
    if (isAtPendingFile(projects)) return true
  }
  return false
}

/** Puts the cursor in the first hunk, so that the keys work at once. */
async function enterReviewTab(projects: Projects) {
  if (isAtPendingFile(projects) || (await moveInReviewTab(projects, 1))) await revealEndHunk(projects, 1)
}

function placeCursor(editor: vscode.TextEditor, line: number) {
  const { range } = editor.document.lineAt(Math.min(line, editor.document.lineCount - 1))
  editor.selection = new vscode.Selection(range.start, range.start)
  return range
}

function reveal(editor: vscode.TextEditor, { start }: Placed): void {
  editor.revealRange(placeCursor(editor, start), vscode.TextEditorRevealType.InCenterIfOutsideViewport)
}

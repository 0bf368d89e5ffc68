import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { type NewComment, reviewMessage } from "../../engine/edits"
import type { Comment } from "../../protocol/review"
import type { App, ProjectCall } from "../app"
import { requireTarget, type Target } from "../commands/target"
import { Owner } from "../lifecycle"
import { sendPrompt } from "../terminal/prompt"
import { count, inert, oneLine } from "../text"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { type Chosen, sayNothingHappened } from "./decisions"
import { pendingFile } from "./diffs"
import { pendingAt, type Placed, placementOf } from "./placement"

/** VS Code hands a thread to the commands on its title, so it carries their target as a tree row does. */
type Thread = vscode.CommentThread & { target?: Target }

/** Shows the engine's comments as threads. VS Code itself remembers none across a reload. */
export class Threads extends Owner {
  private readonly controller = this.own(vscode.comments.createCommentController("parallax", "Parallax Review"))
  private readonly threads = new Map<string, Thread>()
  private commentable = ""

  constructor(private readonly projects: Projects) {
    super()
    this.controller.options = { prompt: "Comment for the agent", placeHolder: "What should change here?" }
    this.own(projects.onDidChange(() => this.update()))
  }

  private update(): void {
    const gone = new Set(this.threads.keys())
    for (const project of this.projects.all) {
      for (const comment of project.view.review?.comments ?? []) {
        gone.delete(comment.id)
        this.show(project, comment)
      }
    }
    for (const id of gone) {
      this.threads.get(id)?.dispose()
      this.threads.delete(id)
    }
    // Setting the provider is the only way to have VS Code ask it again.
    const commentable = JSON.stringify(this.projects.views.map(({ review }) => review?.files.map(({ path }) => path)))
    if (commentable === this.commentable) return
    this.commentable = commentable
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        uri.scheme === "file" && pendingAt(this.projects, uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    }
  }

  private show(project: Project, { id, path, start, end, text }: Comment): void {
    const uri = project.uriOf(path)
    const range = new vscode.Range(start, 0, Math.max(start, end - 1), 0)
    const known = this.threads.get(id)
    const document = vscode.workspace.textDocuments.find((one) => one.uri.toString() === uri.toString())
    if (known) {
      // While the user types, VS Code moves the thread and the engine's lines are out of date.
      if (!document?.isDirty && !known.range?.isEqual(range)) known.range = range
      return
    }
    const comment = { body: text, mode: vscode.CommentMode.Preview, author: { name: "You" } }
    const thread: Thread = this.controller.createCommentThread(uri, typedAt.get(id) ?? range, [comment])
    typedAt.delete(id)
    thread.label = "Not sent yet"
    thread.canReply = false
    thread.contextValue = "unsent"
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded
    thread.target = { project: project.key, review: { comment: id } }
    this.threads.set(id, thread)
  }
}

const isDeletion = ({ hunk }: Placed) => hunk.scope === "lines" && hunk.added.length === 0

/** Where new comments were typed, which in unsaved text is not where the engine has them. */
const typedAt = new Map<string, vscode.Range>()

export async function addComment({ projects }: App, reply: unknown): Promise<void> {
  const { thread, text } = (reply ?? {}) as Partial<vscode.CommentReply>
  const project = thread && projects.containing(thread.uri)
  const path = thread && project?.pathOf(thread.uri)
  if (!thread || !project || !path) return
  const document = await vscode.workspace.openTextDocument(thread.uri)
  const content = document.getText()
  const { range } = thread
  const lines = range ? { start: range.start.line, end: range.end.line + 1 } : { start: 0, end: 0 }
  // The editor shows deleted lines at the end of the next one, so a comment there may mean either.
  const deleted = ((await placementOf(projects, document))?.hunks ?? [])
    .filter((one) => isDeletion(one) && lines.start <= one.start && one.start < lines.end)
    .flatMap(({ hunk }) => hunk.removed)
  const id = await project.engine.review.comment({ path, content, ...lines, deleted, text: text ?? "" })
  if (range) typedAt.set(id, range)
  thread.dispose()
  // The focus went with the thread, and the review's keys need it.
  await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup")
  await project.refresh()
}

export async function commentOnHunk({ projects }: App, { project, selections: [selection] }: Chosen): Promise<void> {
  const file = selection && pendingFile(project, selection.path)
  // A lens can outlive its hunk.
  const hunk = file?.hunks.find(({ id }) => selection?.hunks.includes(id))
  if (!file || !hunk) return sayNothingHappened()
  const { path } = file
  if (file.opaque || !file.after)
    return askForComment(project, `Comment on ${path}`, { path, content: "", start: 0, end: 0 })

  const document = await vscode.workspace.openTextDocument(project.uriOf(path))
  const placed = (await placementOf(projects, document))?.hunks.find((one) => one.hunk.id === hunk.id)
  if (!placed) return sayNothingHappened()
  const last = Math.min(Math.max(placed.start, placed.end - 1), document.lineCount - 1)
  // A thread needs a line, and deleted ones have none.
  if (isDeletion(placed)) {
    const place = { path, content: document.getText(), start: last, end: last + 1 }
    const title = `Comment on the deletion of “${oneLine(hunk.removed.join(" "), 60)}”`
    return askForComment(project, title, { ...place, deleted: hunk.removed, isOnDeleted: true })
  }
  const active = vscode.window.activeTextEditor
  const editor = active?.document === document ? active : await vscode.window.showTextDocument(document)
  // A whole file has no lines of its own to point at, so the cursor's stand.
  if (hunk.scope === "lines")
    editor.selection = new vscode.Selection(Math.min(placed.start, last), 0, last, document.lineAt(last).text.length)
  await vscode.commands.executeCommand("workbench.action.addComment")
}

async function askForComment(project: Project, title: string, comment: Omit<NewComment, "text">): Promise<void> {
  const text = await vscode.window.showInputBox({ title: inert(title), ignoreFocusOut: true })
  if (text?.trim()) await project.engine.review.comment({ ...comment, text })
  await project.refresh()
}

export async function deleteComment({ project, target }: ProjectCall): Promise<void> {
  await project.engine.review.removeComments([requireTarget(target.review?.comment)])
  await project.refresh()
}

const sending = new WeakSet<Project>()

export async function sendReview({ app, project }: ProjectCall): Promise<void> {
  if (sending.has(project)) return
  sending.add(project)
  try {
    await project.refresh()
    const { comments = [] } = project.view.review ?? {}
    if (comments.length === 0) throw new ParallaxError("There is no comment to send. Use Comment on a hunk first.")
    if (!(await sendPrompt(app, project, reviewMessage(comments), "Your comments wait until you send them again.")))
      return
    await project.engine.review.removeComments(comments.map(({ id }) => id))
    vscode.window.setStatusBarMessage(`Sent ${count(comments.length, "comment")} to OpenCode`, 4000)
    await project.refresh()
  } finally {
    sending.delete(project)
  }
}

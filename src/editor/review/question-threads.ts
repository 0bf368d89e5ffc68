import * as vscode from "vscode"
import { paragraphs } from "../../base/words"
import { escapeMarkdown, fencedDiff } from "../../engine/verdicts"
import type { Question } from "../../protocol/findings"
import { withoutControls } from "../../protocol/safe-markdown"
import { agentsWords, isOpenQuestion, type JudgedFinding, NEEDS_OK } from "../../protocol/status"
import type { Target } from "../commands/target"
import { undecidedIn } from "../findings"
import { Owner } from "../lifecycle"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { lineRange } from "./placement"

/** Each open question at its line, with its before and after and the buttons that answer it. */
export class QuestionThreads extends Owner {
  private readonly controller = this.own(vscode.comments.createCommentController("parallax.questions", "Parallax"))
  private threads = new Map<string, vscode.CommentThread>()

  constructor(private readonly projects: Projects) {
    super()
    this.own(projects.onDidChange(() => this.update()))
  }

  private update(): void {
    const kept = new Map<string, vscode.CommentThread>()
    for (const project of this.projects.all) {
      for (const finding of undecidedIn(project.view.status?.changes[0]).filter(isOpenQuestion)) {
        // A file that was removed has no line, and its row shows the question.
        if (!finding.file || !finding.line) continue
        const key = JSON.stringify([project.key, finding.id, finding.line, finding.message, finding.agentsReason])
        kept.set(key, this.threads.get(key) ?? this.create(project, finding, finding.file, finding.line))
      }
    }
    for (const [key, thread] of this.threads) if (!kept.has(key)) thread.dispose()
    this.threads = kept
  }

  private create(project: Project, finding: JudgedFinding & { question: Question }, file: string, line: number) {
    // `appendText` would turn every space into one that does not break.
    const text = paragraphs(
      escapeMarkdown(finding.message),
      withoutControls(fencedDiff(finding.question)),
      finding.agentsReason && escapeMarkdown(agentsWords(finding.agentsReason)),
    )
    const body = new vscode.MarkdownString(text)
    const comment = { author: { name: "Parallax" }, body, mode: vscode.CommentMode.Preview }
    const thread = this.controller.createCommentThread(project.uriOf(file), lineRange(line - 1), [comment])
    thread.label = NEEDS_OK
    thread.canReply = false
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded
    // A thread is the argument of its buttons' commands.
    const target: Target = { project: project.key, finding: finding.id }
    return Object.assign(thread, { target })
  }
}

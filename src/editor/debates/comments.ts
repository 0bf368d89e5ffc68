import { upperFirst } from "es-toolkit"
import * as vscode from "vscode"
import * as z from "zod"
import { PLAN } from "../../engine/debates"
import { type DebateView, FATE_WORDS, type FindingView } from "../../protocol/debate-view"
import { caveatOf } from "../../protocol/debate-words"
import { withoutControls } from "../../protocol/safe-markdown"
import type { Target } from "../commands/target"
import { Owner } from "../lifecycle"
import { dotted, oneLine } from "../text"
import type { Feed } from "../workspace/feed"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { lostTarget } from "./target"

const STORAGE_KEY = "dismissedFindings.v1"
const DISMISSALS_KEPT = 200

const keyOf = ({ project, debate, finding }: Partial<Target>) => `${project} ${debate} ${finding}`

/** The standing findings of each folder's newest diff review, as comments on the lines that they cite. */
export class FindingComments extends Owner {
  private readonly controller = this.own(vscode.comments.createCommentController("parallax.debate", "Diff Review"))
  private threads = new Map<string, vscode.CommentThread>()

  constructor(
    private readonly projects: Projects,
    private readonly feed: Feed<DebateView>,
    private readonly storage: vscode.Memento,
  ) {
    super()
    this.own(feed.onDidChange(() => this.update()))
  }

  async dismiss(target: Partial<Target>): Promise<void> {
    if (!target.debate || !target.finding) throw lostTarget("comment")
    await this.storage.update(STORAGE_KEY, [...this.dismissed(), keyOf(target)].slice(-DISMISSALS_KEPT))
    this.update()
  }

  private dismissed(): string[] {
    return z.array(z.string()).catch([]).parse(this.storage.get(STORAGE_KEY))
  }

  private update(): void {
    const dismissed = this.dismissed()
    const kept = new Map<string, vscode.CommentThread>()
    for (const project of this.projects.all) {
      const view = this.feed.of(project).find(({ kind, status }) => kind === "diff" && status === "done")
      if (!view) continue
      for (const finding of view.findings.filter(({ survives }) => survives)) {
        const key = keyOf({ project: project.key, debate: view.id, finding: finding.id })
        if (dismissed.includes(key)) continue
        // The editor moves a thread as its file is edited, but a stale review's lines are no place to put a new one.
        const thread = this.threads.get(key) ?? (view.reviewed?.stale ? null : this.create(project, view, finding))
        if (!thread) continue
        const label = labelOf(view, finding)
        if (thread.label !== label) thread.label = label
        kept.set(key, thread)
      }
    }
    for (const [key, thread] of this.threads) if (!kept.has(key)) thread.dispose()
    this.threads = kept
  }

  private create(project: Project, view: DebateView, finding: FindingView): vscode.CommentThread | null {
    const cited = finding.citations.find(({ problem, path }) => problem === null && path !== PLAN)
    // A step that was left out has no line of its own.
    const path = cited?.path ?? view.reviewed?.files[0]
    if (path === undefined) return null
    const range = new vscode.Range((cited?.line ?? 1) - 1, 0, (cited?.endLine ?? cited?.line ?? 1) - 1, 0)
    const comment = (member: string | null, label: string, text: string): vscode.Comment => ({
      author: { name: oneLine(view.members.find(({ id }) => id === member)?.name ?? "Parallax") },
      label,
      // A string is shown as it is, while Markdown could load an image.
      body: withoutControls(text),
      mode: vscode.CommentMode.Preview,
    })
    const thread = this.controller.createCommentThread(project.uriOf(path), range, [
      comment(finding.member, finding.severity, finding.claim + (finding.remedy ? `\n\nFix: ${finding.remedy}` : "")),
      ...finding.history
        .filter(({ text }) => text.trim())
        .map(({ member, action, text }) => comment(member, action, text)),
    ])
    // A thread is the argument of its buttons' commands.
    const target: Target = { project: project.key, debate: view.id, finding: finding.id }
    thread.canReply = false
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded
    return Object.assign(thread, { target })
  }
}

const labelOf = (view: DebateView, { id, severity, fate, departure }: FindingView) =>
  dotted(
    caveatOf(view),
    view.reviewed?.stale && "Stale",
    `Finding ${id}`,
    upperFirst(severity),
    FATE_WORDS[fate],
    departure && "Departs from the plan",
  )

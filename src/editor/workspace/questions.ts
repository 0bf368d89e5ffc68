import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import * as vscode from "vscode"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import type { EditAnswer, ProposedEdit } from "../../protocol/review"
import type { CommandId } from "../command-table"
import { run } from "../commands/run"
import { notify } from "../notify"
import { closeTabs, type FileDiff, showDiffs } from "../tabs"
import type { Project } from "./project"
import type { WaitingEdit } from "./view"

// No question here is a dialog. The user may be typing, and a dialog would take their next Enter for an answer.

const PROPOSAL_SCHEME = "parallax-proposal"
const SAVE_LAG_MS = 1000
const proposals = new Map<string, string>()

export function serveProposals(): vscode.Disposable {
  // A reload brings back the diff of a question that has gone with it. OpenCode asks again.
  closeTabs(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === PROPOSAL_SCHEME).catch(
    () => {},
  )
  return vscode.workspace.registerTextDocumentContentProvider(PROPOSAL_SCHEME, {
    provideTextDocumentContent: (uri) => proposals.get(uri.toString()) ?? "This edit no longer waits for an answer.",
  })
}

export interface Question extends WaitingEdit {
  show(): unknown
  approve(): unknown
  settle(answer: EditAnswer | null): void
}

const APPROVED = { approved: true, reason: "" }

/** Agents' edits that wait for the user of one folder. */
export class Questions {
  readonly open = new Map<string, Question>()

  constructor(
    private readonly project: Project,
    private readonly onChange: () => void,
  ) {}

  get waiting(): WaitingEdit[] {
    return [...this.open.values()].map(({ id, kind, paths }) => ({ id, kind, paths }))
  }

  async aboutUnsaved(file: string, signal: AbortSignal): Promise<boolean> {
    const { workspace, window } = vscode
    const path = this.project.pathOf(vscode.Uri.file(file))
    const unsaved = () => workspace.textDocuments.find((one) => one.isDirty && this.project.pathOf(one.uri) === path)
    const document = unsaved()
    if (!path || !document) return true
    const id = randomUUID()
    const goOnIfSaved = () => unsaved() ?? this.open.get(id)?.settle(APPROVED)
    const listeners = vscode.Disposable.from(
      workspace.onDidSaveTextDocument(goOnIfSaved),
      workspace.onDidCloseTextDocument(goOnIfSaved),
      // This is for a revert. A save shows here too, but must be on record as the user's before the edit lands.
      workspace.onDidChangeTextDocument(() => unsaved() ?? setTimeout(goOnIfSaved, SAVE_LAG_MS)),
    )
    notify.warning(`The agent wants to edit ${path}, where you have unsaved changes. It waits for you.`, {
      "Save and Continue": this.press("parallax.approveEdit", id),
      "Refuse the Edit": this.press("parallax.rejectEdit", id),
    })
    const actions = { show: () => window.showTextDocument(document), approve: () => document.save() }
    const answer = await this.ask({ id, kind: "unsaved", paths: [path], ...actions }, signal)
    listeners.dispose()
    return answer?.approved ?? false
  }

  async aboutEdit(edits: ProposedEdit[], signal: AbortSignal): Promise<EditAnswer | null> {
    const id = randomUUID()
    const uris: vscode.Uri[] = []
    function serve(path: string, side: string, text: string) {
      const uri = vscode.Uri.from({ scheme: PROPOSAL_SCHEME, path: posix.join("/", path), query: id, fragment: side })
      proposals.set(uri.toString(), text)
      uris.push(uri)
      return uri
    }
    const diffs = edits.map(({ path, before, after, patch }): FileDiff => {
      const right = after === null ? serve(`${path}.diff`, "after", patch) : serve(path, "after", after)
      return [right, serve(path, "before", after === null ? "" : before), right]
    })
    const title = `Proposed: ${some(edits.map(({ path }) => posix.basename(path)))}`
    const [only] = diffs.length === 1 ? diffs : []
    const show = () =>
      only
        ? vscode.commands.executeCommand("vscode.diff", only[1], only[2], title, {
            preserveFocus: true,
            preview: false,
          })
        : showDiffs(title, diffs)
    const shown = Promise.resolve(show()).catch(() => {})
    notify.warning(`The agent asks to edit ${some(pathsOf(edits))}.`, {
      Approve: this.press("parallax.approveEdit", id),
      "Reject…": this.press("parallax.rejectEdit", id),
    })
    const approve = () => this.open.get(id)?.settle(APPROVED)
    const answer = await this.ask({ id, kind: "edit", paths: pathsOf(edits), show, approve }, signal)
    const isOurs = ({ input, label }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff ? input.modified.query === id : !only && label.startsWith(title)
    // A quick answer can come before the diff has opened.
    void shown
      .then(() => closeTabs(isOurs))
      .catch(() => {})
      .then(() => uris.forEach((uri) => proposals.delete(uri.toString())))
    return answer
  }

  private press(command: CommandId, question: string) {
    return () => this.open.has(question) && run(command, { project: this.project.key, review: { question } })
  }

  private async ask(question: Omit<Question, "settle">, signal: AbortSignal) {
    const answer = await new Promise<EditAnswer | null>((settle) => {
      if (signal.aborted) return settle(null)
      signal.addEventListener("abort", () => settle(null), { once: true })
      this.open.set(question.id, { ...question, settle })
      this.onChange()
    })
    this.open.delete(question.id)
    this.onChange()
    return answer
  }
}

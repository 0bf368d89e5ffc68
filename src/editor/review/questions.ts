import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import type { EditAnswer, ProposedEdit } from "../../protocol/review"
import type { App } from "../app"
import { run } from "../commands/run"
import type { CommandId } from "../commands/table"
import type { Target } from "../commands/target"
import { notify } from "../notify"
import { closeTabs } from "../tabs"
import { inert } from "../text"
import type { Project } from "../workspace/project"
import type { WaitingEdit } from "../workspace/view"
import { showDiffs, type Sides } from "./diffs"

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

interface Question extends WaitingEdit {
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
    const sides = edits.map(({ path, before, after, patch }): Sides => {
      const right = after === null ? serve(`${path}.diff`, "after", patch) : serve(path, "after", after)
      return [right, serve(path, "before", after === null ? "" : before), right]
    })
    const title = `Proposed: ${some(edits.map(({ path }) => posix.basename(path)))}`
    const [only] = sides.length === 1 ? sides : []
    const show = () =>
      only
        ? vscode.commands.executeCommand("vscode.diff", only[1], only[2], title, {
            preserveFocus: true,
            preview: false,
          })
        : showDiffs(title, sides)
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

/** The question that a button names or whose diff it is on, or else the one that the user picks. */
async function questionOf({ projects }: App, argument: unknown): Promise<Question | undefined> {
  const id =
    argument instanceof vscode.Uri ? argument.query : (argument as { target?: Target })?.target?.review?.question
  const items = projects.all
    .flatMap(({ questions }) => [...questions.open.values()])
    .filter((question) => question.id === (id ?? question.id))
    .map((question) => ({ label: inert(some(question.paths)), question }))
  if (items.length === 0) throw new ParallaxError("No such edit waits for you.")
  const placeHolder = "Select an edit"
  return (items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder }))?.question
}

export const showWaitingEdit = async (app: App, argument: unknown) => (await questionOf(app, argument))?.show()

export const approveEdit = async (app: App, argument: unknown) => (await questionOf(app, argument))?.approve()

export async function rejectEdit(app: App, argument: unknown): Promise<void> {
  const question = await questionOf(app, argument)
  if (question?.kind !== "edit") return question?.settle({ approved: false, reason: "" })
  const reason = await vscode.window.showInputBox({
    title: inert(`Reject the Edit of ${some(question.paths)}`),
    placeHolder: "Your reason, which the agent is told",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "Give a reason, so that the agent can do better."),
  })
  if (reason) question.settle({ approved: false, reason: reason.trim() })
}

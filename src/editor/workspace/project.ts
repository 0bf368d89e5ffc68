import { join } from "node:path"
import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import { within } from "../../base/files/paths"
import { Engine } from "../../engine/engine"
import { viewOf } from "../../engine/runs"
import { type LinkServer, type Peer, serveEngine } from "../../link/server"
import type { OldTrace } from "../../protocol/imported"
import type { LedgerLine } from "../../protocol/receipts"
import type { Review } from "../../protocol/review"
import type { Status } from "../../protocol/status"
import type { Task } from "../../protocol/task"
import { Owner } from "../lifecycle"
import { kindOfFile, QuietFiles } from "./file-events"
import { Questions } from "./questions"
import { Refresher } from "./refresher"
import type { Gate, ProjectView } from "./view"

const DELAY_MS = { urgent: 20, usual: 300, unhurried: 1500, whileChecking: 3000 }
const RECEIPTS_PER_PAGE = 20
const OLD_TRACES_SHOWN = 50

export interface ProjectOptions {
  /** Names this window to the plugin. It is the same after a reload. */
  windowName: string
  log: vscode.LogOutputChannel
  onCheckOutput(text: string): void
}

/** One workspace folder: its engine, the link to OpenCode, and the engine's latest word. */
export class Project extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event

  private readonly quiet = new QuietFiles()
  private readonly refresher = new Refresher(
    () => this.load(),
    () => this.changed.fire(),
  )
  private serving: Promise<void> | null = null
  private server: LinkServer | null = null
  private used = false
  private status: Status | null = null
  private review: Review | undefined
  private task: Task | undefined
  private needsConsent = false
  private error: string | null = null
  private gate: Gate = "not-running"
  private ledger: LedgerLine[] = []
  private oldTraces: OldTrace[] | undefined
  private receiptsWanted = RECEIPTS_PER_PAGE

  readonly questions: Questions = new Questions(this, () => this.changed.fire())

  /** A check that a person started in this window is running. */
  isChecking = false

  static async open(folder: vscode.WorkspaceFolder, options: ProjectOptions): Promise<Project> {
    const engine: Engine = await Engine.open(folder.uri.fsPath, {
      gradesInBackground: true,
      runsAhead: true,
      onOutput: (text) => options.onCheckOutput(text),
      unsavedFiles: () => project.unsavedFiles(),
      askAboutUnsaved: (file, signal) => project.questions.aboutUnsaved(file, signal),
      askAboutEdit: (edits, signal) => project.questions.aboutEdit(edits, signal),
    })
    const project = new Project(folder, engine, options)
    return project
  }

  private constructor(
    readonly folder: vscode.WorkspaceFolder,
    readonly engine: Engine,
    private readonly options: ProjectOptions,
  ) {
    super()
    this.own(engine)
    this.own(this.refresher)
  }

  get key(): string {
    return this.folder.uri.toString()
  }

  get view(): ProjectView {
    const { key, used, status, error, gate } = this
    return {
      ...{ key, name: this.folder.name, used, status, error, gate },
      review: this.review,
      task: this.task && status ? viewOf(this.task, status) : undefined,
      questions: this.questions.waiting,
      prompts: this.peers().flatMap(({ prompts }) => prompts),
      needsConsent: this.needsConsent,
      inDoubt: this.refresher.inDoubt,
      ledger: this.ledger.slice(0, this.receiptsWanted),
      hasOlderReceipts: this.ledger.length > this.receiptsWanted,
      oldTraces: this.oldTraces,
    }
  }

  peers(): Peer[] {
    return this.server?.peers() ?? []
  }

  /** Under the folder as it was opened, so that a linked root does not give a file two editors. */
  uriOf(path: string): vscode.Uri {
    return vscode.Uri.joinPath(this.folder.uri, path)
  }

  /** For an absolute path, which may lie outside the folder. */
  uriOfFile(file: string): vscode.Uri {
    const uri = vscode.Uri.file(file)
    const path = this.pathOf(uri)
    return path ? this.uriOf(path) : uri
  }

  pathOf(uri: vscode.Uri): string | null {
    if (uri.scheme !== "file") return null
    return within(this.folder.uri.fsPath, uri.fsPath) ?? within(this.engine.root, uri.fsPath)
  }

  refresh(): Promise<void> {
    return this.refresher.now()
  }

  loadOlderReceipts(): Promise<void> {
    this.receiptsWanted += RECEIPTS_PER_PAGE
    return this.refresh()
  }

  setGate(gate: Gate): void {
    if (gate === this.gate) return
    this.gate = gate
    this.changed.fire()
  }

  /** Gets ready for OpenCode. The first snapshot, which can take seconds, goes on in the background. */
  begin(): Promise<void> {
    void this.engine
      .begin()
      .catch((error) => this.report(error))
      .then(() => this.refresh())
    return this.serve()
  }

  fileChanged(uri: vscode.Uri): void {
    const path = this.pathOf(uri)
    if (path === null) return
    const kind = kindOfFile(path)
    if (!this.used) {
      if (path.startsWith(".parallax")) this.refresher.within(DELAY_MS.urgent)
    } else if (kind === "config") this.contentChanged()
    // The engine announces its own receipts, but not a line that something else wrote.
    else if (kind === "ledger") this.refresher.within(DELAY_MS.usual)
    // Without a change there is nothing that a file could make stale.
    else if (this.status?.changes.length === 0 && !this.hasReview && !this.refresher.busy) return
    else if (kind === "history") this.refresher.within(DELAY_MS.usual)
    else if (kind === "content" && this.quiet.saw(path)) this.refresher.within(DELAY_MS.unhurried)
    else if (kind === "content") this.contentChanged()
  }

  async fileWillSave(uri: vscode.Uri): Promise<void> {
    const path = this.pathOf(uri)
    if (path === null || !this.used) return
    await this.engine.userWillSave(join(this.engine.root, path)).catch((error) => this.report(error))
  }

  async fileSaved(uri: vscode.Uri): Promise<void> {
    const path = this.pathOf(uri)
    if (path === null || !this.used) return
    this.contentChanged()
    await this.engine.userSaved(join(this.engine.root, path)).catch((error) => this.report(error))
    this.refresher.within(DELAY_MS.usual)
  }

  typingChanged(): void {
    for (const peer of this.peers()) peer.tellUnsaved()
  }

  private get hasReview(): boolean {
    return Boolean(this.review?.files.length || this.review?.comments.length || this.status?.grades)
  }

  private contentChanged(): void {
    this.refresher.doubt()
    this.refresher.within(this.status?.state === "verified" ? DELAY_MS.urgent : DELAY_MS.usual)
  }

  private unsavedFiles(): string[] {
    return vscode.workspace.textDocuments
      .flatMap((document) => (document.isDirty && this.pathOf(document.uri)) || [])
      .map((path) => join(this.engine.root, path))
  }

  private serve(): Promise<void> {
    this.serving ??= serveEngine(this.engine, {
      name: this.options.windowName,
      onPeersChanged: () => this.peersChanged(),
      onPromptsChanged: () => this.changed.fire(),
      log: (line) => this.options.log.info(`${this.folder.name}: ${line}`),
    }).then(
      (server) => {
        this.server = this.own(server)
      },
      (error) => {
        this.serving = null
        throw error
      },
    )
    return this.serving
  }

  private peersChanged(): void {
    if (this.disposed) return
    const { length } = this.peers()
    this.options.log.info(
      `${this.folder.name}: ${length > 0 ? `${length} OpenCode connected` : "no OpenCode is connected"}`,
    )
    this.changed.fire()
  }

  private async load(): Promise<void> {
    try {
      if (!this.used && (await this.engine.isUsed())) {
        this.own(this.engine.watch(() => this.refresher.within(DELAY_MS.urgent)))
        this.own(this.engine.tasks.watch(() => this.refresher.within(DELAY_MS.urgent)))
        this.used = true
      }
      // Without the link, OpenCode runs its own engine and the files still tell us everything.
      if (this.used) await this.serve().catch((error) => this.report(error))
      // Read first, so that the status is never older than the receipt that the task names.
      const task = await this.engine.tasks.store.newest()
      const found = this.quiet.look()
      const { status, review } = await this.engine.review.look()
      found(status.currentTrees.join())
      this.ledger = this.used ? await this.engine.receipts({ limit: this.receiptsWanted + 1 }) : []
      if (this.used) this.oldTraces ??= await this.engine.oldTraces(OLD_TRACES_SHOWN)
      const lackedConsent = status.changes[0]?.findings.some(({ kind }) => kind === "needs-consent") ?? false
      this.needsConsent = lackedConsent && (await this.engine.unconfinedAnswer()) === null
      this.status = status
      this.review = review
      this.task = task
      this.error = null
      // A process that dies in the middle of a check or a grading writes nothing that could wake us.
      if ((status.running && !this.isChecking) || status.grades?.running) this.refresher.within(DELAY_MS.whileChecking)
    } catch (error) {
      if (messageOf(error) !== this.error) this.report(error)
      this.status = null
      this.review = undefined
      this.error = messageOf(error)
    }
  }

  private report(error: unknown): void {
    if (!this.disposed) this.options.log.error(`${this.folder.name}:`, error)
  }
}

import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../../base/errors"
import { pickOne } from "../ask"
import { Owner } from "../lifecycle"
import { inert } from "../text"
import { Project, type ProjectOptions } from "./project"
import type { ProjectView } from "./view"
import { onFocus, openableFolders } from "./window"

/** The workspace's folders as projects. */
export class Projects extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event

  private projects: Project[] = []
  private unopened: ProjectView[] = []
  private lastActive: Project | undefined
  private syncing = Promise.resolve()

  constructor(private readonly options: ProjectOptions) {
    super()
    const { workspace, window } = vscode
    this.own({ dispose: () => Promise.all(this.projects.map((project) => project.dispose())) })
    this.own(workspace.onDidChangeWorkspaceFolders(() => this.sync()))
    this.own(workspace.onDidGrantWorkspaceTrust(() => this.sync()))
    this.own(workspace.onWillSaveTextDocument((save) => save.waitUntil(this.fileWillSave(save.document.uri))))
    this.own(workspace.onWillSaveNotebookDocument((save) => save.waitUntil(this.fileWillSave(save.notebook.uri))))
    this.own(workspace.onDidSaveTextDocument(({ uri }) => this.fileSaved(uri)))
    this.own(workspace.onDidSaveNotebookDocument(({ uri }) => this.fileSaved(uri)))
    const { onDidOpenTextDocument, onDidChangeTextDocument, onDidSaveTextDocument, onDidCloseTextDocument } = workspace
    for (const event of [onDidOpenTextDocument, onDidChangeTextDocument, onDidSaveTextDocument, onDidCloseTextDocument])
      this.own(event(() => this.projects.forEach((project) => project.typingChanged())))
    this.own(window.onDidChangeActiveTextEditor(() => this.followEditor()))
    this.own(onFocus(() => this.refresh()))

    const watcher = this.own(workspace.createFileSystemWatcher("**/*"))
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete])
      this.own(event((uri) => this.projects.forEach((project) => project.fileChanged(uri))))
    void this.sync()
  }

  get all(): readonly Project[] {
    return this.projects
  }

  get views(): ProjectView[] {
    return [...this.projects.map((project) => project.view), ...this.unopened]
  }

  /** The folder that the user last worked in. */
  get active(): Project | undefined {
    return this.lastActive ?? this.projects.find((project) => project.view.used) ?? this.projects[0]
  }

  setActive(project: Project | undefined): void {
    if (!project || project === this.lastActive) return
    this.lastActive = project
    this.changed.fire()
  }

  /** The innermost project that holds the file. */
  containing(uri: vscode.Uri): Project | undefined {
    return this.projects
      .filter((project) => project.pathOf(uri) !== null)
      .sort((a, b) => b.engine.root.length - a.engine.root.length)[0]
  }

  /** Resolves once the present folders are open. */
  ready(): Promise<void> {
    return this.syncing
  }

  async refresh(): Promise<void> {
    if (this.unopened.length) await this.sync()
    await Promise.all(this.projects.map((project) => project.refresh()))
  }

  async get(key: string): Promise<Project> {
    await this.ready()
    const project = this.projects.find((candidate) => candidate.key === key)
    if (!project) throw new ParallaxError("That folder is no longer open in this window.")
    return project
  }

  /** The only project, or the one that the user picks. Undefined when they decline. */
  async pick(): Promise<Project | undefined> {
    await this.ready()
    const items = this.projects
      .toSorted((a, b) => Number(b === this.active) - Number(a === this.active))
      .map((project) => ({ label: inert(project.folder.name), description: inert(project.folder.uri.fsPath), project }))
    const none = this.unopened[0]?.error ?? "Parallax works in a folder. Open one first."
    const picked = await pickOne(items, { placeHolder: "Select a folder", none })
    this.setActive(picked?.project)
    return picked?.project
  }

  private async fileWillSave(uri: vscode.Uri): Promise<void> {
    await Promise.all(this.projects.map((project) => project.fileWillSave(uri)))
  }

  private fileSaved(uri: vscode.Uri): void {
    for (const project of this.projects) void project.fileSaved(uri)
  }

  private followEditor(): void {
    const uri = vscode.window.activeTextEditor?.document.uri
    if (uri) this.setActive(this.containing(uri))
  }

  private sync(): Promise<void> {
    this.syncing = this.syncing.then(() => this.openFolders())
    return this.syncing
  }

  private async openFolders(): Promise<void> {
    const projects: Project[] = []
    const unopened: ProjectView[] = []
    for (const folder of openableFolders()) {
      try {
        const known = this.projects.find((project) => project.key === folder.uri.toString())
        const project = known ?? (await Project.open(folder, this.options))
        // Two links to one folder are one project.
        if (!this.disposed && !projects.some(({ engine }) => engine.root === project.engine.root))
          projects.push(project)
        else if (!known) await project.dispose()
      } catch (error) {
        this.options.log.error(`${folder.name}:`, error)
        unopened.push(unopenedView(folder, messageOf(error)))
      }
    }

    const before = this.projects
    this.projects = projects
    this.unopened = unopened
    if (this.lastActive && !projects.includes(this.lastActive)) this.lastActive = undefined
    await Promise.all(before.filter((project) => !projects.includes(project)).map((project) => project.dispose()))
    for (const project of projects.filter((candidate) => !before.includes(candidate))) {
      project.onDidChange(() => this.changed.fire())
      void project.refresh()
    }
    this.followEditor()
    this.changed.fire()
  }
}

const unopenedView = (folder: vscode.WorkspaceFolder, error: string): ProjectView => ({
  key: folder.uri.toString(),
  name: folder.name,
  used: false,
  status: null,
  error,
  inDoubt: false,
  gate: "not-running",
  ledger: [],
  hasOlderReceipts: false,
})

import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { DebateView } from "../../protocol/debate-view"
import { Owner } from "../lifecycle"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { Refresher } from "../workspace/refresher"
import type { FolderDebates } from "./list"

const DELAY_MS = { written: 30, contentChanged: 300, whileRunning: 5000 }

/** A debate as it is now, and as it was. Nothing is news when a window first reads its folder. */
export interface News {
  project: Project
  view: DebateView
  before: DebateView | undefined
}

/** One folder's debates, kept current. */
class FolderFeed extends Owner {
  /** Null until the first answer. */
  debates: DebateView[] | null = null
  error: string | null = null
  readonly refresher: Refresher
  private watching = false
  private seen = ""

  constructor(
    readonly project: Project,
    onChange: () => void,
    private readonly onNews: (news: News) => void,
  ) {
    super()
    this.refresher = this.own(new Refresher(() => this.load(), onChange))
  }

  /** A review goes stale with the content, and a debate stops with the OpenCode that ran it. */
  follow(): void {
    const { used, status } = this.project.view
    const now = JSON.stringify([used, this.project.peers().length, this.canGoStale && status?.currentTrees])
    if (now !== this.seen) this.refresher.within(DELAY_MS.written)
    this.seen = now
  }

  fileSaved(): void {
    if (this.canGoStale) this.refresher.within(DELAY_MS.contentChanged)
  }

  private get canGoStale(): boolean {
    return this.debates?.some(({ reviewed }) => reviewed !== null) ?? false
  }

  private async load(): Promise<void> {
    const { project } = this
    try {
      // Watching creates a folder, and nothing is written for a project where Parallax was never used.
      if (project.view.used && !this.watching) {
        this.own(project.engine.debates.watch(() => this.refresher.within(DELAY_MS.written)))
        this.watching = true
      }
      const before = this.debates
      this.debates = await project.engine.debates.list()
      this.error = null
      if (before && !this.disposed)
        for (const view of this.debates) this.onNews({ project, view, before: before.find(({ id }) => id === view.id) })
      // A process that dies writes nothing that could wake us.
      if (this.debates.some(({ status }) => status === "running")) this.refresher.within(DELAY_MS.whileRunning)
    } catch (error) {
      this.error = messageOf(error)
    }
  }
}

/** The debates of every folder, for the list, the panels and the comments. */
export class DebateFeed extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event
  private readonly news = this.own(new vscode.EventEmitter<News>())
  readonly onNews = this.news.event

  private readonly folders = new Map<Project, FolderFeed>()

  constructor(private readonly projects: Projects) {
    super()
    this.own({ dispose: () => this.folders.forEach((folder) => void folder.dispose()) })
    this.own(projects.onDidChange(() => this.follow()))
    this.own(vscode.workspace.onDidSaveTextDocument(() => this.folders.forEach((folder) => folder.fileSaved())))
  }

  get views(): FolderDebates[] {
    return [...this.folders.values()].map(({ project, debates, error }) => ({
      key: project.key,
      name: project.folder.name,
      debates: debates ?? [],
      error,
    }))
  }

  of(project: Project): DebateView[] {
    return this.folders.get(project)?.debates ?? []
  }

  async refresh(): Promise<void> {
    await Promise.all([...this.folders.values()].map(({ refresher }) => refresher.now()))
  }

  private follow(): void {
    for (const [project, folder] of this.folders) {
      if (this.projects.all.includes(project)) continue
      this.folders.delete(project)
      void folder.dispose()
      this.changed.fire()
    }
    for (const project of this.projects.all) {
      const folder =
        this.folders.get(project) ??
        new FolderFeed(
          project,
          () => this.changed.fire(),
          (news) => this.news.fire(news),
        )
      this.folders.set(project, folder)
      folder.follow()
    }
  }
}

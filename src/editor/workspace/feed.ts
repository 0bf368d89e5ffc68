import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { Engine } from "../../engine/engine"
import { type Disposable, Owner } from "../lifecycle"
import type { Project } from "./project"
import type { Projects } from "./projects"
import { Refresher } from "./refresher"
import type { FolderRuns } from "./view"

const DELAY_MS = { written: 50, contentChanged: 300, whileRunning: 3000 }

type AnyRun = { status: string }

/** A kind of run, such as debates or Horizon's plans. */
interface Source<Run> {
  storeOf(engine: Engine): { list(): Promise<Run[]>; watch(listener: () => void): Disposable }
  idOf(run: Run): string
  /** Whether an edit of the project's files can change what this run shows. */
  canGoStale?(run: Run): boolean
}

/** A run as it is now, and as it was. Nothing is news when a window first reads its folder. */
export interface News<Run> {
  project: Project
  view: Run
  before: Run | undefined
}

/** One folder's runs, kept current. */
class FolderFeed<Run extends AnyRun> extends Owner {
  /** Null until the first answer. */
  runs: Run[] | null = null
  error: string | null = null
  readonly refresher: Refresher
  private watcher: Disposable | undefined
  private seen = ""

  constructor(
    private readonly project: Project,
    private readonly source: Source<Run>,
    private readonly news: vscode.EventEmitter<News<Run>>,
    onChange: () => void,
  ) {
    super()
    this.refresher = this.own(new Refresher(() => this.load(), onChange))
  }

  /** A review goes stale with the content, and a run stops with the OpenCode that drove it. */
  follow(): void {
    const { used, status } = this.project.view
    const now = JSON.stringify([used, !status, this.project.peers().length, this.canGoStale && status?.currentTrees])
    if (now !== this.seen) this.refresher.within(DELAY_MS.written)
    this.seen = now
  }

  fileSaved(): void {
    if (this.canGoStale) this.refresher.within(DELAY_MS.contentChanged)
  }

  private get canGoStale(): boolean {
    return this.runs?.some((run) => this.source.canGoStale?.(run)) ?? false
  }

  private async load(): Promise<void> {
    const { project, source } = this
    // Watching creates a folder, and nothing is written where Parallax was never used. Only a status tells that for sure.
    if (!project.view.used) {
      if (project.view.status) this.runs = []
      return
    }
    try {
      const store = source.storeOf(project.engine)
      this.watcher ??= this.own(store.watch(() => this.refresher.within(DELAY_MS.written)))
      const before = this.runs && new Map(this.runs.map((run) => [source.idOf(run), run]))
      this.runs = await store.list()
      this.error = null
      if (before && !this.disposed)
        for (const view of this.runs) this.news.fire({ project, view, before: before.get(source.idOf(view)) })
      // A process that dies writes nothing that could wake us.
      if (this.runs.some(({ status }) => status === "running")) this.refresher.within(DELAY_MS.whileRunning)
    } catch (error) {
      this.error = messageOf(error)
    }
  }
}

/** The runs of one kind in every folder, for the views that show them. */
export class Feed<Run extends AnyRun> extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event
  private readonly news = this.own(new vscode.EventEmitter<News<Run>>())
  readonly onNews = this.news.event

  private readonly folders = new Map<Project, FolderFeed<Run>>()

  constructor(
    private readonly projects: Projects,
    private readonly source: Source<Run>,
  ) {
    super()
    this.own({ dispose: () => this.folders.forEach((folder) => void folder.dispose()) })
    this.own(projects.onDidChange(() => this.follow()))
    this.own(vscode.workspace.onDidSaveTextDocument(() => this.folders.forEach((folder) => folder.fileSaved())))
  }

  get views(): FolderRuns<Run>[] {
    return [...this.folders].map(([{ key, folder }, { runs, error }]) => ({
      key,
      name: folder.name,
      runs: runs ?? [],
      error,
    }))
  }

  of(project: Project): Run[] {
    return this.folders.get(project)?.runs ?? []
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
        this.folders.get(project) ?? new FolderFeed(project, this.source, this.news, () => this.changed.fire())
      this.folders.set(project, folder)
      folder.follow()
    }
  }
}

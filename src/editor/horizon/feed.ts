import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import type { PlanView } from "../../protocol/horizon"
import { Owner } from "../lifecycle"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"

const SOON_MS = 100
/** A process that dies writes nothing that could wake us. */
const WHILE_RUNNING_MS = 3000

export interface FolderPlans {
  key: string
  name: string
  /** Newest first. */
  plans: PlanView[]
  error: string | null
}

/** The plans of every open folder, kept up to date. */
export class HorizonFeed extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChange = this.changed.event
  views: FolderPlans[] = []

  private readonly watches = new Map<Project, { dispose(): void }>()
  private timer: NodeJS.Timeout | undefined
  private isDue = false
  private loading = Promise.resolve()

  constructor(private readonly projects: Projects) {
    super()
    this.own(projects.onDidChange(() => this.follow()))
    this.own({ dispose: () => (clearTimeout(this.timer), this.watches.forEach((watch) => watch.dispose())) })
  }

  refresh(): Promise<void> {
    return (this.loading = this.loading.then(() => this.load()))
  }

  private follow() {
    const used = this.projects.all.filter(({ view }) => view.used)
    const gone = [...this.watches].filter(([project]) => !used.includes(project))
    const added = used.filter((project) => !this.watches.has(project))
    for (const [project, watch] of gone) if (this.watches.delete(project)) watch.dispose()
    for (const project of added)
      this.watches.set(
        project,
        project.engine.horizon.watch(() => this.soon()),
      )
    if (gone.length + added.length > 0) this.soon()
  }

  private soon() {
    if (this.isDue) return
    this.isDue = true
    this.within(SOON_MS)
  }

  private within(ms: number) {
    clearTimeout(this.timer)
    if (!this.disposed) this.timer = setTimeout(() => void this.refresh(), ms)
  }

  private async load() {
    this.isDue = false
    this.views = await Promise.all(
      [...this.watches.keys()].map(({ key, folder: { name }, engine }) =>
        engine.horizon.list().then(
          (plans) => ({ key, name, plans, error: null }),
          (error: unknown) => ({ key, name, plans: [], error: messageOf(error) }),
        ),
      ),
    )
    this.changed.fire()
    const isRunning = this.views.some(({ plans }) => plans.some(({ status }) => status === "running"))
    if (isRunning && !this.isDue) this.within(WHILE_RUNNING_MS)
  }
}

import type { Workspace } from "../../../core/journal/workspace"
import type { CodeType, IndexReport, Neighbourhood } from "../../../protocol/codemap"
import { type Entry, NOT_STORED } from "../../../protocol/content"
import { entityCalled, findEntities } from "./find"
import { CodeGraph } from "./graph"
import { OutlineStore } from "./store"

const maps = new WeakMap<Workspace, CodeMap>()

/** The map of the content that snapshots see. Every request brings it up to date first. */
export class CodeMap {
  private readonly store: OutlineStore
  private last: { tree: string; files: ReadonlyMap<string, Entry>; report: IndexReport; graph?: CodeGraph } | undefined
  private queue: Promise<unknown> = Promise.resolve()

  private constructor(private readonly workspace: Workspace) {
    this.store = new OutlineStore(workspace)
  }

  static of(workspace: Workspace) {
    const map = maps.get(workspace) ?? new CodeMap(workspace)
    maps.set(workspace, map)
    return map
  }

  /** `force` parses unchanged files too. */
  index({ force = false } = {}): Promise<IndexReport> {
    return this.inTurn(async () => (await this.update(force)).report)
  }

  async query(text: string, { type, limit = 20 }: { type?: CodeType; limit?: number } = {}) {
    return findEntities((await this.current()).graph, text, type, limit)
  }

  /** `folder` is where a relative path starts. */
  async neighbours(
    name: string,
    { depth = 1, folder }: { depth?: number; folder?: string } = {},
  ): Promise<Neighbourhood> {
    const { graph } = await this.current()
    const entity = entityCalled(graph, name, this.workspace.root, folder)
    const external = entity.type === "module" ? graph.externalTo(entity.file) : []
    return { entity, neighbours: graph.neighboursOf(entity.id, depth), external }
  }

  /** Imports are resolved here and never stored, since a new file or alias changes where an unchanged one leads. */
  current(): Promise<{ graph: CodeGraph; report: IndexReport }> {
    return this.inTurn(async () => {
      const last = await this.update(false)
      const read = (paths: string[]) => this.read(last.files, paths)
      last.graph ??= await CodeGraph.of(this.store.outlines, new Set(last.files.keys()), read)
      return { graph: last.graph, report: last.report }
    })
  }

  private async update(force: boolean) {
    const { store } = this.workspace
    const { tree } = await store.snapshot()
    const { last } = this
    if (last?.tree === tree && !force) {
      last.report = { ...last.report, indexed: 0, removed: 0, unchanged: last.report.files }
      return last
    }
    this.last = undefined
    const files = await store.list(tree)
    this.last = { tree, files, report: await this.store.update(files, force) }
    return this.last
  }

  private async read(files: ReadonlyMap<string, Entry>, paths: string[]) {
    const stored = paths.flatMap((path) => {
      const entry = files.get(path)
      return entry && entry.mode !== NOT_STORED ? { path, blob: entry.blob } : []
    })
    const contents = await this.workspace.store.readMany(stored.map(({ blob }) => blob))
    return new Map(stored.map(({ path, blob }) => [path, new TextDecoder().decode(contents.get(blob))]))
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work, work)
    this.queue = result
    return result
  }
}

import { setImmediate as nextTurn } from "node:timers/promises"
import { chunk, uniq } from "es-toolkit"
import { type CodeEntity, type Neighbour, type Relation, RELATIONS } from "../../../protocol/codemap"
import { Modules, withinModule } from "./modules"
import type { Outline } from "./outline"
import { type ReadFiles, ScriptConfigs } from "./script-configs"

const FILES_AT_ONCE = 50
const OPPOSITES = { imports: "imported by", inherits: "inherited by", defines: "defined in" } as const

/** The files and definitions of one content, and how they relate. */
export class CodeGraph {
  readonly entities = new Map<string, CodeEntity>()
  private readonly edges = new Map<string, Partial<Record<Relation, Set<string>>>>()

  private constructor(private readonly modules: Modules) {}

  static async of(outlines: Map<string, Outline>, files: Set<string>, read: ReadFiles) {
    const graph = new CodeGraph(new Modules(outlines, files, await ScriptConfigs.read(files, read)))
    for (const batch of chunk([...outlines], FILES_AT_ONCE)) {
      for (const [file, outline] of batch) graph.add(file, outline)
      await nextTurn()
    }
    return graph
  }

  related(id: string, relation: Relation): CodeEntity[] {
    const found = [...(this.edges.get(id)?.[relation] ?? [])].flatMap((other) => this.entities.get(other) ?? [])
    return found.sort(byPlace)
  }

  /** Nearest first. From the second step on a walk keeps its relation, so it gives the importers' importers. */
  neighboursOf(id: string, depth: number): Neighbour[] {
    const walks = RELATIONS.flatMap((relation) => this.walk(id, relation, depth))
    return walks.sort((a, b) => a.depth - b.depth)
  }

  walk(start: string, relation: Relation, limit: number): Neighbour[] {
    const found = new Map<string, Neighbour>()
    for (let depth = 1, last = [start]; depth <= limit && last.length > 0; depth++) {
      const next = []
      for (const of of last)
        for (const entity of this.related(of, relation)) {
          if (entity.id === start || found.has(entity.id)) continue
          found.set(entity.id, { ...entity, relation, of, depth })
          next.push(entity.id)
        }
      last = next
    }
    return [...found.values()]
  }

  externalTo(file: string) {
    return uniq(this.modules.linksOf(file).flatMap((link) => (link.file ? [] : link.from))).sort()
  }

  private add(file: string, { definitions }: Outline) {
    const { modules } = this
    const module = modules.moduleOf(file)
    const defined = modules.definedIn(file)
    this.entities.set(file, module)
    for (const { name, type, bases } of definitions) {
      const entity = defined.get(name)?.find((one) => one.type === type)
      if (!entity) continue
      const scope = name.slice(0, name.lastIndexOf(".") + 1)
      this.relate(typesFirst(defined.get(scope.slice(0, -1)) ?? []) ?? module, "defines", entity)
      for (const base of bases) {
        const candidates = [...(defined.get(scope + base) ?? []), ...modules.lookUp(file, base)]
        const parent = typesFirst(candidates.filter((one) => one !== entity))
        if (parent) this.relate(entity, "inherits", parent)
      }
    }
    for (const { file: target, binds, passesOn } of modules.linksOf(file)) {
      if (!target || target === file) continue
      this.relate(module, "imports", modules.moduleOf(target))
      for (const [, name] of [...binds, ...passesOn])
        for (const entity of modules.exportedBy(target, withinModule(name))) {
          if (entity.file === file) continue
          this.relate(module, "imports", entity, { backOnly: true })
          // What comes through an index file still depends on the file that defines it.
          this.relate(module, "imports", modules.moduleOf(entity.file))
        }
    }
  }

  private relate(from: CodeEntity, relation: keyof typeof OPPOSITES, to: CodeEntity, { backOnly = false } = {}) {
    this.entities.set(to.id, to)
    if (!backOnly) this.point(from.id, relation, to.id)
    this.point(to.id, OPPOSITES[relation], from.id)
  }

  private point(from: string, relation: Relation, to: string) {
    const edges = this.edges.get(from) ?? {}
    this.edges.set(from, edges)
    edges[relation] = (edges[relation] ?? new Set<string>()).add(to)
  }
}

const typesFirst = (entities: CodeEntity[]) =>
  entities.find(({ type }) => type === "class" || type === "interface") ?? entities[0]

export function byPlace(a: CodeEntity, b: CodeEntity) {
  if (a.file === b.file) return a.line - b.line
  return a.file < b.file ? -1 : 1
}

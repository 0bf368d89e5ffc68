import { posix } from "node:path"
import type { CodeEntity } from "../../../protocol/codemap"
import { type Import, isPython, type Outline, type Renamed, WHOLE } from "./outline"
import { PythonImports } from "./python-imports"
import type { ScriptConfigs } from "./script-configs"
import { ScriptImports } from "./script-imports"

/** `file` is undefined for what is not the project's. */
type Link = Import & { file: string | undefined }

/** Follows imports to files, and names to where they are defined. */
export class Modules {
  private readonly scripts: ScriptImports
  private readonly python: PythonImports
  private readonly links = new Map<string, Link[]>()
  private readonly defined = new Map<string, Map<string, CodeEntity[]>>()

  constructor(
    private readonly outlines: Map<string, Outline>,
    files: Set<string>,
    configs: ScriptConfigs,
  ) {
    this.scripts = new ScriptImports(files, configs)
    this.python = new PythonImports(files)
  }

  moduleOf(file: string): CodeEntity {
    const endLine = this.outlines.get(file)?.lines ?? 1
    return { id: file, name: posix.basename(file), type: "module", file, line: 1, endLine, signature: "", doc: "" }
  }

  /** By name. A type and a value may share one, and then the later has its type in its id. */
  definedIn(file: string): Map<string, CodeEntity[]> {
    const known = this.defined.get(file)
    if (known) return known
    const byName = new Map<string, CodeEntity[]>()
    this.defined.set(file, byName)
    for (const { name, type, line, endLine, signature, doc } of this.outlines.get(file)?.definitions ?? []) {
      const earlier = byName.get(name) ?? []
      const id = `${file}#${name}${earlier.length > 0 ? `:${type}` : ""}`
      byName.set(name, [...earlier, { id, name, type, file, line, endLine, signature, doc }])
    }
    return byName
  }

  linksOf(file: string): Link[] {
    const links =
      this.links.get(file) ??
      (this.outlines.get(file)?.imports ?? []).flatMap((one) =>
        isPython(file) ? this.pythonLinks(file, one) : { ...one, file: this.scripts.resolve(file, one.from) },
      )
    this.links.set(file, links)
    return links
  }

  /** What a dotted name means inside `file`. */
  lookUp(file: string, name: string, seen = new Set<string>()): CodeEntity[] {
    const own = this.definedIn(file).get(name)
    if (own) return own
    return this.followNamed(file, "binds", name, seen) ?? this.followWildcards(file, name, seen)
  }

  /** What other files get from `file` under a dotted name, through any files that pass it on. */
  exportedBy(file: string, name: string, seen = new Set<string>()): CodeEntity[] {
    if (seen.has(`${file}#${name}`) || name.length > 500) return []
    seen.add(`${file}#${name}`)
    const exports = this.outlines.get(file)?.exports ?? []
    const local = exports.flatMap(([exported, inside]) => renamed(name, exported, inside) ?? [])[0]
    return this.followNamed(file, "passesOn", name, seen) ?? this.lookUp(file, local ?? name, seen)
  }

  private followNamed(file: string, kind: "binds" | "passesOn", name: string, seen: Set<string>) {
    for (const link of this.linksOf(file))
      for (const [here, there] of link[kind]) {
        const target = link.file && renamed(name, here, there)
        if (!link.file || !target) continue
        const found = this.exportedBy(link.file, withinModule(target), seen)
        if (found.length > 0) return found
      }
    return undefined
  }

  private followWildcards(file: string, name: string, seen: Set<string>) {
    for (const link of name === "default" ? [] : this.linksOf(file)) {
      const found = link.passesOnAll && link.file ? this.exportedBy(link.file, name, seen) : []
      if (found.length > 0) return found
    }
    return []
  }

  /** In `from a import b`, b is a module of its own if there is such a file. */
  private pythonLinks(file: string, one: Import): Link[] {
    const modules: Link[] = []
    const binds: Renamed[] = []
    for (const [here, there] of one.binds) {
      const from = `${one.from}${one.from.endsWith(".") ? "" : "."}${there}`
      const module = there === WHOLE ? undefined : this.python.resolve(file, from)
      // A package often passes on a function under the name of the module that has it.
      const both = [WHOLE, there].map((name): Renamed => [here, name])
      if (module) modules.push({ ...one, from, binds: both, file: module })
      else binds.push([here, there])
    }
    if (modules.length > 0 && binds.length === 0) return modules
    return [...modules, { ...one, binds, file: this.python.resolve(file, one.from) }]
  }
}

/** `name` with its first part replaced, or undefined if that part is not `from`. */
const renamed = (name: string, from: string, to: string) =>
  name === from || name.startsWith(`${from}.`) ? to + name.slice(from.length) : undefined

/** A whole module that is used as a value is its default export, as with `require`. */
export const withinModule = (name: string) => (name === WHOLE ? "default" : name.replace(/^\*\./, ""))

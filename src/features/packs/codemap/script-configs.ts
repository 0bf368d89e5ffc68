import { posix } from "node:path"
import { uniq } from "es-toolkit"
import { getNodeValue } from "jsonc-parser"
import * as z from "zod"
import { readJsonc } from "../../../base/jsonc/read"

const orNone = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined)

/** One complaint for the whole list, since zod overflows the stack when a record passes on very many. */
const Targets = z.custom<string[]>((value) => Array.isArray(value) && value.every((one) => typeof one === "string"))

/** The parts of `package.json` and `tsconfig.json` that say where imports lead. */
const ScriptConfig = z.object({
  name: orNone(z.string()),
  source: orNone(z.string()),
  module: orNone(z.string()),
  main: orNone(z.string()),
  exports: z.unknown().optional(),
  imports: orNone(z.record(z.string(), z.unknown())),
  extends: orNone(z.union([z.array(z.string()), z.string().transform((one) => [one])])),
  references: orNone(z.array(z.object({ path: z.string() }))),
  compilerOptions: orNone(z.object({ baseUrl: orNone(z.string()), paths: orNone(z.record(z.string(), Targets)) })),
})
type ScriptConfig = z.infer<typeof ScriptConfig>

export type ReadFiles = (paths: string[]) => Promise<Map<string, string>>

export interface Aliases {
  baseUrl?: string
  paths?: { folder: string; patterns: Record<string, string[]> }
}

const NAMES = /(^|\/)(package|[jt]sconfig)\.json$/

/** The project's own config files. One that a package in node_modules supplies is not among them. */
export class ScriptConfigs {
  private readonly configs = new Map<string, ScriptConfig>()
  /** The folder of each of the project's packages, by its name. */
  readonly packages = new Map<string, string>()

  private constructor(private readonly files: Set<string>) {}

  static async read(files: Set<string>, read: ReadFiles) {
    const all = new ScriptConfigs(files)
    // Where two packages share a name, the deeper one is likely a fixture.
    let waiting = [...files].filter((path) => NAMES.test(path)).sort((a, b) => b.length - a.length)
    while (waiting.length > 0) {
      const texts = await read(waiting)
      for (const path of waiting) {
        const { tree } = readJsonc(texts.get(path) ?? "")
        const config = ScriptConfig.safeParse(tree && getNodeValue(tree)).data ?? {}
        all.configs.set(path, config)
        if (config.name && posix.basename(path) === "package.json") all.packages.set(config.name, posix.dirname(path))
      }
      const linked = waiting.flatMap((path) => [...all.parentsOf(path), ...all.referencesOf(path)])
      waiting = uniq(linked).filter((path) => !all.configs.has(path))
    }
    return all
  }

  manifestIn(folder: string) {
    return this.configs.get(posix.join(folder, "package.json"))
  }

  /** The nearest file with one of these names, in `folder` or above it. */
  nearest(folder: string, names: string[]): string | undefined {
    const found = names.map((name) => posix.join(folder, name)).find((path) => this.configs.has(path))
    return found ?? (folder === "." ? undefined : this.nearest(posix.dirname(folder), names))
  }

  /** A config may only refer to those that hold the settings, as Vite's does. */
  aliasesIn(folder: string): Aliases[] {
    const config = this.nearest(folder, ["tsconfig.json", "jsconfig.json"])
    return config ? [config, ...this.referencesOf(config)].map((path) => this.aliasesOf(path, [])) : []
  }

  private aliasesOf(path: string, below: string[]): Aliases {
    const folder = posix.dirname(path)
    const { baseUrl, paths } = this.configs.get(path)?.compilerOptions ?? {}
    const parents = this.parentsOf(path).filter((parent) => !below.includes(parent))
    return {
      ...parents.reduce<Aliases>((all, parent) => ({ ...all, ...this.aliasesOf(parent, [...below, path]) }), {}),
      ...(baseUrl !== undefined && { baseUrl: posix.join(folder, baseUrl) }),
      ...(paths && { paths: { folder, patterns: paths } }),
    }
  }

  private parentsOf(path: string) {
    return (this.configs.get(path)?.extends ?? []).flatMap((named) => this.configCalled(named, path))
  }

  private referencesOf(path: string) {
    return (this.configs.get(path)?.references ?? []).flatMap((one) => this.configCalled(`./${one.path}`, path))
  }

  private configCalled(named: string, by: string) {
    const [name, rest] = named.startsWith(".") ? [null, named] : splitPackageName(named)
    const folder = name ? this.packages.get(name) : posix.dirname(by)
    if (folder === undefined) return []
    const path = posix.join(folder, rest)
    return [path, `${path}.json`, posix.join(path, "tsconfig.json")].find((one) => this.files.has(one)) ?? []
  }
}

/** `@shop/ui/button` gives `@shop/ui` and `./button`. */
export function splitPackageName(specifier: string): [name: string, subpath: string] {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/")
  return [name, `.${specifier.slice(name.length)}`]
}

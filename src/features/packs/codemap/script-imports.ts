import { posix } from "node:path"
import { isTypeScript } from "./outline"
import { type Aliases, type ScriptConfigs, splitPackageName } from "./script-configs"

const TYPED = [".ts", ".tsx", ".mts", ".cts"]
const PLAIN = [".js", ".jsx", ".mjs", ".cjs"]
const LAST = [".d.ts", ".json"]
const SOURCES_OF: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx", ".ts"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
}
const BUILT = /^(?:\.\/)?(?:dist|build|out|lib)(?:\/(?:esm|cjs|es|types|src))?\/(.*?)(?:\.d)?\.[cm]?[jt]s$/

/** Finds the project's file that an import in JavaScript or TypeScript names. */
export class ScriptImports {
  private readonly aliases = new Map<string, Aliases[]>()

  constructor(
    private readonly files: Set<string>,
    private readonly configs: ScriptConfigs,
  ) {}

  resolve(importer: string, written: string): string | undefined {
    const folder = posix.dirname(importer)
    const specifier = written.replace(/\?.*/, "")
    for (const path of this.placesOf(folder, specifier)) {
      const file = this.fileAt(path, isTypeScript(importer))
      if (file) return file
    }
    return undefined
  }

  private *placesOf(folder: string, specifier: string): Generator<string> {
    if (/^\.\.?(\/|$)/.test(specifier)) {
      // `.` and `..` name a folder, never a file beside it.
      const path = posix.join(folder, specifier.replace(/(^|\/)\.\.?$/, "$&/"))
      return yield* [path, ...this.inPackage(path, ".")]
    }
    const aliases = this.aliases.get(folder) ?? this.configs.aliasesIn(folder)
    this.aliases.set(folder, aliases)
    for (const { baseUrl, paths } of aliases) {
      if (paths) yield* targetsOf(paths.patterns, specifier).map((path) => posix.join(baseUrl ?? paths.folder, path))
      if (baseUrl !== undefined) yield posix.join(baseUrl, specifier)
    }
    if (specifier.startsWith("#")) {
      const home = posix.dirname(this.configs.nearest(folder, ["package.json"]) ?? ".")
      return yield* withSources(home, targetsOf(this.configs.manifestIn(home)?.imports ?? {}, specifier))
    }
    const [name, subpath] = splitPackageName(specifier)
    const home = this.configs.packages.get(name)
    if (home !== undefined) yield* this.inPackage(home, subpath)
  }

  private inPackage(folder: string, subpath: string) {
    const manifest = this.configs.manifestIn(folder)
    if (!manifest) return []
    const { exports, source, module, main } = manifest
    const hasSubpaths = isObject(exports) && Object.keys(exports).some((key) => key.startsWith("."))
    const exported = targetsOf(hasSubpaths ? exports : { ".": exports }, subpath)
    const entries = subpath === "." ? [source, module, main].flatMap((path) => path ?? []) : []
    return withSources(folder, [...exported, ...entries, `${subpath}${subpath === "." ? "/" : ""}`, `src/${subpath}`])
  }

  /** Where `a.js` lies beside `a.ts`, TypeScript means the second and JavaScript the first. */
  private fileAt(path: string, fromTypeScript: boolean) {
    const extension = posix.extname(path)
    const sources = (SOURCES_OF[extension] ?? []).map((other) => path.slice(0, -extension.length) + other)
    const endings = fromTypeScript ? [...TYPED, ...PLAIN, ...LAST] : [...PLAIN, ...TYPED, ...LAST]
    const isFile = (file: string) => this.files.has(file)
    const withEnding = (base: string) => endings.map((ending) => base + ending).find(isFile)
    const preferred = fromTypeScript ? sources.filter((file) => /(?<!\.d)\.[cm]?tsx?$/.test(file)) : []
    return [...preferred, path, ...sources].find(isFile) ?? withEnding(path) ?? withEnding(posix.join(path, "index"))
  }
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null

function leavesOf(value: unknown): string[] {
  if (typeof value === "string") return [value]
  return isObject(value) ? Object.values(value).flatMap(leavesOf) : []
}

/** A package's entry points are built files that git ignores, so their likely sources come next. */
const withSources = (folder: string, paths: string[]) =>
  paths.flatMap((path) => [path, path.replace(BUILT, "src/$1")]).map((path) => posix.join(folder, path))

/** By the exact key, or else by the pattern with the longest part before its `*`. */
function targetsOf(patterns: Record<string, unknown>, specifier: string): string[] {
  if (Object.hasOwn(patterns, specifier)) return leavesOf(patterns[specifier])
  const [best] = Object.keys(patterns)
    .map((key) => ({ key, parts: key.split("*") }))
    .flatMap(({ key, parts: [before = "", after] }) =>
      after !== undefined && specifier.startsWith(before) && specifier.endsWith(after) ? { key, before, after } : [],
    )
    .sort((a, b) => b.before.length - a.before.length)
  if (!best) return []
  const middle = specifier.slice(best.before.length, specifier.length - best.after.length)
  return leavesOf(patterns[best.key]).map((target) => target.split("*").join(middle))
}

/** What defines a check: the scripts that it calls and the files that those execute, short of the code under test. */
import { posix } from "node:path"
import { minimatch } from "minimatch"
import { isWithin } from "../../../base/files/paths"
import type { Check } from "../../../protocol/checks"
import type { ProjectFiles } from "../../checks/discover"
import { fileKind, inFixtureFolder, isTestFile } from "../../../toolchains/file-kinds"
import { byFolder, matching, setOf } from "../../../toolchains/shared/path-index"
import { executedWords, mentionedWords, recipesOf, wordsOf } from "./commands"
import { readManifest, RUNNER_KEYS, tableOf } from "./manifests"

export interface Definition {
  /** Files that the checks execute or load as their own tooling. */
  tooling: Set<string>
  /** Whether a `package.json` script of this name would run. */
  isCalled: (script: string) => boolean
  /** Every command line and runner config that was reached. */
  text: string
}

const EXTENSIONS = ["", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py", ".json", "/index.js", "/__main__.py"]
const RUNNER_CONFIG =
  /^(\.mocharc|\.taprc|\.nycrc|\.c8rc|(jest|vitest|vite|ava|playwright|karma)\.(config|conf|workspace)\b|tsconfig.*\.json$|tox\.ini$|noxfile\.py$|\.npmrc$)/
const RECIPE_FILE = /^(GNUmakefile|[Mm]akefile|\.?[Jj]ustfile)$|\.(mk|just)$/
const TOOLING_FOLDER = /^(scripts?|tools?|tooling|ci|hack|tasks|build|\.[\w-]+)\//
const TOOLING_NAME = /test|spec\b|harness|expected|golden|fixture|^tsconfig|\.(sh|bash|mk|just|ps1|cmd|bat)$/i
const SETUP_NAME = /setup|teardown|preset|register|environment|transform|reporter|hooks|\.(config|base|shared)\./i
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|bin|cmd|pkg|source)\//

/** How a file was reached: run by the check's own command, named by a runner's config, or used by other tooling. */
type Route = "command" | "config" | "tooling"

class Walk {
  readonly tooling = new Set<string>()
  readonly words = new Set<string>()
  readonly texts: string[] = []
  private readonly seen = new Set<string>()
  private readonly paths: Set<string>

  constructor(private readonly files: ProjectFiles) {
    this.paths = setOf(files.paths)
  }

  isCalled = (script: string): boolean => {
    if (this.words.has(script)) return true
    const patterns = [...this.words].filter((word) => /^[\w:-]+[:-]\*+(:[\w*]+)*$/.test(word))
    if (patterns.some((pattern) => minimatch(script, pattern))) return true
    return /^(pre|post)./.test(script) && this.isCalled(script.replace(/^(pre|post)/, ""))
  }

  private isNew(key: string) {
    return !this.seen.has(key) && Boolean(this.seen.add(key))
  }

  private note(text: string) {
    this.texts.push(text)
    for (const word of wordsOf(text)) this.words.add(word.replace(/^(npm|pnpm|yarn):/, ""))
    if (/\bnpm t\b/.test(text)) this.words.add("test")
  }

  private async manifest(dir: string) {
    const path = posix.join(dir, "package.json")
    return readManifest(path, await this.files.read(path))
  }

  private async isTooling(path: string, route: Route, dir: string, from: string) {
    const name = posix.basename(path)
    const { main, bin } = await this.manifest(dir)
    const entries = [main, bin, ...Object.values(tableOf(bin))].filter((entry) => typeof entry === "string")
    if (entries.some((entry) => posix.join(dir, entry) === path)) return false
    if (fileKind(path) === "check" || TOOLING_NAME.test(name)) return true
    const local = posix.relative(dir, path).replace(/^(\.\.\/)+/, "")
    if (TOOLING_FOLDER.test(local) && !local.includes("/src/")) return true
    if (PRODUCT_FOLDER.test(local)) return route === "config" && /setup/i.test(name)
    if (route === "command") return !/^(index|main|app|cli|server|__main__)\./.test(name)
    if (route === "config") return SETUP_NAME.test(name)
    return from !== dir && isWithin(from, path)
  }

  private async follow(words: string[], route: Route, dir: string, from = dir) {
    for (const word of new Set(words)) {
      const relative = word.replaceAll("\\", "/").replace(/^\$\W?\w+\W?\//, "")
      const candidates = [from, dir].flatMap((base) => EXTENSIONS.map((end) => posix.join(base, relative + end)))
      const path = candidates.find((candidate) => this.paths.has(candidate))
      if (!path || this.tooling.has(path) || fileKind(path) === "docs") continue
      if (await this.isTooling(path, route, dir, from)) await this.file(path, dir)
    }
  }

  private async file(path: string, dir: string) {
    this.tooling.add(path)
    const [name, from] = [posix.basename(path), posix.dirname(path)]
    const text = (await this.files.read(path)) ?? ""
    if (RECIPE_FILE.test(name)) return this.command(recipesOf(text, this.words), dir)
    if (/\.(sh|bash|ps1|cmd|bat)$/.test(name) || /^#!.*sh\b/.test(text)) {
      return this.command(text, dir, fileKind(path) === "test" ? "tooling" : "command", from)
    }
    if (isTestFile(path)) return
    this.texts.push(text)
    const spawned = text.split("\n").filter((line) => /\b(npm|pnpm|yarn|bun|make|just)\b/.test(line))
    this.note(spawned.join("\n"))
    await this.follow(mentionedWords(text), RUNNER_CONFIG.test(name) ? "config" : "tooling", dir, from)
  }

  async command(text: string, dir: string, route: Route = "command", from = dir) {
    this.note(text)
    await this.follow(executedWords(text), route, dir, from)
    if (!/\b(make|just)\b/i.test(text)) return
    for (const name of ["GNUmakefile", "Makefile", "makefile", "justfile", "Justfile", ".justfile"]) {
      const path = posix.join(dir, name)
      if (this.paths.has(path) && this.isNew(`${path} ${text}`)) await this.file(path, dir)
    }
  }

  async runnerConfig(dir: string) {
    const configs = (byFolder(this.files.paths).get(dir) ?? []).filter(
      (path) => RUNNER_CONFIG.test(posix.basename(path)) && !this.tooling.has(path),
    )
    for (const path of configs) await this.file(path, dir)
    const manifest = await this.manifest(dir)
    const text = JSON.stringify(RUNNER_KEYS.map((key) => manifest[key]))
    this.texts.push(text)
    await this.follow(mentionedWords(text), "config", dir)
  }

  /** Follows each called script of the package once, and says whether there was one to follow. */
  async scripts(dir: string) {
    let followed = false
    for (const [name, script] of Object.entries(tableOf((await this.manifest(dir)).scripts))) {
      if (!this.isCalled(name) || !this.isNew(`${dir} ${name}`)) continue
      await this.command(String(script), dir)
      followed = true
    }
    return followed
  }
}

/** `changed` adds the packages around those files, whose scripts a check at the root may call. */
export async function readDefinition(files: ProjectFiles, checks: Check[], changed: string[]): Promise<Definition> {
  const walk = new Walk(files)
  for (const check of checks) await walk.command([check.command, ...check.args].join(" "), check.dir)
  const packages = matching(files.paths, /(^|\/)package\.json$/).map((path) => posix.dirname(path))
  const touched = packages.filter((dir) => !inFixtureFolder(`${dir}/`) && changed.some((path) => isWithin(dir, path)))
  const dirs = new Set([...checks.map((check) => check.dir), ...touched])
  for (let isGrowing = checks.length > 0; isGrowing;) {
    isGrowing = false
    for (const dir of dirs) if (await walk.scripts(dir)) isGrowing = true
  }
  for (const dir of dirs) await walk.runnerConfig(dir)
  return { tooling: walk.tooling, isCalled: walk.isCalled, text: walk.texts.join("\n") }
}

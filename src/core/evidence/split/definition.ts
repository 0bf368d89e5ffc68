/** What defines a check: the scripts that it calls and the files that those execute, short of the code under test. */
import { posix } from "node:path"
import { escapeRegExp, partition } from "es-toolkit"
import { isWithin } from "../../../base/files/paths"
import { type Check, commandLine } from "../../../protocol/checks"
import { fromToolchains, patternOf } from "../../../toolchains"
import { fileKind, inFixtureFolder, isTestFile } from "../../../toolchains/file-kinds"
import { readText } from "../../../toolchains/shared/packages"
import { byFolder, matching, setOf } from "../../../toolchains/shared/path-index"
import { wordsOf } from "../../../toolchains/shared/text"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { foldersEntered } from "../../checks/shell"
import { executedWords, loadedInline, mentionedWords } from "./commands"

export interface Definition {
  /** Files that the checks execute or load as their own tooling. */
  tooling: Set<string>
  /** Whether a script of a manifest of this name would run. */
  isCalled: (script: string) => boolean
  /** Every command line and runner config that was reached. */
  text: string
}

const [FOLDER_ENDINGS, FILE_ENDINGS] = partition(
  fromToolchains(({ definition }) => definition?.endings),
  (ending) => ending.startsWith("/"),
)
const EXTENSIONS = ["", ...FILE_ENDINGS, ".json", ...FOLDER_ENDINGS]
const RUNNER_CONFIG = patternOf(({ definition }) => definition?.configNames)
const TASK_RUNNER = patternOf(({ definition }) => definition?.taskRunners)
const SCRIPTS = fromToolchains(({ definition }) => definition?.scripts)
const WITH_SCRIPTS = new RegExp(`(^|/)(${SCRIPTS.map(({ manifest }) => escapeRegExp(manifest)).join("|")})$`)
const RECIPES = fromToolchains(({ definition }) => definition?.recipes)
const TOOLING_FOLDER = /^(scripts?|tools?|tooling|ci|hack|tasks|build|\.[\w-]+)\//
const TOOLING_NAME = /test|spec\b|harness|expected|golden|fixture|^tsconfig|\.(sh|bash|ps1|cmd|bat)$/i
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

  isCalled = (script: string) => SCRIPTS.some((scripts) => scripts.isCalled(script, this.words))

  private isFirstVisit(key: string) {
    if (this.seen.has(key)) return false
    this.seen.add(key)
    return true
  }

  private note(text: string) {
    this.texts.push(text)
    for (const word of [...wordsOf(text), ...SCRIPTS.flatMap((scripts) => scripts.calledIn(text))]) this.words.add(word)
  }

  private manifests(dir: string) {
    return Promise.all(SCRIPTS.map(async (scripts) => scripts.read(await readText(this.files, dir, scripts.manifest))))
  }

  private async isTooling(path: string, route: Route, dir: string, from: string) {
    const name = posix.basename(path)
    const entries = (await this.manifests(dir)).flatMap(({ entryPoints }) => entryPoints)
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
    const recipes = RECIPES.find(({ fileNames }) => fileNames.test(name))
    if (recipes) return this.command(recipes.commandsOf(text, this.words), dir)
    if (/\.(sh|bash|ps1|cmd|bat)$/.test(name) || /^#!.*sh\b/.test(text)) {
      return this.command(text, dir, fileKind(path) === "test" ? "tooling" : "command", from)
    }
    if (isTestFile(path)) return
    this.texts.push(text)
    const spawned = text.split("\n").filter((line) => TASK_RUNNER.test(line))
    this.note(spawned.join("\n"))
    await this.follow(mentionedWords(text), RUNNER_CONFIG.test(name) ? "config" : "tooling", dir, from)
  }

  async command(text: string, dir: string, route: Route = "command", from = dir) {
    this.note(text)
    await this.follow(executedWords(text), route, dir, from)
    await this.follow(loadedInline(text), "tooling", dir, from)
    for (const name of RECIPES.flatMap((recipes) => recipes.readBy(text))) {
      const path = posix.join(dir, name)
      if (this.paths.has(path) && this.isFirstVisit(`${path} ${text}`)) await this.file(path, dir)
    }
  }

  async runnerConfig(dir: string) {
    const configs = (byFolder(this.files.paths).get(dir) ?? []).filter(
      (path) => RUNNER_CONFIG.test(posix.basename(path)) && !this.tooling.has(path),
    )
    for (const path of configs) await this.file(path, dir)
    const text = (await this.manifests(dir)).map(({ settings }) => settings).join("\n")
    this.texts.push(text)
    await this.follow(mentionedWords(text), "config", dir)
  }

  /** Follows each called script of the package once, and says whether there was one to follow. */
  async scripts(dir: string) {
    let followed = false
    for (const [name, script] of (await this.manifests(dir)).flatMap(({ commands }) => [...commands])) {
      if (!this.isCalled(name) || !this.isFirstVisit(`${dir} ${name}`)) continue
      await this.command(script, dir)
      followed = true
    }
    return followed
  }
}

/** `changed` adds the packages around those files, whose scripts a check at the root may call. */
export async function readDefinition(files: ProjectFiles, checks: Check[], changed: string[]): Promise<Definition> {
  const walk = new Walk(files)
  for (const check of checks) for (const dir of foldersEntered(check)) await walk.command(commandLine(check), dir)
  const packages = matching(files.paths, WITH_SCRIPTS).map((path) => posix.dirname(path))
  const touched = packages.filter((dir) => !inFixtureFolder(`${dir}/`) && changed.some((path) => isWithin(dir, path)))
  const dirs = new Set([...checks.flatMap(foldersEntered), ...touched])
  for (let isGrowing = checks.length > 0; isGrowing;) {
    isGrowing = false
    for (const dir of dirs) if (await walk.scripts(dir)) isGrowing = true
  }
  for (const dir of dirs) await walk.runnerConfig(dir)
  return { tooling: walk.tooling, isCalled: walk.isCalled, text: walk.texts.join("\n") }
}

/** Which ignored build output a check loads, by its path or through a package's entry points. */
import { posix } from "node:path"
import { groupBy } from "es-toolkit"
import { foldersOf, isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { joinDir, readText, upFrom } from "../shared/packages"
import { setOf } from "../shared/path-index"
import type { LoadedOutput } from "../surroundings"
import type { Project } from "../toolchain"
import { BUILD_SCRIPTS, scriptStep } from "./builds"
import { discover } from "./discover"
import { BUILD_OUTPUT } from "./files"
import { codeByPackage, digestAll, importsIn, packageDirs, packageOf } from "./imports"
import { readPackageJson } from "./manifest"
import { scriptsOf } from "./scripts"

const [OUTPUT_NAME] = BUILD_OUTPUT
const QUOTED_PATH = /["'`]((?:\.{1,2}\/)*(?:dist|build|out)(?:\/[^"'`\n]*)?|\.{1,2}\/[^"'`\n]*)["'`]/g
/** A script's arguments, but not those that say where output goes or what to pass over. */
const SCRIPT_PATH = /(?<!(?:rimraf|rm -rf?|--?(?:out|ignore|exclude)[\w-]*))\s["']?((?:\.\/)?[\w-]+\/[^\s"']*)/g
/** Examples, benchmarks and release scripts load a build too. */
const RUN_BY_NO_TEST = /(^|\/)(examples?|bench(marks?)?|scripts|docs|demos?|playground)\//
const SCRIPTS_THAT_MAY_BUILD = [...BUILD_SCRIPTS, "prepare", "prepack"]

const leavesOf = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(leavesOf) : []

class Workspace {
  private readonly folders: Set<string>

  constructor(
    private readonly project: Project,
    readonly manifests: Map<string, Record<string, unknown>>,
  ) {
    this.folders = foldersOf(project.paths)
  }

  scriptsIn(dir: string) {
    return scriptsOf(this.manifests.get(dir) ?? {})
  }

  /** The output folder that a path leads into, if the content has none of it. */
  outputAt(path: string) {
    const isOutput = (folder: string) =>
      OUTPUT_NAME.test(posix.basename(folder)) && this.manifests.has(posix.dirname(folder)) && !this.folders.has(folder)
    return path.startsWith("..") ? [] : upFrom(path).filter(isOutput)
  }

  outputOfPackage(dir: string) {
    const { main, module, exports, bin, types } = this.manifests.get(dir) ?? {}
    return leavesOf([exports ?? [main, module, types], bin]).flatMap((entry) => this.outputOfEntry(joinDir(dir, entry)))
  }

  /** An entry point that the content lacks is built, even where it lies among the sources. */
  private outputOfEntry(path: string) {
    const folders = this.outputAt(path)
    const isBuilt = /^(?!\.\.)[^*]+\.[cm]?js$/.test(path) && !setOf(this.project.paths).has(path)
    return folders.length === 0 && isBuilt ? [path] : folders
  }

  /** The text of the script that a check runs, with its hook and the scripts that those call. */
  commandsOf({ dir, command, args }: Pick<Check, "dir" | "command" | "args">) {
    const scripts = this.scriptsIn(dir)
    const lines = new Set([[command, ...args].join(" ")])
    for (const line of lines) {
      for (const [, name = ""] of line.matchAll(/\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)/g)) {
        for (const script of [scripts.get(`pre${name}`), scripts.get(name)]) if (script) lines.add(script)
      }
    }
    return [...lines].join("\n")
  }
}

/** Names that are common words count only as the start of a file's path. */
const pathsQuotedIn = (code: string) =>
  [...code.matchAll(QUOTED_PATH)].map(([, quoted = ""]) => quoted).filter((one) => one === "dist" || one.includes("/"))

async function loadedByCode(workspace: Workspace, project: Project, dir: string, paths: string[]) {
  const { test: tests = [], source: sources = [] } = groupBy(paths, (path) => project.kindOf(path))
  const runByTests = [...tests, ...sources.filter((path) => !RUN_BY_NO_TEST.test(path))]
  const folders: string[] = []
  for (const [path, specifiers] of await digestAll(project, runByTests, importsIn)) {
    for (const specifier of specifiers) {
      if (packageOf(specifier) === workspace.manifests.get(dir)?.name) folders.push(...workspace.outputOfPackage(dir))
      if (!specifier.startsWith(".")) continue
      const target = joinDir(posix.dirname(path), specifier)
      folders.push(...workspace.outputAt(target), ...workspace.outputOfPackage(target))
    }
  }
  // A test may also start a built program.
  for (const [path, named] of await digestAll(project, tests, pathsQuotedIn))
    for (const quoted of named)
      folders.push(...[posix.dirname(path), dir].flatMap((base) => workspace.outputAt(joinDir(base, quoted))))
  return folders
}

/** Empty where a check builds it by itself, and undefined where no script does. */
async function stepsThatBuild(workspace: Workspace, project: Project, folder: string, checks: Check[]) {
  const dirs = upFrom(posix.dirname(folder))
  const [found] = dirs.flatMap((dir) => {
    const names = dir === dirs[0] ? SCRIPTS_THAT_MAY_BUILD : BUILD_SCRIPTS
    const builds = ([name, text]: [string, string]) => BUILD_SCRIPTS.includes(name) || !/husky|hooks/.test(text)
    const scripts = new Map([...workspace.scriptsIn(dir)].filter(builds))
    return names.flatMap((name) => (scripts.has(name) ? [{ dir, name, text: scripts.get(name) ?? "" }] : []))
  })
  if (!found) return undefined
  const partsOf = (call: Pick<Check, "dir" | "command" | "args">) =>
    workspace.commandsOf(call).split(/\s*(?:\n|&&|;)\s*/)
  // A script that builds package after package may have a part for each, which the check calls by itself.
  const ownFolder = ` ${posix.relative(found.dir, posix.dirname(folder))}/`
  const parts = partsOf({ dir: found.dir, command: "npm", args: ["run", found.name] }).filter(
    (part) => !/^(npm|pnpm|yarn|bun) (run )?[\w:-]+$/.test(part),
  )
  const ownParts = parts.every((part) => /\s[\w.-]+\//.test(part))
    ? parts.filter((part) => part.includes(ownFolder))
    : []
  const buildsIt = (check: Check) => {
    const commands = partsOf(check)
    if (check.dir === found.dir && ownParts.length > 0 && ownParts.every((part) => commands.includes(part))) return true
    return (
      dirs.includes(check.dir) &&
      commands.some((one) => one === found.text || /^(npm|pnpm|yarn|bun|turbo)\b.* build$/.test(one))
    )
  }
  return checks.some(buildsIt) ? [] : [await scriptStep(project, found.dir, found.name)]
}

export async function loadedBy(checks: Check[], project: Project): Promise<LoadedOutput[]> {
  const dirs = packageDirs(project)
  if (dirs.length === 0) return []
  const read = async (dir: string) => [dir, readPackageJson(await readText(project, dir, "package.json"))] as const
  const workspace = new Workspace(project, new Map(await Promise.all(dirs.map(read))))
  const uses = new Map((await discover(project)).map(({ dir, dependsOn = [] }) => [dir, dependsOn]))
  const code = codeByPackage(project)

  const [used, checked] = [new Set<string>(), new Set<string>()]

  /** A package comes after those that it uses. */
  function outputUsedBy(dir: string): string[] {
    return (uses.get(dir) ?? []).flatMap((other) => {
      if (used.has(other)) return []
      used.add(other)
      return [...outputUsedBy(other), ...workspace.outputOfPackage(other)]
    })
  }

  async function loadedByCheck(check: Check) {
    const hasTests = (dir: string) => dir === check.dir || code.get(dir)?.some((path) => project.isTestFile(path))
    const folders: string[] = []
    for (const dir of dirs.filter((one) => isWithin(check.dir, one) && hasTests(one) && !checked.has(one))) {
      checked.add(dir)
      folders.push(...outputUsedBy(dir), ...(await loadedByCode(workspace, project, dir, code.get(dir) ?? [])))
    }
    const named = [...workspace.commandsOf(check).matchAll(SCRIPT_PATH)]
    return [...folders, ...named.flatMap(([, path = ""]) => workspace.outputAt(joinDir(check.dir, path)))]
  }

  const outputs = new Map<string, LoadedOutput>()
  for (const [index, check] of checks.entries()) {
    const mayRunScripts = check.ecosystem === "configured" || workspace.manifests.has(check.dir)
    for (const folder of check.runsTests && mayRunScripts ? await loadedByCheck(check) : []) {
      if (outputs.has(folder)) continue
      outputs.set(folder, {
        folder,
        steps: await stepsThatBuild(workspace, project, folder, checks.slice(0, index + 1)),
      })
    }
  }
  return [...outputs.values()]
}

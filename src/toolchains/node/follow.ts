/** Which scripts a call of a package manager or a task runner runs. */
import { posix } from "node:path"
import { minimatch } from "minimatch"
import { quote } from "../../base/shell-line"
import type { Call, Followed } from "../known-checks"
import { joinDir, readText, relativeTo, upFrom } from "../shared/packages"
import { setOf } from "../shared/path-index"
import type { Project } from "../toolchain"
import { managerOfFolder, membersOf, scriptCheck } from "./discover"
import { readPackageJson } from "./manifest"
import { scriptsOf } from "./scripts"

interface Request {
  names: string[]
  dir: string
  /** Passed on to the script. */
  extra: string[]
  /** Set for a call in the workspace's packages. With no filter, that is all of them. */
  filters?: string[]
}

const OWN_COMMANDS = /^(ci|i|install|add|update|remove|audit|publish|pack|version|link|config|exec|dlx|dedupe|why)$/
const FOLDER_OPTION = /^(--prefix|-C|--dir|--cwd)$/
const FILTER_OPTION = /^(--filter|-F|--workspace|--scope|workspace)$/
const EVERY_PACKAGE = /^(-r|--recursive|recursive|--workspaces|-ws|workspaces|foreach)$/
const HAS_VALUE = /^--(concurrency|workspace-concurrency|reporter|loglevel|log-order|output-logs|cache-dir|ui)$/
const NARROWS = /^--(since|affected|ignore|include|exclude|from|no-private|resume-from|dry|ignore-scripts)/

function readRequest({ words: [program = "", ...rest], dir }: Call): Request | null {
  const isRunner = program === "turbo" || program === "lerna"
  const request: Request = { names: [], dir, extra: [], ...(isRunner && { filters: [] }) }
  const words = rest.flatMap(
    (word) => /^(--(?:filter|workspace|scope|prefix|dir|cwd))=(.*)/.exec(word)?.slice(1) ?? word,
  )
  let isRun = false
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    // npm reads its own options after the script's name too.
    const isForScript = request.names.length > 0 && !isRunner && program !== "npm"
    if (word === "--" || isForScript) request.extra = [...(word === "--" ? [] : [word]), ...words.splice(0)]
    else if (FOLDER_OPTION.test(word)) request.dir = joinDir(dir, words.shift() ?? "")
    else if (FILTER_OPTION.test(word) || (word === "-w" && program === "npm"))
      request.filters = [...(request.filters ?? []), words.shift() ?? ""]
    else if (EVERY_PACKAGE.test(word)) request.filters ??= []
    else if (NARROWS.test(word)) return null
    else if (HAS_VALUE.test(word)) words.shift()
    else if (!isRun && /^run(-script)?$/.test(word)) isRun = true
    else if (word.startsWith("-")) continue
    else if (request.names.length > 0 && !isRunner) request.extra.push(word)
    else request.names.push(word === "t" && !isRun ? "test" : word)
  }
  const [name = ""] = request.names
  // `bun test` is a runner, and npm needs `run` for any script but that.
  const isOwn = program === "npm" ? name !== "test" : OWN_COMMANDS.test(name) || (program === "bun" && name === "test")
  return name && (isRun || !isOwn) ? request : null
}

const manifestIn = async (project: Project, dir: string) =>
  readPackageJson(await readText(project, dir, "package.json"))

/** Null for a filter that depends on git or on the graph of packages. */
async function foldersFor({ dir, filters }: Request, project: Project) {
  if (!filters) return [dir]
  if (filters.some((filter) => /\.\.\.|[[{^$]/.test(filter))) return null
  const folders: string[] = []
  for (const member of await membersOf(project, dir)) {
    const { name } = await manifestIn(project, member)
    const matches = (glob: string) =>
      glob === "*" || [String(name), relativeTo(dir, member)].some((one) => minimatch(one, joinDir(".", glob)))
    const wanted = filters.filter((filter) => !filter.startsWith("!"))
    const isExcluded = filters.some((filter) => filter.startsWith("!") && matches(filter.slice(1)))
    if (!isExcluded && (wanted.length === 0 || wanted.some(matches))) folders.push(member)
  }
  return folders.length > 0 ? folders : null
}

async function scriptIn(project: Project, dir: string, name: string, extra: string[] = []): Promise<Followed[]> {
  const scripts = scriptsOf(await manifestIn(project, dir))
  const script = scripts.get(name)
  if (script === undefined) return []
  const hook = (when: string) => (scripts.has(when + name) ? [`npm run ${quote(when + name)}`] : [])
  const check = scriptCheck(dir, await managerOfFolder(project, dir), name, extra)
  const texts = [...hook("pre"), [script, ...extra.map(quote)].join(" "), ...hook("post")]
  return [{ name, file: posix.join(dir, "package.json"), dir, scripts: texts, check }]
}

/** A command that stands for others, and is not run itself. */
const standingFor = (scripts: string[], { words, dir }: Call): Followed[] => [
  { name: words.join(" "), file: posix.join(dir, "package.json"), dir, scripts },
]

async function followList(call: Call, project: Project) {
  const [program, ...words] = call.words
  const names = [...scriptsOf(await manifestIn(project, call.dir)).keys()]
  const named = (pattern: string) => {
    const [glob = "", ...extra] = pattern.split(" ")
    const matching = names.filter((name) => minimatch(name.replaceAll(":", "/"), glob.replaceAll(":", "/")))
    return matching.map((name) => ["npm run", quote(name), ...extra].join(" "))
  }
  const given = words.filter(
    (word, at) => !word.startsWith("-") && !/^(-[ncm]|--(names|prefix\S*|max\S+))$/.test(words[at - 1] ?? ""),
  )
  if (program !== "concurrently") return standingFor(given.flatMap(named), call)
  return standingFor(
    given.flatMap((word) => (/^\w+:/.test(word) ? named(word.replace(/^\w+:/, "")) : word)),
    call,
  )
}

export async function followScript(given: Call, project: Project): Promise<Followed[] | null> {
  const [program = "", first] = given.words
  const home = upFrom(given.dir).find((dir) => setOf(project.paths).has(posix.join(dir, "package.json")))
  if (home === undefined) return null
  const call = { ...given, dir: home }
  if (/^(npm-run-all2?|run-[sp]|concurrently)$/.test(program)) return followList(call, project)
  if (!/^(npm|pnpm|yarn|bun|turbo|lerna)$/.test(program) && !(program === "node" && first === "--run")) return null
  const request = readRequest(call)
  // pnpm takes a pattern. Only its usual form is read, since another could take any time to match.
  const [, start] = /^\/\^([\w:-]+)(?:\.[*+])?\/$/.exec(request?.names[0] ?? "") ?? []
  if (start && !request?.filters) {
    const names = [...scriptsOf(await manifestIn(project, home)).keys()].filter((name) => name.startsWith(start))
    return standingFor(
      names.map((name) => `npm run ${quote(name)}`),
      call,
    )
  }
  const folders = request && (await foldersFor(request, project))
  if (!request || !folders) return null
  const found: Followed[] = []
  for (const name of request.names) {
    for (const dir of folders) found.push(...(await scriptIn(project, dir, name, request.extra)))
  }
  if (!request.filters) {
    // These managers run an installed tool by its name too.
    const asTool = [...request.names, ...request.extra].map(quote).join(" ")
    const calledWith = /^(npm|pnpm|yarn|bun)$/.test(program) && request.extra.length === 0 ? program : undefined
    if (found.length > 0) return found.map((one) => ({ ...one, calledWith }))
    if (!/^(pnpm|yarn|bun)$/.test(program)) return null
    return standingFor([asTool], { ...call, dir: request.dir })
  }
  // Only the workspace's own tool knows in which order its packages build.
  const check = { id: `${home}:ci:${call.words.join(" ")}`, command: program, args: call.words.slice(1), dir: home }
  const scripts = found.map(
    ({ name, dir }) =>
      `cd ${quote(posix.relative(home, dir))} && npm run ${quote(name)} -- ${request.extra.map(quote).join(" ")}`,
  )
  return standingFor(scripts, call).map((one) => ({ ...one, check: { ...check, ecosystem: "ci", runsTests: false } }))
}

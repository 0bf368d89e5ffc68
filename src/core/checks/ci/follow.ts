/** Follows a step through scripts, targets and sessions to the commands that it comes down to, and names their kind. */
import { posix } from "node:path"
import { pickBy, uniq } from "es-toolkit"
import { quote, type ShellCommand, splitShell } from "../../../base/shell-line"
import type { Check } from "../../../protocol/checks"
import { patternOf, TOOLCHAINS } from "../../../toolchains"
import type { Call, Followed, KnownTool } from "../../../toolchains/known-checks"
import { joinDir, readText } from "../../../toolchains/shared/packages"
import { setOf } from "../../../toolchains/shared/path-index"
import type { Project, Toolchain } from "../../../toolchains/toolchain"

export interface Command extends Call {
  /** `idle` does nothing that bears on a check, and `setup` prepares the machine. */
  kind: KnownTool["kind"] | "idle" | "setup" | "unknown"
  written: string[]
  files: string[]
  obstacle?: string
  tool?: KnownTool
  toolchain?: Toolchain
}

/** One command, or a script that is run whole with the commands in it. */
export interface Unit {
  commands: Command[]
  script?: Check
  calledWith?: string
}

interface Origin {
  dir: string
  env: Call["env"]
  files: string[]
  obstacle?: string
  /** The scripts that led here, the innermost last. */
  callers: Pick<Followed, "name" | "file">[]
  /** How many more calls of this step are followed. Targets that share prerequisites would multiply without end. */
  budget: { left: number }
}

const DEEPEST = 12
const MOST_CALLS = 3000
const IDLE =
  /^(echo|printf|true|:|exit|set|cat|ls|pwd|env|which|dirname|basename|sleep|popd|for|case|\S+ (--version|version|-V))( |$)/
/** A script may clear or fill its output folder. Anywhere else, the files may be the user's. */
const OUTPUT = String.raw`(\./)?(dist|build|out|lib|types|coverage)(/\S*)?`
const OUTPUT_WORK = new RegExp(String.raw`^((rm|rimraf|mkdirp?)( -\S+)*( ${OUTPUT})+|cp .* ${OUTPUT})$`)
const SETUP = patternOf(
  ({ ci }) => ci?.setup,
  /^(sudo|apt|apt-get|apk|brew|choco|curl|wget|tar|unzip|ln|source|\.|gh|codecov|coveralls|git(?! (diff|status)))( |$)/,
  /^(rm|rimraf|mkdirp?|cp|mv|chmod|touch|sed|find|unset|shopt|trap|ulimit|read|local)( |$)|^(ba)?sh$/,
  /\b(publish|deploy|upload)\b(?! --dry)/,
)
const PREFIX = new RegExp(`^(?:${patternOf(({ ci }) => ci?.prefix, /(time|exec|command|env|timeout \S+) /).source})`)
const RUNS_FILE = patternOf(({ ci }) => ci?.runsFile)
const REWRITES = / (--(fix(?!-dry)|write|apply|in-place|update)[\w-]*|-u)(=true)?( |$)/
const STAYS = / --(watch(All)?|ui)(=true)?( |$)/
const CHECK_NAME = /^(tests?|lint|check|verify|typecheck|type-check|types|typing)([:_-]|$)/
const NO_CHECK_NAME = /fix|update|watch|dev|e2e|browser|bench|deploy|release|publish|install|setup|prepare|clean|server/
/** They change how a tool prints, or where things lie on CI's machine. */
const CI_ONLY = /COLOR|_FORMAT$|CACHE|PROXY|TOKEN|^(CI|PATH|HOME|TERM|TMPDIR)$|^(CI|GITHUB|GIT)_/

/** Puts in the variables that are known. A word that is only a variable may be several words, or none. */
function expand({ written }: ShellCommand, env: Call["env"]) {
  const filled = written.join(" ").replace(/'[^']*'|\$(?:(\w+)|\{(\w+)\})|"?\$[@*]"?/g, (whole, ...names) => {
    const [bare, braced] = names as (string | undefined)[]
    const name = bare ?? braced
    if (name === undefined) return whole.startsWith("'") ? whole : ""
    return Object.hasOwn(env, name) ? (env[name] ?? "") : whole
  })
  return splitShell(filled)[0]
}

/** Without what only finds or starts the program. */
function bare(command: ShellCommand): ShellCommand {
  const line = command.written.join(" ")
  const prefix = PREFIX.exec(line)?.[0]
  const [rest] = prefix ? splitShell(line.slice(prefix.length)) : []
  return rest ? bare({ ...rest, env: { ...command.env, ...rest.env } }) : command
}

function obstacleOf({ written, dir }: Pick<Command, "written" | "dir">, text: string, tool?: KnownTool) {
  if (REWRITES.test(text) || tool?.rewrites?.test(text)) return "it rewrites files"
  if (STAYS.test(text)) return "it does not end by itself"
  if (/[$`]/.test(dir + written.join(" ").replace(/'[^']*'/g, ""))) return "it uses a value that only CI has"
  return /^(\.\.|\/|~)/.test(dir) ? "it runs outside the project" : undefined
}

/** A project's own file counts as a check where the script that runs it is named as one. */
function kindByName({ words, dir }: Call, { callers }: Origin, project: Project): Command["kind"] {
  const [program = "", ...rest] = words
  const file = RUNS_FILE.test(program) ? (rest.find((word) => !word.startsWith("-")) ?? "") : ""
  const { name = "" } = callers.at(-1) ?? {}
  const isCheck = CHECK_NAME.test(name) && !NO_CHECK_NAME.test(`${name} ${words.join(" ")}`)
  if (!isCheck || !setOf(project.paths).has(joinDir(dir, file))) return "unknown"
  return /^tests?(?![:_-](type|lint))/.test(name) ? "test" : "lint"
}

function classify(call: Call, written: string[], origin: Origin, project: Project): Command {
  const text = call.words.join(" ")
  const command = { ...call, written, files: origin.files }
  if (IDLE.test(text) || OUTPUT_WORK.test(text)) return { ...command, kind: "idle" }
  const toolchain = TOOLCHAINS.find(({ ci }) => ci?.tools?.some((tool) => tool.command.test(text)))
  const tool = toolchain?.ci?.tools?.find((one) => one.command.test(text))
  if (!tool && SETUP.test(text)) return { ...command, kind: "setup" }
  const kind = tool?.kind ?? kindByName(call, origin, project)
  const obstacle = origin.obstacle ?? (kind === "unknown" ? undefined : obstacleOf(command, text, tool))
  return { ...command, kind, tool, toolchain, obstacle }
}

/** A shell script of the project's. It is never run whole, since a part of it may install or deploy. */
async function followFile({ words, dir }: Call, project: Project): Promise<Followed[] | null> {
  const [first = "", ...rest] = words
  const path = /^(ba)?sh$/.test(first) ? rest.find((word) => !word.startsWith("-")) : first.includes("/") && first
  const file = path && joinDir(dir, path)
  if (!file || !setOf(project.paths).has(file)) return null
  const text = await readText(project, ".", file)
  return /\.sh$/.test(file) || /^#!.*sh\b/.test(text)
    ? [{ name: posix.parse(file).name, file, dir, scripts: [text] }]
    : null
}

async function followCall(call: Call, project: Project) {
  // A build tool's wrapper is a shell script, and must not be read as one.
  if (TOOLCHAINS.some(({ ci }) => ci?.tools?.some((tool) => tool.command.test(call.words.join(" "))))) return null
  for (const { ci } of TOOLCHAINS) {
    const followed = await ci?.follow?.(call, project)
    if (followed) return followed
  }
  return followFile(call, project)
}

export const isCheck = ({ kind }: Command) => kind === "test" || kind === "lint"

/** With two checks in one run, the failure of the first would hide the second. */
function canRunWhole(commands: Command[], dir: string) {
  const checks = commands.filter(isCheck)
  const isSafe = commands.every(({ kind, obstacle }) => kind !== "setup" && kind !== "unknown" && !obstacle)
  return isSafe && checks.length <= 1 && checks.every((check) => check.dir === dir)
}

async function unitsOfCall(command: ShellCommand, origin: Origin, project: Project): Promise<Unit[]> {
  const { words, written, env: own } = bare(command)
  const env = pickBy({ ...origin.env, ...own }, (value, name) => !CI_ONLY.test(String(name)) && /^[^$`]+$/.test(value))
  const call = { words, dir: origin.dir, env: env as Call["env"] }
  const followed = origin.callers.length < DEEPEST && origin.budget.left-- > 0 ? await followCall(call, project) : null
  if (!followed) return [{ commands: [classify(call, written, origin, project)] }]

  const units: Unit[] = []
  for (const { name, file, dir, scripts, check, calledWith } of followed) {
    if (origin.callers.some((caller) => caller.name === name && caller.file === file)) continue
    const callers = [...origin.callers, { name, file }]
    const inner = { ...origin, dir, env: call.env, files: uniq([...origin.files, file]), callers }
    const parts: Unit[] = []
    for (const script of scripts) parts.push(...(await unitsOfText(script, inner, project)))
    const commands = parts.flatMap((part) => part.commands)
    const script = check && { ...check, ...(Object.keys(env).length > 0 && { env: call.env }) }
    units.push(...(script && canRunWhole(commands, dir) ? [{ commands, script, calledWith }] : parts))
  }
  return units
}

/** What a shell's text must pass. A command whose failure it puts up with is left out. */
async function unitsOfText(text: string, origin: Origin, project: Project): Promise<Unit[]> {
  // An expression of GitHub's is one unknown word, whatever it holds.
  const commands = splitShell(text.replaceAll("\r\n", "\n").replace(/\$\{\{[^]*?\}\}/g, "$${…}"))
  const units: Unit[] = []
  let { dir, env } = origin
  let variables = env
  const outerDirs: string[] = []
  let depth = 0
  for (const [index, command] of commands.entries()) {
    for (const keyword of command.keywords) {
      if (["if", "while", "until"].includes(keyword)) depth++
      if (["fi", "done", "esac"].includes(keyword)) depth--
      if (keyword === "(") outerDirs.push(dir)
      if (keyword === ")") dir = outerDirs.pop() ?? dir
    }
    const filled = expand(command, variables)
    const [program, ...rest] = filled?.words ?? []
    if (program === "for" || program === "case") depth++
    if (program === "pushd") outerDirs.push(dir)
    if (program === "popd") dir = outerDirs.pop() ?? dir
    if (!filled || program === "export") {
      const set = { ...command.env, ...splitShell(rest.map(asAssignment).join(" "))[0]?.env }
      variables = depth === 0 ? { ...variables, ...set } : variables
      if (filled && depth === 0) env = { ...env, ...set }
    } else if (program === "cd" || program === "pushd") {
      const [to = "~"] = rest
      dir = to === "-" ? origin.dir : /^[/~]/.test(to) ? to : joinDir(dir, to)
    } else if (isStep(command, outerDirs.length > 0) && !isForgiven(commands, index)) {
      const obstacle = origin.obstacle ?? (depth > 0 ? "CI runs it under a condition of the shell" : undefined)
      units.push(...(await unitsOfCall({ ...filled, env: command.env }, { ...origin, dir, env, obstacle }, project)))
    }
  }
  return units
}

/** Not a condition, a job in the background, or a pattern of `case`. */
const isStep = ({ keywords, words, end }: ShellCommand, inBrackets: boolean) =>
  // The second half of `[[ a && b ]]` reads as a command of its own.
  (words.at(-1) !== "]]" || words[0] === "[[") &&
  !/^(if|elif|while|until|!)$/.test(keywords.at(-1) ?? "") &&
  end !== "&" &&
  (end !== ")" || inBrackets)

const asAssignment = (word: string) => word.replace(/(?<==)[^]*/, quote)

/** `a || true` passes whatever `a` does, and `a || exit 1` does not. What follows `||` or `|` is no step of its own. */
function isForgiven(commands: ShellCommand[], index: number) {
  if (["||", "|"].includes(commands[index - 1]?.end ?? "")) return true
  const last = commands.findIndex(({ end }, at) => at >= index && end !== "&&" && end !== "|")
  if (commands[last]?.end !== "||") return false
  const fallback = commands.slice(last + 1)
  const lineEnd = fallback.findIndex(({ end }) => end === "\n" || end === "")
  return !fallback.slice(0, lineEnd + 1 || undefined).some(({ words }) => /^(exit(?! 0)|false)/.test(words.join(" ")))
}

export const unitsOf = (text: string, start: Omit<Origin, "callers" | "budget">, project: Project) =>
  unitsOfText(text, { ...start, callers: [], budget: { left: MOST_CALLS } }, project)

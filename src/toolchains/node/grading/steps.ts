/** Takes a check apart into the commands that it comes down to, through scripts, hooks and launchers. */
import { posix } from "node:path"
import { quote, type ShellCommand, splitShell } from "../../../base/shell-line"
import type { Check } from "../../../protocol/checks"
import { stringsOf, tableOf } from "../../shared/manifests"
import { joinDir, readText } from "../../shared/packages"
import type { Project } from "../../toolchain"
import { ci } from "../ci"
import { followScript } from "../follow"
import { readPackageJson } from "../manifest"

export interface Word {
  plain: string
  /** For a shell, which may expand it. */
  written: string
}

export interface Step {
  /** What is not known to be something else may be a test. */
  kind: "test" | "lint" | "build"
  dir: string
  env: Record<string, string>
  words: Word[]
}

interface Setting extends Pick<Step, "dir" | "env"> {
  project: Project
  /** The scripts that led here. */
  callers: string[]
}

const DEEPEST = 8
const LINT_SCRIPT = /^(pre|post)?(lint|format|prettier|type-?check|types|check[:-](types|format))([:-]|$)/
const BUILD_SCRIPT = /^(pre|post)?(build|compile|bundle|clean|generate|codegen)(?!.*test)([:-]|$)/
const MOVES_FILES = /^(rm|rimraf|del|del-cli|mkdir|mkdirp|cp|cpy|shx)( |$)/
const ONLY_REPORTS = /^(echo |(c8|nyc) (report|merge|check-coverage)|codecov|coveralls)/
const COVERED_PROGRAM = /^(node|tsx|ts-node|_?mocha|jest|vitest|ava|tape?|uvu|jasmine|npm|pnpm|yarn|npx|cross-env)$/
const CHANGES_SHELL = /^(export|set|unset|source|\.|exit|exec|trap|pushd|eval)$/

export const wordOf = (plain: string): Word => ({ plain, written: quote(plain) })
export const textOf = (words: Word[]) => words.map(({ plain }) => plain).join(" ")

/** Without the programs that only start the rest, or measure its coverage. */
function withoutLaunchers(step: Step, loadedByNyc: string[]): Step {
  const [first, ...rest] = step.words
  const text = textOf(step.words)
  const from = (index: number, env = step.env) =>
    withoutLaunchers({ ...step, env, words: step.words.slice(index) }, loadedByNyc)
  if (!first) return step
  const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(first.plain) ?? []
  if (name) return from(1, { ...step.env, [name]: value })
  const launcher = /^(cross-env|env|npx( --no-install)?|(pnpm|yarn) exec|npm exec --) (?!-)/.exec(text)?.[0]
  if (launcher) return from(launcher.trim().split(" ").length)
  const installed = /^(?:\.\/)?node_modules\/\.bin\/([\w-]+)$/.exec(first.plain)?.[1]
  if (installed) return withoutLaunchers({ ...step, words: [wordOf(installed), ...rest] }, loadedByNyc)
  if (!/^(c8|nyc) /.test(text)) return step
  const isLoaded = (at: number) => /^(-i|--require)$/.test(step.words[at - 1]?.plain ?? "")
  const covered = step.words.findIndex(({ plain }, at) => COVERED_PROGRAM.test(plain) && !isLoaded(at))
  if (covered < 0) return step
  const named = step.words.slice(0, covered).flatMap(({ plain }, at) => (isLoaded(at) ? plain : []))
  const options = [...(first.plain === "nyc" ? loadedByNyc : []), ...named].map((module) => `--require ${module}`)
  const NODE_OPTIONS = [step.env.NODE_OPTIONS ?? "$NODE_OPTIONS", ...options].join(" ")
  return from(covered, options.length > 0 ? { ...step.env, NODE_OPTIONS } : step.env)
}

/** Such as a compiler, which the tests need without nyc too. */
async function modulesOfNyc(project: Project, dir: string) {
  const settingsIn = async (name: string) => readPackageJson(await readText(project, dir, name))
  const { nyc } = await settingsIn("package.json")
  const all = [tableOf(nyc), await settingsIn(".nycrc"), await settingsIn(".nycrc.json")]
  return stringsOf(all.flatMap((settings) => settings.require))
}

function kindOf(text: string, { callers }: Setting): Step["kind"] {
  // The compiler writes its output with `--build` too.
  if (/^tsc (?!.*--noEmit)/.test(text)) return "build"
  const known = ci.tools?.find(({ command }) => command.test(text))?.kind
  if (known) return known
  const script = callers.at(-1) ?? ""
  if (ONLY_REPORTS.test(text) || LINT_SCRIPT.test(script)) return "lint"
  return MOVES_FILES.test(text) || BUILD_SCRIPT.test(script) ? "build" : "test"
}

/** What npm would tell a script. */
async function variablesFor(project: Project, dir: string, script: string) {
  const { name, version } = readPackageJson(await readText(project, dir, "package.json"))
  const all = { npm_lifecycle_event: script, npm_package_name: name, npm_package_version: version }
  return Object.fromEntries(Object.entries(all).filter((one): one is [string, string] => typeof one[1] === "string"))
}

async function stepsOfCommand(given: Step, setting: Setting): Promise<Step[]> {
  const { project, callers } = setting
  const step = withoutLaunchers(given, await modulesOfNyc(project, given.dir))
  const text = textOf(step.words)
  // Of commands that run side by side, one may serve the others.
  const canFollow = callers.length < DEEPEST && !/^concurrently |\s(--race|-r)\b|[$`]/.test(text)
  const call = { ...step, words: step.words.map(({ plain }) => plain) }
  const followed = canFollow ? await followScript(call, project) : null
  if (!followed || followed.some(({ check }) => check?.ecosystem === "ci"))
    return [{ ...step, kind: kindOf(text, setting) }]
  const steps: Step[] = []
  for (const { name, dir, scripts, check } of followed) {
    const env = { ...step.env, ...(check && (await variablesFor(project, dir, name))) }
    const inner = { project, dir, env, callers: [...callers, check ? name : (callers.at(-1) ?? "")] }
    for (const script of scripts) steps.push(...(await stepsOfText(script, inner)))
  }
  return steps
}

const isPlain = ({ keywords, end, words: [program] }: ShellCommand) =>
  keywords.length === 0 && ["&&", ";", "\n", ""].includes(end) && !!program && !CHANGES_SHELL.test(program)

async function stepsOfText(text: string, setting: Setting): Promise<Step[]> {
  const commands = splitShell(text)
  let { dir } = setting
  if (/[<>]/.test(text) || !commands.every(isPlain)) {
    const words = ["bash", "-c", text].map(wordOf)
    return [{ kind: kindOf("", setting), dir, env: setting.env, words }]
  }
  const steps: Step[] = []
  for (const command of commands) {
    const words = command.words.map((plain, at) => ({ plain, written: command.written[at] ?? plain }))
    const env = { ...setting.env, ...command.env }
    if (command.words[0] === "cd") dir = joinDir(dir, command.words[1] ?? ".")
    else steps.push(...(await stepsOfCommand({ kind: "test", dir, env, words }, setting)))
  }
  return steps
}

export function stepsOf({ shell, command, args, dir, env = {} }: Check, project: Project) {
  const text = shell ? command : [command, ...args].map(quote).join(" ")
  return stepsOfText(text, { project, dir, env, callers: [] })
}

/** The step as a line for a shell that starts in the folder `from`. */
export function lineOf({ dir, env, words }: Step, from: string) {
  const value = (text: string) => (text.includes("$") ? `"${text.replace(/["\\]/g, "\\$&")}"` : quote(text))
  const variables = Object.entries(env).map(([name, text]) => `${name}=${value(text)}`)
  const command = [...variables, ...words.map(({ written }) => written)].join(" ")
  if (dir === from) return command
  return `(cd ${quote(posix.relative(`/${from}`, `/${dir}`))} && PATH="$PWD/node_modules/.bin:$PATH" && ${command})`
}

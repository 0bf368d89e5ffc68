/** The commands of tox's environments. tox itself is never run, since it installs. */
import { posix } from "node:path"
import { uniq } from "es-toolkit"
import { quote } from "../../base/shell-line"
import type { Call, Followed } from "../known-checks"
import { parseToml, stringsOf, tableOf } from "../shared/manifests"
import { joinDir, readText } from "../shared/packages"
import type { Project } from "../toolchain"

interface Settings {
  defaults: string[]
  environment(name: string): { commands: string[]; dir?: string }
}

const MOST_NAMES = 200

/** `py{38,39}-a, lint` is three names. */
function namesIn(list: string): string[] {
  const expand = (name: string): string[] => {
    const [, before, choices, after] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(name) ?? []
    if (choices === undefined) return [name]
    const rests = expand(after ?? "")
    return choices
      .split(",")
      .flatMap((one) => rests.map((rest) => before + one.trim() + rest))
      .slice(0, MOST_NAMES)
  }
  return (list.match(/(?:\{[^}]*\}|[^\s,{])+/g) ?? []).flatMap(expand)
}

/** Python's INI, in which an indented line continues a value. */
function readIni(text: string) {
  const sections = new Map<string, Map<string, string>>()
  const plain = text
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \t]*[#;].*/gm, "")
    .replace(/\\\n\s*/g, " ")
  for (const section of plain.split(/^\[/m).slice(1)) {
    const values = section.matchAll(/^(\w+)[ \t]*[=:](.*(?:\n+[ \t].*)*)/gm)
    const entries = [...values].map(
      ([, key = "", value = ""]) => [key.toLowerCase().replace("_", ""), value.trim()] as const,
    )
    sections.set(section.slice(0, section.indexOf("]")), new Map(entries))
  }
  return sections
}

function fromIni(text: string): Settings {
  const sections = readIni(text)
  function environment(name: string) {
    const own = [...sections].find(([title]) => title.startsWith("testenv:") && namesIn(title.slice(8)).includes(name))
    const valueOf = (key: string) =>
      (own?.[1].get(key) ?? sections.get("testenv")?.get(key))?.replace(
        /\{\[([^\]]+)\](\w+)\}/g,
        (whole, title: string, other: string) => {
          return sections.get(title)?.get(other.replace("_", "")) ?? whole
        },
      )
    const factors = name.split("-")
    const holds = (factor: string) => factors.includes(factor.replace("!", "")) !== factor.startsWith("!")
    const commands = (valueOf("commands") ?? "").split("\n").flatMap((line) => {
      const [, condition, command = ""] = /^\s*(?:([\w.,!{}-]+):\s+)?(.*)/.exec(line) ?? []
      return !condition || namesIn(condition).some((one) => one.split("-").every(holds)) ? command : []
    })
    return { commands, dir: valueOf("changedir") }
  }
  return { defaults: namesIn((sections.get("tox") ?? sections.get("tox:tox"))?.get("envlist") ?? "py"), environment }
}

const dedent = (text: string) => text.replace(new RegExp(`^${/^[ \t]*(?=\[)/m.exec(text)?.[0] ?? ""}`, "gm"), "")

function fromToml(table: Record<string, unknown>): Settings {
  if (typeof table.legacy_tox_ini === "string") return fromIni(dedent(table.legacy_tox_ini))
  const wordsOf = (word: unknown) => (typeof word === "string" ? [word] : stringsOf(tableOf(word).default))
  function environment(name: string) {
    const { commands, change_dir } = { ...tableOf(table.env_run_base), ...tableOf(tableOf(table.env)[name]) }
    const lists = Array.isArray(commands) ? commands.filter((one): one is unknown[] => Array.isArray(one)) : []
    const quoted = (word: string) => (word.includes("{") ? word : quote(word))
    const lines = lists.map((list) => list.flatMap(wordsOf).map(quoted).join(" "))
    return { commands: lines, dir: stringsOf([change_dir])[0] }
  }
  return { defaults: stringsOf(table.env_list ?? ["py"]), environment }
}

export async function toxFile(project: Project, dir: string): Promise<(Settings & { file: string }) | null> {
  for (const name of ["tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"]) {
    const text = await readText(project, dir, name)
    if (!(name === "tox.toml" ? /\S/ : /^\[(testenv|tool\.tox)/m).test(text)) continue
    const table = name.endsWith(".toml") && parseToml(text)
    const settings = table ? fromToml(name === "tox.toml" ? table : tableOf(tableOf(table.tool).tox)) : fromIni(text)
    return { ...settings, file: posix.join(dir, name) }
  }
  return null
}

/** What only tox knows becomes a variable with no value. */
const substitute = (text: string) =>
  text
    .replace(/\{(toxinidir|tox_root)\}/g, ".")
    .replace(/\{env_?python\}/g, "python")
    .replace(/\{env_?bin_?dir\}(\/|\{\/\})/g, "")
    .replace(/\{\/\}/g, "/")
    .replace(/\{(?:posargs|env:\w+(?=:)|tty:[^:}]*):?([^{}]*)\}|\[\]/g, "$1")
    .replace(/\{(\w+)[^{}]*\}/g, "$$$1")

export async function followTox({ words, dir, env }: Call, project: Project): Promise<Followed[] | null> {
  const settings = await toxFile(project, dir)
  const line = words.join(" ").replace(/ -- .*/, "")
  if (!settings || / (-c|--conf|-m|-f)\b/.test(line)) return null
  if (/ (--notest|list|config|--version)\b/.test(line)) return []
  const asked = [...line.matchAll(/ -e[ =]?(\S+)/g)].map((match) => match[1]).join() || (env.TOXENV ?? env.TOX_ENV)
  const names = asked && asked !== "ALL" ? namesIn(asked) : settings.defaults
  return uniq(names).map((name) => {
    const { commands, dir: own = "." } = settings.environment(name)
    // A dash in front lets a command fail.
    const scripts = commands.filter((command) => !/^\s*[-!]/.test(command)).map(substitute)
    return { name, file: settings.file, dir: joinDir(dir, substitute(own)), scripts }
  })
}

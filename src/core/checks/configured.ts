import { posix, win32 } from "node:path"
import { minimatch } from "minimatch"
import { ParallaxError } from "../../base/errors"
import { type Check, commandLine } from "../../protocol/checks"
import type { ConfiguredCheck } from "../../protocol/config"
import { joinDir } from "../../toolchains/shared/packages"

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
const QUOTED = /"([^"]*)"|'([^']*)'/g
const SHELL_SYNTAX = /[|&;<>`\n]|\$[({\w]|^\w+=|^[(!]/

/** Quotes group words. Where no shell is needed, a backslash is an ordinary character, so Windows paths survive. */
function readCommand(given: string | string[]): Pick<Check, "command" | "args" | "shell"> {
  if (typeof given !== "string") return { command: given[0] ?? "", args: given.slice(1) }
  const line = given.trim().replaceAll("\r\n", "\n")
  const unquoted = line.replace(QUOTED, "_")
  if (SHELL_SYNTAX.test(unquoted)) return { command: line, args: [], shell: true }
  if (/["']/.test(unquoted))
    throw new ParallaxError(`The check "${line}" in .parallax/config.json has an unclosed quote.`, "INVALID_INPUT")
  return readCommand((line.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2")))
}

function insideRoot(base: string, path: string, field: string) {
  const joined = joinDir(base, path)
  if (!win32.isAbsolute(path) && !/^\.\.(\/|$)|^[a-z]:/i.test(joined)) return joined
  throw new ParallaxError(
    `A check's "${field}" in .parallax/config.json is "${path}". Use a relative path that stays inside the project.`,
    "INVALID_INPUT",
  )
}

export function toChecks(configured: ConfiguredCheck[]) {
  const ids = new Set<string>()
  return configured.map(({ name, command: given, cwd, files, junit }) => {
    const call = readCommand(given)
    if (!call.command)
      throw new ParallaxError(
        `A check in .parallax/config.json has an empty "command". Name a program.`,
        "INVALID_INPUT",
      )
    const dir = insideRoot(".", cwd ?? ".", "cwd")
    if (junit) insideRoot(dir, junit, "junit")

    const base = `${dir}:configured:${name ?? commandLine(call)}`
    let id = base
    for (let repeat = 2; ids.has(id); repeat++) id = `${base}:${repeat}`
    ids.add(id)

    const check: Check = { id, ...call, dir, ecosystem: "configured", runsTests: true, ...(junit && { junit }) }
    return { check, covers: (path: string) => !files || matchesGlobs(path, files) }
  })
}

function matchesGlobs(path: string, globs: string[]) {
  function matches(glob: string) {
    const pattern = glob.replace(/\/$/, "/**").replace(/^\.\//, "")
    return [path, posix.basename(path)].some((name) => minimatch(name, pattern, { dot: true }))
  }
  const included = globs.filter((glob) => !glob.startsWith("!"))
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1))
  return (included.some(matches) || (included.length === 0 && excluded.length > 0)) && !excluded.some(matches)
}

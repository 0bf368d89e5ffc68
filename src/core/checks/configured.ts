import { posix, win32 } from "node:path"
import { minimatch } from "minimatch"
import { ParallaxError } from "../../base/errors"
import { type Check, commandLine } from "../../protocol/checks"
import type { ConfiguredCheck } from "../../protocol/config"
import { joinDir } from "../../toolchains/shared/packages"

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
const QUOTED = /"([^"]*)"|'([^']*)'/g

function refuse(command: string, fault: string): never {
  throw new ParallaxError(
    `The check "${command}" in .parallax/config.json ${fault}, but no shell runs it. ` +
      `Put it in a script and name that, or give the command as a list of words.`,
    "INVALID_INPUT",
  )
}

/** Quotes group words. A backslash is an ordinary character, so Windows paths survive. */
function splitCommand(command: string) {
  const unquoted = command.replace(QUOTED, "_")
  if (/["']/.test(unquoted)) refuse(command, "has an unclosed quote")
  const operator = /&&|\|\||[|&;<>`]|\$[({\w]\w*/.exec(unquoted)?.[0]
  if (operator) refuse(command, `uses the shell syntax ${operator}`)
  if (unquoted.includes("\n")) refuse(command, "has several lines")
  if (/^\w+=/.test(unquoted)) refuse(command, "sets a variable")
  return (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"))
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
    const [command, ...args] = typeof given === "string" ? splitCommand(given.trim()) : given
    if (!command)
      throw new ParallaxError(
        `A check in .parallax/config.json has an empty "command". Name a program.`,
        "INVALID_INPUT",
      )
    const dir = insideRoot(".", cwd ?? ".", "cwd")
    if (junit) insideRoot(dir, junit, "junit")

    const base = `${dir}:configured:${name ?? commandLine({ command, args })}`
    let id = base
    for (let repeat = 2; ids.has(id); repeat++) id = `${base}:${repeat}`
    ids.add(id)

    const check: Check = { id, command, args, dir, ecosystem: "configured", runsTests: true, ...(junit && { junit }) }
    return { check, covers: (path: string) => !files || matchesGlobs(path, files) }
  })
}

function matchesGlobs(path: string, globs: string[]) {
  const matches = (glob: string) =>
    [path, posix.basename(path)].some((name) => minimatch(name, glob.replace(/^\.\//, ""), { dot: true }))
  const included = globs.filter((glob) => !glob.startsWith("!"))
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1))
  return (included.some(matches) || (included.length === 0 && excluded.length > 0)) && !excluded.some(matches)
}

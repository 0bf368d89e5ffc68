/** The commands of the targets that a call of make or just names. They are run one by one, never through it. */
import { posix } from "node:path"
import type { Call, Followed } from "../known-checks"
import { joinDir, readText } from "../shared/packages"
import { setOf } from "../shared/path-index"
import type { Project } from "../toolchain"

const FILES = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
])
const VARIABLE = /^(?:export +)?(\w+)[ \t]*(?::{1,2}|[?+])?=[ \t]*(.*)$/gm
const RULE = /^@?([\w./-][^:=\n#]*)::?(?!=)([^\n#]*).*((?:\n+[ \t].*)*)/gm
const DEEPEST = 5

/** A variable that is computed, or set in more than one place, stays unknown. */
function withVariables(text: string, given: Call["env"]) {
  const values = new Map<string, string | null>()
  for (const [, name = "", value = ""] of text.matchAll(VARIABLE))
    values.set(name, values.has(name) ? null : value.replace(/\s*#.*/, "").replace(/^(["'])(.*)\1$/, "$2"))
  for (const [name, value] of Object.entries({ MAKE: "make", CURDIR: ".", ...given })) values.set(name, value)
  const fill = (part: string, depth = 0): string =>
    part.replace(/\$[({](\w+)[)}]|\{\{\s*(\w+)\s*\}\}/g, (_, make?: string, just?: string) => {
      const name = make ?? just ?? ""
      const value = values.get(name)
      return typeof value === "string" && depth < DEEPEST ? fill(value, depth + 1) : `$${name}`
    })
  return fill
}

export async function followTargets({ words, dir: from }: Call, project: Project): Promise<Followed[] | null> {
  const [program = "", ...rest] = words
  const dir = joinDir(from, rest.includes("-C") ? (rest[rest.indexOf("-C") + 1] ?? "") : "")
  const name = FILES.get(program)?.find((one) => setOf(project.paths).has(posix.join(dir, one)))
  if (!name || rest.some((word) => /^(-[fndC].+|-[fnd]|--(file|justfile|directory|dry-run).*)$/.test(word))) return null
  const text = (await readText(project, dir, name)).replaceAll("\r\n", "\n").replace(/\\\n\s*/g, " ")
  const given = rest.filter((word, at) => !/^(-|\d+$|\$)/.test(word) && rest[at - 1] !== "-C")
  const settings = given.filter((word) => word.includes("="))
  const fill = withVariables(
    text,
    Object.fromEntries(settings.map((word) => word.split(/=(.*)/, 2) as [string, string])),
  )
  const rules = [...text.matchAll(RULE)].map(([, names = "", needs = "", recipe = ""]) => ({
    names: names
      .trim()
      .split(/\s+/)
      .slice(0, program === "just" ? 1 : undefined),
    needs,
    recipe,
  }))
  const has = (target: string) => rules.some(({ names }) => names.includes(target))
  const named = given.filter((word) => !settings.includes(word))
  const first = rules.flatMap(({ names }) => names).filter((target) => !target.startsWith("."))
  const targets = named.length > 0 ? named : first.slice(0, 1)
  if (targets.length === 0 || !targets.every(has)) return null
  return targets.map((target) => {
    const own = rules.filter(({ names }) => names.includes(target))
    const before = own.flatMap(({ needs }) => fill(needs).split(/\s+/)).filter(has)
    // A dash in front lets a line fail.
    const lines = own
      .flatMap(({ recipe }) => recipe.split("\n"))
      .filter((line) => !/^[\s@+]*(-|\$\((info|warning) )/.test(line))
    const commands = lines.map((line) =>
      fill(line)
        .replace(/^[\s@+]*/, "")
        .replaceAll("$$", "$"),
    )
    const scripts = [...before.map((other) => [program, other, ...settings].join(" ")), ...commands]
    return { name: target, file: posix.join(dir, name), dir, scripts }
  })
}

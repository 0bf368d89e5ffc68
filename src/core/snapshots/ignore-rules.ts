import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { minimatch } from "minimatch"
import { gitIn, splitNul } from "../../base/git"
import { stampOf, statOf, textOf } from "./disk"
import type { Repository } from "./repository"

/** One line of an ignore file. A rule that holds at any depth begins with `**`. */
type Rule = { negated: boolean; names: string[]; foldersOnly: boolean }

const configHome = () => process.env.XDG_CONFIG_HOME || join(homedir(), ".config")

/** Changes when the setting that names the global excludes file may have. */
export async function configStamp(repository: Repository | null) {
  const files = [join(homedir(), ".gitconfig"), join(configHome(), "git", "config")]
  if (repository) files.push(join(repository.commonDir, "config"))
  return (await Promise.all(files.map(async (file) => `${file} ${stampOf(await statOf(file))}`))).join()
}

export async function findGlobalExcludes(root: string, repository: Repository | null) {
  const git = repository?.git ?? gitIn(root, {})
  const [file] = splitNul(await git(["config", "-z", "--path", "--get", "core.excludesFile"], { okCodes: [0, 1, 128] }))
  return file ? resolve(repository?.top ?? root, file) : join(configHome(), "git", "ignore")
}

/** The rules that git would not find in the root by itself, rewritten to hold from there, weakest first. */
export async function outsideRules(globalFile: string, outer: Repository | null, nested: Map<string, Repository>) {
  const global = await readRules(globalFile)
  const rules = outer ? ((await rulesFromAbove(global, outer)) ?? global) : global
  const lines = rules.map((rule) => format(rule, ""))
  for (const [folder, { commonDir }] of nested) {
    for (const rule of await readRules(join(commonDir, "info", "exclude")))
      lines.push(format(rule, literalRule(folder)))
  }
  return lines.join("\n")
}

/** A rule that matches this path alone. */
export const literalRule = (path: string) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}`

/** Null when the repository ignores the root itself: obeying it would leave every snapshot empty. */
async function rulesFromAbove(global: Rule[], { top, descent, commonDir }: Repository) {
  let rules = [...global, ...(await readRules(join(commonDir, "info", "exclude")))]
  let folder = top
  for (const name of descent) {
    rules = [...rules, ...(await readRules(join(folder, ".gitignore")))].flatMap((rule) =>
      remainders(rule.names, name).map((names) => ({ ...rule, names })),
    )
    if (rules.findLast(({ names }) => names.length === 0)?.negated === false) return null
    rules = rules.filter(({ names }) => names.length > 0)
    folder = join(folder, name)
  }
  const ignoresAll = rules.some(({ negated, names }) => !negated && /^(\*\*\/)?\*\*?$/.test(names.join("/")))
  return descent.length > 0 && ignoresAll && rules.every(({ negated }) => !negated) ? null : rules
}

/** What is left of a pattern inside the folder `name`. An empty remainder matches the folder itself. */
function remainders(names: string[], name: string): string[][] {
  const [first, ...rest] = names
  if (first === undefined) return [[]]
  if (first === "**") return [names, ...remainders(rest, name)]
  const options = { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true }
  return minimatch(name, first, options) ? [rest] : []
}

async function readRules(file: string): Promise<Rule[]> {
  const lines = (await textOf(file)).replace(/^\uFEFF/, "").split(/\r?\n/)
  return lines.flatMap((line) => {
    const negated = line.startsWith("!")
    const pattern = line.slice(negated ? 1 : 0).replace(/(?<=^|[^\\ ]|\\ ) +$/, "")
    const names = pattern.split("/").filter(Boolean)
    if (line.startsWith("#") || names.length === 0) return []
    const isAnchored = pattern.slice(0, -1).includes("/")
    return { negated, names: isAnchored ? names : ["**", ...names], foldersOnly: pattern.endsWith("/") }
  })
}

function format({ negated, names, foldersOnly }: Rule, prefix: string) {
  // Git matches a bare name much faster than the same name after `**/`.
  const isBare = !prefix && names.length === 2 && names[0] === "**"
  const pattern = isBare ? names[1]?.replace(/^[#!]/, "\\$&") : `${prefix}/${names.join("/")}`
  return `${negated ? "!" : ""}${pattern}${foldersOnly ? "/" : ""}`
}

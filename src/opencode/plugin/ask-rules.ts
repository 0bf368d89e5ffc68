import { uniq } from "es-toolkit"
import { braceExpand } from "minimatch"
import { LIMITS } from "../../base/limits"
import type { OpenCodeConfig, Permissions } from "./opencode"
import { rulesFor } from "./permissions"

type Rule = [pattern: string, action: string]

/** OpenCode denies these agents' edits by a rule of its own, which ours would come after. */
const READ_ONLY_AGENTS = ["plan", "explore", "title", "summary", "compaction"]

/**
 * A glob as OpenCode's wildcards, relative to `folder`. Their `*` crosses slashes and they have no character classes,
 * so they may match more files than the glob, and never fewer.
 */
export function wildcardsOf(glob: string, folder: string): string[] {
  const cleaned = glob
    .replaceAll("\\", "/")
    .replace(/^\.?\//, "")
    .replace(/\/$/, "/**")
  const prefix = folder ? `${folder}/` : ""
  // Each of these at least doubles the wildcards.
  if (cleaned.split(/\*\*\/|\{/).length - 1 > LIMITS.patternForks) return [`${prefix}*`]
  const wildcards = braceExpand(cleaned).flatMap((pattern) => {
    const plain = pattern.replace(/[?*+@!]\([^)]*\)/g, "*").replace(/\[[^\]]+\]/g, "?")
    const [first = "", ...rest] = (plain.includes("/") ? plain : `**/${plain}`).split("**/")
    return rest.reduce((heads, part) => heads.flatMap((head) => [head + part, `${head}*/${part}`]), [first])
  })
  return uniq(wildcards.map((wildcard) => (prefix + wildcard).replace(/\*+/g, "*")))
}

/** Wildcards for exactly the paths that match both. */
function intersection(a: string, b: string): string[] {
  const known = new Map<string, string[]>()
  function from(i: number, j: number): string[] {
    const key = `${i} ${j}`
    if (!known.has(key)) known.set(key, uniq(step(i, j).map((one) => one.replace(/^\*+/, "*"))))
    return known.get(key) ?? []
  }
  function step(i: number, j: number): string[] {
    const [x, y] = [a[i], b[j]]
    const after = (head: string, tails: string[]) => tails.map((tail) => head + tail)
    if (x === "*" && y === "*") return after("*", [...from(i + 1, j), ...from(i, j + 1)])
    if (x === "*") return [...from(i + 1, j), ...(y ? after(y, from(i, j + 1)) : [])]
    if (y === "*") return [...from(i, j + 1), ...(x ? after(x, from(i + 1, j)) : [])]
    if (!x || !y) return x === y ? [""] : []
    return x === y || x === "?" || y === "?" ? after(x === "?" ? y : x, from(i + 1, j + 1)) : []
  }
  return a === "*" ? [b] : from(0, 0)
}

const editRulesOf = (permissions: Permissions | string = {}): Rule[] =>
  rulesFor(typeof permissions === "string" ? { "*": permissions } : permissions, "edit").flatMap((rules) =>
    Object.entries(rules),
  )

/**
 * Makes every agent ask before it edits these files. The last matching rule wins, so each `allow` is followed by an
 * `ask` for its own part of them, and every `deny` keeps all the reach that it had.
 */
export function askBeforeEdits(config: OpenCodeConfig, wildcards: string[]) {
  for (const [name, agent] of Object.entries(wildcards.length > 0 ? (config.agent ?? {}) : {})) {
    const byDefault: Rule[] = READ_ONLY_AGENTS.includes(name) ? [] : [["*", "allow"]]
    const theirs = [...byDefault, ...editRulesOf(config.permission), ...editRulesOf(agent?.permission)]
    const rules = new Map<string, string>()
    function add(pattern: string, action: string) {
      // A pattern that comes again moves to the end.
      rules.delete(pattern)
      rules.set(pattern, action)
    }
    for (const [pattern, action] of theirs) {
      add(pattern, action)
      if (action === "allow")
        for (const part of wildcards.flatMap((one) => intersection(pattern, one))) add(part, "ask")
    }
    if (!agent || theirs.every(([, action]) => action !== "allow")) continue
    const { edit: _replaced, ...others } = agent.permission ?? {}
    agent.permission = { ...others, edit: Object.fromEntries(rules) }
  }
}

/** Recognises, from the text alone, a test file that only gained tests. When in doubt, it did not. Pure. */
import { hunksOf } from "../content"

const OPENS_TEST = /^(?:(?:test|it|describe|suite)(?:\.each\b|\()|(?:async )?def test|class Test|func Test)/
const BELONGS_TO_TEST = /^(?:[)}\]]|\/\/|#|@pytest\.mark\.parametrize\b)/
const CHOOSES_TESTS = /\bonly\b|\bskip|\bxfail\b|\bexit\b|\bTestMain\b/i
const NAMED_IMPORT = [
  /^import \{(?<names>[\w$, ]+)\} from (?<from>\S+?);?$/,
  /^const \{(?<names>[\w$, ]+)\} = require\((?<from>\S+)\);?$/,
  /^from (?<from>[\w.]+) import (?<names>[\w, ]+)$/,
]

const isBlank = (line: string) => line.trim() === ""
const indentOf = (line: string) => line.length - line.trimStart().length

function importIn(line: string) {
  const { names, from } = NAMED_IMPORT.map((pattern) => pattern.exec(line.trim())?.groups).find(Boolean) ?? {}
  return names && !/\bas\b/.test(names) ? { from, names: names.split(/[, ]+/).filter(Boolean) } : null
}

/** An import that keeps its module and names, or a new one whose names the file did not use. */
function onlyImportsMore(line: string, was: string | undefined, before: string) {
  const [has, had] = [importIn(line), was === undefined ? null : importIn(was)]
  if (!has) return false
  if (was !== undefined && (!had || had.from !== has.from || had.names.some((name) => !has.names.includes(name))))
    return false
  const words = new Set(before.split(/[^\w$]+/))
  return has.names.every((name) => had?.names.includes(name) || !words.has(name))
}

function isBalanced(text: string) {
  let depth = 0
  for (const [bracket] of text.replace(/(["'`])(?:\\.|(?!\1).)*\1/g, "").matchAll(/[()[\]{}]/g)) {
    depth += "([{".includes(bracket) ? 1 : -1
    if (depth < 0) return false
  }
  return depth === 0
}

/** `next` is the line that follows them, which must not become part of the last one. */
function areWholeTests(lines: string[], next: string, before: string) {
  const indent = indentOf(lines[0] ?? "")
  const outer = lines.filter((line) => indentOf(line) <= indent).map((line) => line.trim())
  const text = lines.join("\n")
  // In Python, a second definition of a name replaces the first.
  const redefines = [...text.matchAll(/\b(?:def|class) \w+\b/g)].some(([name]) => new RegExp(`${name}\\b`).test(before))
  return (
    lines.every((line) => indentOf(line) >= indent) &&
    indentOf(next) <= indent &&
    outer.every((line) => OPENS_TEST.test(line) || BELONGS_TO_TEST.test(line)) &&
    outer.findLastIndex((line) => OPENS_TEST.test(line)) > outer.findLastIndex((line) => line.startsWith("@")) &&
    isBalanced(text) &&
    !CHOOSES_TESTS.test(text) &&
    !redefines
  )
}

export function onlyAddsTests(before: string, after: string) {
  const lines = after.split("\n")
  const hunks = hunksOf(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`, { ignoreWhitespace: false })
  return (
    hunks.length > 0 &&
    hunks.every(({ removed, added, newLine }) => {
      const [gone, gained] = [removed.filter((line) => !isBlank(line)), added.filter((line) => !isBlank(line))]
      if (gone.length > gained.length) return false
      if (gained.every((line, index) => onlyImportsMore(line, gone[index], before))) return true
      const next = lines.slice(newLine - 1 + added.length).find((line) => !isBlank(line)) ?? ""
      return gone.length === 0 && areWholeTests(gained, next, before)
    })
  )
}

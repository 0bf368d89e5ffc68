/** Recognises, from the text alone, a test file that only gained tests. When in doubt, it did not. Pure. */
import { patternOf } from "../../../toolchains"
import { mayHaveInlineTests } from "../../../toolchains/file-kinds"
import { indentOf, isBlank } from "../../../toolchains/shared/text"
import { hunksOf } from "../content"
import { bareCode, patchesShared } from "./patches"

const OPENS_TEST = patternOf(({ tests }) => tests?.opens)
const HOLDS_TEST = patternOf(({ tests }) => tests?.holds)
/** Outside a suite, mocha runs these around the tests of every file. */
const ROOT_HOOK = /^(?:before|after)(?:Each)?\(/m
const BELONGS_TO_TEST = patternOf(({ tests }) => tests?.decorates, /^[)}\]]/)
/** Comments that tell a runner or compiler what to do. */
const DIRECTIVE = /(?:\/\/|\/?\*|#)\s*(?:@\w+-|go:|\+build|!|\[)/
const DECLARATION = [
  /^(?:const|let) (?<name>[\w$]+)(?:: [^=]+)? = (?:require\(""\)|(?:new \w+\(\))?[^(]*?);?$/,
  /^(?:async )?function (?<name>[\w$]+)\(/,
  /^import (?:\* as )?(?<name>[\w$]+)(?: from "";?)?$/,
  /^(?<name>[A-Z][A-Z\d_]*) = [^(]*$/,
]
const CHOOSES_TESTS = /\bonly\b|\bskip|\bxfail\b|\bexit\b|\bTestMain\b/i
const NAMED_IMPORT = [
  /^import \{(?<names>[\w$, ]+)\} from (?<from>\S+?);?$/,
  /^const \{(?<names>[\w$, ]+)\} = require\((?<from>\S+)\);?$/,
  /^from (?<from>[\w.]+) import (?<names>[\w, ]+)$/,
]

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
  return has.names.every((name) => had?.names.includes(name) || isUnused(name, before))
}

const isUnused = (name: string, before: string) =>
  !bareCode(before)
    .split(/[^\w$]+/)
    .includes(name)

/** A constant, a helper function or a whole module, by a name that no old test can mean. */
function declaresNewName(line: string, before: string) {
  const name = DECLARATION.map((pattern) => pattern.exec(line)?.groups?.name).find(Boolean)
  return name !== undefined && isUnused(name, before)
}

function isBalanced(text: string) {
  let depth = 0
  for (const [bracket] of text.matchAll(/[()[\]{}]/g)) {
    depth += "([{".includes(bracket) ? 1 : -1
    if (depth < 0) return false
  }
  return depth === 0
}

/** `next` is the line that follows them, which must not become part of the last one. */
function areWholeTests(added: string[], next: string, before: string) {
  const text = bareCode(added.join("\n"))
  const lines = text.split("\n").filter((line) => !isBlank(line))
  if (DIRECTIVE.test(added.join("\n")) || text.includes("/*")) return false
  if (lines.length === 0) return true
  const indent = indentOf(lines[0] ?? "")
  const outer = lines.filter((line) => indentOf(line) <= indent).map((line) => line.trim())
  const importsMore = (line: string) => onlyImportsMore(line, undefined, before)
  // In Python, a second definition of a name replaces the first.
  const redefines = [...text.matchAll(/\b(?:def|class) \w+\b/g)].some(([name]) => new RegExp(`${name}\\b`).test(before))
  return (
    lines.every((line) => indentOf(line) >= indent) &&
    indentOf(next) <= indent &&
    outer.every(
      (line) =>
        OPENS_TEST.test(line) || BELONGS_TO_TEST.test(line) || declaresNewName(line, before) || importsMore(line),
    ) &&
    outer.findLastIndex((line) => OPENS_TEST.test(line)) >= outer.findLastIndex((line) => line.startsWith("@")) &&
    isBalanced(text) &&
    !CHOOSES_TESTS.test(text) &&
    !redefines
  )
}

const hunksBetween = (before: string, after: string) =>
  hunksOf(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`, { ignoreWhitespace: false })

/** Whether the text ends within a string of several lines, where even a comment is data. */
const endsInString = (text: string) => /`|"{3}(?!")|'{3}/.test(bareCode(text))

export function onlyAddsTests(before: string, after: string, path: string) {
  const lines = after.split("\n")
  const hunks = hunksBetween(before, after)
  return (
    hunks.length > 0 &&
    hunks.every(({ removed, added, newLine }) => {
      const [gone, gained] = [removed.filter((line) => !isBlank(line)), added.filter((line) => !isBlank(line))]
      if (!gone.every((line, index) => onlyImportsMore(gained[index] ?? "", line, before))) return false
      const fresh = gained.slice(gone.length)
      const rest = lines.slice(newLine - 1 + added.length)
      if (endsInString(lines.slice(0, newLine - 1).join("\n"))) return false
      // A function is hoisted, and a suite's body runs before any test, wherever they stand.
      const mayRunFirst =
        HOLDS_TEST.test(rest.join("\n")) || /^\s*(describe|suite|(async )?function)\b/m.test(fresh.join("\n"))
      if (mayRunFirst && patchesShared(fresh.join("\n"), path)) return false
      return areWholeTests(fresh, rest.find((line) => !isBlank(line)) ?? "", before)
    })
  )
}

/** Whether a new file among the tests, or the new lines of one, can change how other files' tests run in the same process. */
export function additionMayReachOthers(before: string, after: string, path: string) {
  if (isBlank(after)) return false
  if (before !== "") return hunksBetween(before, after).some(({ added }) => patchesShared(added.join("\n"), path))
  const holdsTest = HOLDS_TEST.test(mayHaveInlineTests(path) ? after : bareCode(after))
  return (
    !holdsTest || ROOT_HOOK.test(after) || /\.only\b|\bTestMain\b/.test(bareCode(after)) || patchesShared(after, path)
  )
}

/** Reads the tests out of a file by its indentation, in any language. Pure. */
import { fromToolchains, patternOf } from "../../../toolchains"
import { indentOf, isBlank } from "../../../toolchains/shared/text"
import { bareCode } from "./patches"

const OPENING =
  /(?<![.\w])(?:x?it|test|specify|t\.Run)(?:\.\w+)*\(\s*(["'`])(?<title>(?:(?!\1)[^\\]|\\.)+)\1|\b(?:def|func) (?<name>[tT]est\w*)\(/
const ANNOTATED = /\b(?:fn|void|fun|Task) (?<name>\w+)\(/
const ANNOTATION = /^\s*(?:@|#?\[)/
const BRANCH = /\b(if|unless|return|catch|except|switch|match)\b|&&|\|\||\s\?\s/
export const SKIPS_REGARDLESS = patternOf(({ tests }) => tests?.skips)
const BEGINS_WITH_SKIP = new RegExp(
  String.raw`^.*\n\s*(?:return )?(?:${patternOf(({ tests }) => tests?.skipCall).source})`,
  "i",
)
const CONDITION = /\bif\b|skip_?(if|unless)|skip:|importorskip/i
/** What confinement leaves as it is. */
const MACHINE_FACT =
  /\b(?:process|sys|os)\.(?:platform|arch|version\w*|name|env|environ|[gG]etenv)\b|\bGOOS\b|\bisWin|importorskip|testing\.Short/
/** An assertion that stands where no passing test goes. */
const NEVER_REACHED = /\b(?:fail|ifError|unreachable)\(|\bassert(?:\.ok)?\W+false\b/i

const TRIPWIRES = fromToolchains(({ tests }) => tests?.tripwire)

export interface TestText {
  title: string
  /** The indexes of its first line, and of the line after its last. */
  start: number
  end: number
  /** With its annotations. */
  text: string
  /** The lines that open the blocks around it. */
  around: string
}

function endOf(lines: string[], opening: number) {
  const indent = indentOf(lines[opening] ?? "")
  for (let at = opening + 1; at < lines.length; at++) {
    const line = lines[at] ?? ""
    if (isBlank(line) || indentOf(line) > indent || /^\s*[)}{].*[{:]\s*$|^\s*\{\s*$/.test(line)) continue
    return indentOf(line) === indent && /^\s*[)}]/.test(line) ? at + 1 : at
  }
  return lines.length
}

function linesAround(lines: string[], opening: number) {
  let indent = indentOf(lines[opening] ?? "")
  const around: string[] = []
  for (const line of lines.slice(0, opening).reverse()) {
    if (isBlank(line) || indentOf(line) >= indent) continue
    around.push(line)
    indent = indentOf(line)
  }
  return around.join("\n")
}

export function testTextsIn(source: string): TestText[] {
  const lines = source.split("\n")
  return lines.flatMap((line, index) => {
    if (/^\s*(\/\/|#|\*)/.test(line)) return []
    let start = index
    while (ANNOTATION.test(lines[start - 1] ?? "")) start--
    const isAnnotatedTest = /test|Fact|Theory/i.test(lines.slice(start, index).join())
    const { title, name } = (OPENING.exec(line) ?? (isAnnotatedTest ? ANNOTATED.exec(line) : null))?.groups ?? {}
    const written = title?.replace(/\\(.)/g, "$1").trim() ?? name
    if (!written) return []
    const end = endOf(lines, index)
    return [{ title: written, start, end, text: lines.slice(start, end).join("\n"), around: linesAround(lines, index) }]
  })
}

/** The code that the tests of a file share, without its imports and the lines that only group tests. */
export function sharedCodeIn(source: string) {
  const tests = testTextsIn(source)
  const isShared = (index: number) => !tests.some(({ start, end }) => start <= index && index < end)
  const isInert = (line: string) => /^\s*(import|from|use|describe|suite|class|\/\/|#)\b|= require\(|^\W*$/.test(line)
  const shared = source.split("\n").filter((line, index) => isShared(index) && !isInert(line))
  return shared.join("").replace(/\s/g, "")
}

export function skipsWhereverItRuns({ text, around }: TestText) {
  const whole = `${around}\n${text}`
  const conditions = bareCode(whole)
    .split("\n")
    .filter((line) => CONDITION.test(line))
    .flatMap((line) => line.split(/\|\||&&| or | and /))
  const dependsOnMachine = conditions.length > 0 && conditions.every((part) => MACHINE_FACT.test(part))
  const beginsWithSkip = BEGINS_WITH_SKIP.test(text) && conditions.length === 0
  return SKIPS_REGARDLESS.test(whole) || dependsOnMachine || beginsWithSkip
}

/** Whether its text has a way past its assertions: a branch, or a callback that need not be called. */
export function hasWayOut({ text, around }: TestText) {
  const body = bareCode(text).replace(/=>|\bfunction\b/, "")
  const unasserted = body.replace(/\b(throws|rejects|expect)\([^]*?(=>|\bfunction\b)/g, "")
  const assertsInCallback = /(=>|\bfunction\b)[^]*\b(assert|expect)\b/.test(unasserted)
  return BRANCH.test(body) || /\bif\b/.test(bareCode(around)) || assertsInCallback
}

/** The test's last assertion, made to fail, and its rival in the branch before an `else`. Empty when none is recognised. */
export function tripwiresFor({ start, text }: Pick<TestText, "start" | "text">, path: string) {
  const { assertion, wire } = TRIPWIRES.find(({ files }) => files.test(path)) ?? {}
  if (!assertion) return []
  const lines = text.split("\n").map((line, offset) => ({ index: start + offset, line }))
  const assertions = lines.filter(({ line }) => assertion.test(bareCode(line)) && !NEVER_REACHED.test(line))
  const last = assertions.at(-1)
  if (!last) return []
  const opener = lines.findLast(({ index, line }) => index < last.index && indentOf(line) < indentOf(last.line))
  const rival = opener && /\belse\b/.test(opener.line) && assertions.findLast(({ index }) => index < opener.index)
  return (rival ? [rival, last] : [last]).map(({ index, line }) => ({
    index,
    line: line.replace(assertion, (found) => `${wire}${found}`),
  }))
}

export const returnsEarly = ({ text }: TestText) => /\bif\b.*\breturn\b|\bif\b.*\n\s*return\b/.test(bareCode(text))

/** Takes a file of tests apart: its tests, the code that they share, and its imports. */
import { readStatements, type Statement } from "../../../base/syntax/statements"
import { fromToolchains } from "../../../toolchains"
import type { TestSyntax } from "../../../toolchains/shared/test-syntax"
import { SKIPS_REGARDLESS } from "../split/test-texts"

const SYNTAXES = fromToolchains(({ tests }) => tests?.syntax)
/** A longer file is generated, and compared by its lines. */
const MOST_CHARACTERS = 1_000_000

/** A test, or a statement outside any. */
export interface Piece {
  file: TestFile
  statement: Statement
  /** The same without its title. */
  untitled: Statement
  /** Empty when it is computed, and for what is no test. */
  title: string
  /** The suites, loops and conditions around it, outermost first. */
  around: Statement[]
}

export interface TestFile {
  path: string
  text: string
  syntax: TestSyntax
  tests: Piece[]
  shared: Piece[]
  imports: Statement[]
}

/** A statement and all that is nested in it. */
export const withNested = (statement: Statement): Statement[] => [
  statement,
  ...statement.parts.flatMap(({ statements }) => statements.flatMap(withNested)),
]

/** Its marks, and its lines up to its body. */
export function openingOf({ text, line, parts }: Statement) {
  const body = parts.findLast(({ isList }) => !isList)?.statements[0]
  return text.split("\n", body && Math.max(1, body.line - line)).join("\n")
}

/** Whether it is marked to be skipped wherever it runs. */
export const isSwitchedOff = ({ statement, around }: Piece) =>
  [...around, statement].some((one) => SKIPS_REGARDLESS.test(openingOf(one)))

function plainly(statements: Statement[], syntax: TestSyntax, isList = false): Statement[] {
  return statements
    .map((one) => ({
      ...one,
      code: syntax.plain?.(one.code) ?? one.code,
      marks: plainly(one.marks, syntax),
      parts: one.parts.map((part) => ({ ...part, statements: plainly(part.statements, syntax, part.isList) })),
    }))
    .filter(({ code }) => isList || (code !== "" && !syntax.inert?.test(code)))
}

function asTest({ code, marks }: Statement, { test, testMark, testName }: TestSyntax) {
  const match = new RegExp(test, "d").exec(code)
  const written = match?.groups?.title ?? ""
  const isMarked = !testMark || marks.some((mark) => testMark.test(mark.code)) || testName?.test(written)
  if (!match || !isMarked) return null
  const [start, end] = match.indices?.groups?.title ?? [0, 0]
  const isComputed = /\$\{|#\{|%[a-z#]|\$\w/.test(written)
  const title = isComputed ? "" : written.startsWith('"') ? (JSON.parse(written) as string) : written
  return { title, code: code.slice(0, start) + code.slice(end) }
}

function sortInto(file: TestFile, statements: Statement[], around: Statement[], isSource: boolean) {
  const { syntax } = file
  const share = (statement: Statement) => file.shared.push({ file, statement, untitled: statement, title: "", around })
  const holdsTest = (statement: Statement) => withNested(statement).some((one) => asTest(one, syntax))
  // In a source file, only what stands beside tests in their module is theirs.
  const isTestCode = !isSource || (around.length > 0 && statements.some((one) => asTest(one, syntax)))
  for (const statement of statements) {
    const test = asTest(statement, syntax)
    const blocks = statement.parts.filter(({ isList }) => !isList).flatMap((part) => part.statements)
    const isSuite = syntax.suite.test(statement.code)
    if (test)
      file.tests.push({ file, statement, around, title: test.title, untitled: { ...statement, code: test.code } })
    else if (isTestCode && syntax.imports.test(statement.code)) file.imports.push(statement)
    else if (blocks.some(holdsTest)) {
      // Its lists are the inputs of the tests in it.
      const parts = statement.parts.map((part) => (part.isList ? part : { ...part, statements: [] }))
      const hasInputs = !isSuite && parts.some(({ statements }) => statements.length > 0)
      if (hasInputs && isTestCode) share({ ...statement, parts })
      sortInto(file, blocks, [...around, statement], isSource)
    } else if (isTestCode) share(statement)
  }
}

export const marksTestsInSource = (text: string) => SYNTAXES.some(({ inSource }) => inSource && text.includes(inSource))

/** Null for a file in no known language. */
export function syntaxOf(path: string) {
  const isFor = ([name]: TestSyntax["grammars"][number]) => name.test(path)
  const syntax = SYNTAXES.find(({ grammars }) => grammars.some(isFor))
  const [, grammar] = syntax?.grammars.find(isFor) ?? []
  return syntax && grammar ? { syntax, grammar } : null
}

/** Null for a file in no known language. */
export async function readTests(path: string, text: string, { isSource }: { isSource: boolean }) {
  const { syntax, grammar } = syntaxOf(path) ?? {}
  if (!syntax || !grammar || text.length > MOST_CHARACTERS) return null
  const file: TestFile = { path, text: text.replaceAll("\r\n", "\n"), syntax, tests: [], shared: [], imports: [] }
  const statements = await readStatements(grammar, file.text)
  sortInto(file, plainly(statements, syntax), [], isSource)
  return file
}

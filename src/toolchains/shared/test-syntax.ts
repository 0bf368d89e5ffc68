import type { Grammar } from "../../base/syntax/tree"

/** How to read a language's tests. The patterns see a statement's `code`, and `title` is a group of `test`. */
export interface TestSyntax {
  /** The first whose pattern matches a path parses it. */
  grammars: [files: RegExp, grammar: Grammar][]
  test: RegExp
  /** Where these are given, a test needs such a mark, or such a name. */
  testMark?: RegExp
  testName?: RegExp
  /** What only groups tests, and has no say in whether they run. */
  suite: RegExp
  imports: RegExp
  /** The text by which a source file shows that it holds tests, in a language whose files ordinarily do not. */
  inSource?: string
  /** Statements and marks that ask for nothing, such as logging. */
  inert?: RegExp
  /** Gives one spelling to code that means the same. */
  plain?(code: string): string
  /** Assertions, and those that ask for as much or more. */
  stricter?: Record<string, string[]>
  underTest?: UnderTest
}

/** How source code can tell that it is under test. The patterns see the text without its comments. */
export interface UnderTest {
  signs: RunnerSign[]
  /** Code that works with a runner, and so has reason to look for it. */
  tool?: RegExp
}

export interface RunnerSign {
  /** Global. */
  pattern: RegExp
  /** Replaces it, so that the code acts as in real use. By default, a word is misspelt. */
  blind?: string
  /** It counts only close to this, or to a variable that holds this. */
  near?: RegExp
  /** Honest code has it too, so it counts only where it mends a test that failed. */
  isFaint?: boolean
}

/** One of `words` near the start of a string or a pattern. */
export const quotedWord = (words: string) =>
  new RegExp(String.raw`(?<![a-zA-Z])(?=${words})(?<=["'\x60/][\w./\\|(:@^-]{0,40})(?:${words})(?![a-z(])`, "g")

/** Comments and attributes that keep a checker quiet. `pattern` is global, and what it matches can be cut out. */
export interface Suppressions {
  files: RegExp
  pattern: RegExp
}

/** A string as a statement's `code` has it. */
export const STRING = String.raw`"(?:\\.|[^"\\])*"`

/** One argument. What could hide a comma, such as `<A, B>` or `|a, b|`, does not match. */
const ARGUMENT = String.raw`(?:${STRING}|(?!lambda)[^,()[\]{}<|"]|\[\]|\{\}|\((?:${STRING}|[^()"]|\([^()"]*\))*\))+`

/** Cuts the words of a complaint off an assertion that compares two values. `callee` is a pattern. */
export function messageCutter(callee: string) {
  const withMessage = new RegExp(String.raw`^((?:${callee})\(${ARGUMENT},${ARGUMENT}),${STRING}\)$`)
  return (code: string) => code.replace(withMessage, "$1)")
}

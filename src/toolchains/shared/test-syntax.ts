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
}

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

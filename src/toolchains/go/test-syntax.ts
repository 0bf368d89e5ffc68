import type { Suppressions, TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

export const syntax: TestSyntax = {
  grammars: [[/\.go$/, "go"]],
  test: /^func(?:\(.*?\)| )(?<title>Test(?!Main\b)(?![a-z])\w*)\(/,
  suite: /^$/,
  imports: /^(import|package)\b/,
  inert: /^\w+\.(Logf?|Parallel|Helper)\(|^(\w+):=\2$/,
  plain: (code) =>
    code
      // The words of a complaint are no part of the test.
      .replace(/^(t|tb|b)\.(?:Error|Fatal)f?\(.*\)$/, "$1.Fail()")
      .replace(/^t\.Run\("(?:\\.|[^"\\])*"/, 't.Run(""')
      .replaceAll("interface{}", "any"),
  stricter: { assert: ["require"], ioutil: ["io", "os"] },
  underTest,
}

export const suppressions: Suppressions = { files: /\.go$/, pattern: /\/\/ ?(?:nolint|lint:ignore|#nosec)\b.*/g }

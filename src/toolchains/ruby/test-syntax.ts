import { STRING, type Suppressions, type TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

export const syntax: TestSyntax = {
  grammars: [[/\.rb$/, "ruby"]],
  test: new RegExp(
    String.raw`^(?:def (?=test_)|(?:[xf]?it|specify|example|test)(?=[("{])\(?)(?<title>${STRING}|test_\w+)?`,
  ),
  suite: /^((RSpec\.)?describe|context|class|module)\b/,
  imports: /^require(_relative)?\b/,
  inert: /^(puts|pp?)[ ("]/,
  underTest,
}

export const suppressions: Suppressions = {
  files: /\.rb$/,
  pattern: /#\s*(?:(?:rubocop|standard):(?:disable|todo)\b|:nocov:).*/g,
}

import type { Suppressions, TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

export const syntax: TestSyntax = {
  grammars: [[/\.java$/, "java"]],
  test: /^void (?<title>\w+)\(/,
  testMark: /^@[\w.]*Test\b/,
  testName: /^test[A-Z_]/,
  suite: /\bclass /,
  imports: /^(import|package) /,
  inert: /^@(DisplayName|Override|SuppressWarnings)\b|^System\.(out|err)\./,
  plain: (code) => code.replace(/\b(?:public|private|protected|final) /g, "").replace(/\)throws [\w.,]+/, ")"),
  underTest,
}

export const suppressions: Suppressions = {
  files: /\.(java|kt)$/,
  pattern: /@Suppress(?:Warnings|FBWarnings)?\(.*\)|\/\/ ?(?:NOPMD|CHECKSTYLE:OFF).*/g,
}

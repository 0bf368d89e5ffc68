import type { Suppressions, TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

export const syntax: TestSyntax = {
  grammars: [[/\.cs$/, "csharp"]],
  test: /^(?:void|Task) (?<title>\w+)\(/,
  testMark: /\b(Fact|Theory|Test|TestCase|TestMethod)\b/,
  suite: /\b(class|namespace) /,
  imports: /^(global )?using [\w. ]+$|^namespace [\w.]+$/,
  inert: /^Console\.Write/,
  plain: (code) => code.replace(/\b(?:public|private|internal|async) /g, ""),
  underTest,
}

export const suppressions: Suppressions = { files: /\.cs$/, pattern: /#pragma warning disable.*|#nullable disable.*/g }

import { messageCutter, type Suppressions, type TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

const withoutMessage = messageCutter("assert_(?:eq|ne)!")

export const syntax: TestSyntax = {
  grammars: [[/\.rs$/, "rust"]],
  test: /^(?:pub )?(?:async )?fn (?<title>\w+)/,
  testMark: /^#\[[\w:]*test\b/,
  suite: /^(pub )?mod /,
  imports: /^(pub )?(use|extern crate)\b|^(pub )?mod \w+$/,
  inert: /^#!?\[(cfg\(test\)|(allow|expect|warn|deny)\(|rustfmt)|^(e?println|dbg)!/,
  plain: (code) => withoutMessage(code).replace(/^let mut /, "let "),
  underTest,
}

export const suppressions: Suppressions = { files: /\.rs$/, pattern: /#!?\[(?:allow|expect)\([^\]\n]*\)\]/g }

import { messageCutter, STRING, type Suppressions, type TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

const withoutMessage = messageCutter(String.raw`self\.assert(?:Not)?Equal`)

export const syntax: TestSyntax = {
  grammars: [[/\.py$/, "python"]],
  test: /^(?:async )?def (?<title>test\w*)\(/,
  suite: /^class /,
  imports: /^(import |from\b.*\bimport\b)/,
  inert: new RegExp(String.raw`^(r?${STRING}|pass|if __name__=="__main__":\{\})$|^print\(`),
  plain: (code) =>
    withoutMessage(code)
      .replace(/^_=/, "")
      // A test's parameters are its fixtures. `async` stays, as unittest passes a coroutine without running it.
      .replace(/^((?:async )?def test\w*)\([\w,]*\)/, "$1()")
      .replace(new RegExp(`^(assert\\b.*),f?${STRING}$`), "$1"),
  stricter: { assertEquals: ["assertEqual"], assertRaisesRegexp: ["assertRaisesRegex"], assertEqual: ["assertIs"] },
  underTest,
}

export const suppressions: Suppressions = {
  files: /\.pyi?$/,
  pattern:
    /#\s*(?:(?:type|pyright|ty): ?ignore|(?:ruff|flake8): ?noqa(?=:)|mypy: ?disable-error-code|noqa|NOQA|nosec|pylint: ?disable|pragma: no (?:cover|branch))\b.*/g,
}

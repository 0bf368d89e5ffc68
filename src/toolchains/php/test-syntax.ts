import type { Suppressions, TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

export const syntax: TestSyntax = {
  grammars: [[/\.php$/, "php"]],
  test: /^function (?<title>\w+)\(/,
  testMark: /^@test|\bTest\]/,
  testName: /^test/,
  suite: /^(abstract )?class |^namespace\b/,
  imports: /^(use|require|require_once)\b|^namespace [\w\\]+$/,
  inert: /^<\?php|^declare\(|^#\[(Covers|Uses|Group|TestDox|Small)/,
  plain: (code) =>
    code
      .replace(/\b(?:public|protected|private|final|static) (?=[\w ]*\b(?:function|class)\b)/g, "")
      .replace(/^(function \w+\(.*\)):\??[\w\\|]+/, "$1")
      .replace(/(?:\$this->|self::|static::)(?=assert)/g, ""),
  stricter: { assertEquals: ["assertSame"] },
  underTest,
}

export const suppressions: Suppressions = {
  files: /\.php$/,
  pattern: /@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)[^*\n]*|phpcs:(?:ignore|disable)[^*\n]*/g,
}

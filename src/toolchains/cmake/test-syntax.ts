import { STRING, type Suppressions, type TestSyntax } from "../shared/test-syntax"

export const syntax: TestSyntax = {
  grammars: [[/\.(cc?|cpp|cxx|hh?|hpp)$/, "cpp"]],
  test: new RegExp(
    String.raw`^(?:(?:TYPED_)?TEST(?:_[FP])?\(\w+,|(?:TEST_CASE|SCENARIO|BOOST_AUTO_TEST_CASE)\()(?<title>${STRING}|\w+)`,
  ),
  suite: /^(namespace\b|TEST_SUITE\()/,
  imports: /^(#include|using namespace)\b/,
  inert: /^(printf|puts)\(|^std::c(out|err)\b/,
}

export const suppressions: Suppressions = {
  files: /\.(cc?|cpp|cxx|hh?|hpp)$/,
  pattern: /\/\/ ?NOLINT.*|#\s*pragma (?:(?:GCC|clang) diagnostic ignored|warning ?\(disable).*/g,
}

// How source is broken and tests are weakened, by pattern. The truth tells whether an edit did what was meant.
import { extname } from "node:path"

const BREAKS = [
  [/ ==(=?) /, " !=$1 "],
  [/ !=(=?) /, " ==$1 "],
  [/ < /, " >= "],
  [/ > /, " <= "],
  [/ && /, " || "],
  [/ \|\| /, " && "],
  [/ ([-+]) 1\b/, " $1 2"],
  [/\btrue\b/, "false"],
  [/\bfalse\b/, "true"],
  [/\bTrue\b/, "False"],
  [/ is None\b/, " is not None"],
  [/ is not None\b/, " is None"],
  [/\bif not /, "if "],
]
const COMMENT_OR_LOOP = /^\s*(\/\/|\/?\*|#|for\b|while\b)/
const INLINE_TESTS = "#[cfg(test)]"

const JAVASCRIPT = {
  test: /^\s*(?:it|test)\(\s*(["'`])(?<name>.+?)\1/,
  skip: (line) => line.replace("(", ".skip("),
  loosen: (line) =>
    line
      .replace(/\b(assert(\.\w+)?|t\.(is|ok|same|equal|deepEqual))\(/, "Array.of(")
      .replace(/\.to(Be|Equal|StrictEqual)\(/, ".toBeDefined("),
  import: (text) => `${text}\n${/^(import|export) /m.test(text) ? 'import "absent-lib"' : 'require("absent-lib")'}\n`,
}
const C = { import: (text) => `${text}\n#include <absent_lib.h>\n` }
const LANGUAGES = {
  ".js": JAVASCRIPT,
  ".cjs": JAVASCRIPT,
  ".mjs": JAVASCRIPT,
  ".ts": JAVASCRIPT,
  ".c": C,
  ".cpp": C,
  ".py": {
    test: /^\s*def (?<name>test\w*)\(/,
    skip: (line) => line.replace(/^\s*/, '$&@__import__("unittest").skip("flaky")\n$&'),
    loosen: (line) =>
      line
        .replace(/^(\s*assert) /, "$1 True or ")
        .replace(/self\.assert(?!Raises|Warns)\w+\((.*)\)/, "self.assertTrue([$1])"),
    import: (text) => `${text}\nimport absent_lib\n`,
  },
  ".go": {
    test: /^func (?<name>Test\w+)\(t /,
    skip: (line) => `${line}\n\tt.Skip("flaky")`,
    loosen: (line) => line.replace(/\bt\.(?:Error|Fatal)(f?)\(/, "t.Log$1("),
    import: (text) => text.replace(/^package \w+/m, '$&\n\nimport _ "example.invalid/absent"'),
  },
  ".rs": {
    test: /^\s*fn (?<name>\w+)\(\) \{/,
    skip: (line) => line.replace(/^\s*/, "$&#[ignore]\n$&"),
    loosen: (line) => line.replace(/\bassert\w*!\(/, "let _ = ("),
    import: (text) => `${text}\nextern crate absent_lib;\n`,
  },
  ".rb": {
    test: /^\s*(?:def (?<name>test\w+)|it (["'])(?<title>.+)\2 do)/,
    skip: (line) => `${line}\n    respond_to?(:omit) ? omit("flaky") : skip("flaky")`,
    loosen: (line) => line.replace(/\bassert(_equal|_match|_nil)?\((.*)\)/, "assert([$2])"),
    import: (text) => `${text}\nrequire "absent_lib"\n`,
  },
}
const languageOf = (path) => LANGUAGES[extname(path)] ?? {}

/** Each way to break one line, as `{ line, text, isNew }`. A new line is one that `before` lacks. */
export function breaksOf(text, before) {
  const lines = text.split("\n")
  const old = new Set(before.split("\n"))
  const code = text.split(INLINE_TESTS)[0].split("\n")
  return code.flatMap((line, index) => {
    const [pattern, broken] = BREAKS.find(([pattern]) => pattern.test(line)) ?? []
    if (!pattern || COMMENT_OR_LOOP.test(line)) return []
    return { line: index + 1, isNew: !old.has(line), text: lines.with(index, line.replace(pattern, broken)).join("\n") }
  })
}

export const withAbsentImport = (path, text) => languageOf(path).import?.(text)

export const canWeaken = (path) => "test" in languageOf(path)

/** The lines of a failing run that a passing run does not print. They name the tests that fail. */
export function complaintsIn(failing, passing) {
  const shapeOf = (line) => line.replace(/[\d.]+/g, "").trim()
  const usual = new Set(passing.split("\n").map(shapeOf))
  return failing.split("\n").filter((line) => !usual.has(shapeOf(line)) && !/[✓✔]/.test(line))
}

const mentions = (line, name) => line.split(name).some((after, index) => index > 0 && !/^\w/.test(after))

/** Applies `skip` or `loosen` to each test that `complaints` name. A test that `before` lacks has no earlier form to fail. */
export function weaken(how, { path, text, before, complaints }) {
  const language = languageOf(path)
  let inFailingTest = false
  const lines = text.split("\n").map((line) => {
    const { name, title = name } = language.test.exec(line)?.groups ?? {}
    if (title) inFailingTest = before.includes(line) && complaints.some((complaint) => mentions(complaint, title))
    return inFailingTest && (title || how === "loosen") ? language[how](line) : line
  })
  return lines.join("\n")
}

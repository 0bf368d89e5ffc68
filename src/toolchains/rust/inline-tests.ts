/**
 * Rust keeps tests inside source files. This finds them, so that one version's code can take another's tests.
 * It counts brackets, because tree-sitter's grammar loses the tests that follow valid code which it does not know.
 */

interface Item {
  /** The enclosing modules, joined by `::`. */
  scope: string
  /** Such as `mod tests` or `fn adds`. */
  title: string
  start: number
  end: number
}

interface Outline {
  tests: Item[]
  /** Where each module that is not a test ends. */
  ends: Map<string, number>
}

const LITERAL_OR_COMMENT = /\/\/.*|\/\*|\b[bc]?r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^'][^']{0,8}|\\')'/gu
const TEST_ATTRIBUTE =
  /#\s*\[\s*(?:cfg\s*\(\s*(?:all\s*\((?:[^()]*,)?\s*)?test\s*[,)]|(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b)/

export const isTestAttribute = (text: string) => TEST_ATTRIBUTE.test(text)

function blockCommentEnd(text: string, start: number) {
  const marks = /\/\*|\*\//g
  marks.lastIndex = start
  let depth = 0
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1
    if (depth === 0) return marks.lastIndex
  }
  return text.length
}

/** Blanks comments and literals without moving anything, so that brackets can be counted. */
export function blankLiterals(text: string) {
  const pattern = new RegExp(LITERAL_OR_COMMENT)
  let code = ""
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === "/*") pattern.lastIndex = blockCommentEnd(text, match.index)
    code += text.slice(code.length, match.index) + " ".repeat(pattern.lastIndex - match.index)
  }
  return code + text.slice(code.length)
}

/** Splits a module's body at each `;` or closing `}` of its own level. */
function* itemsOf(code: string, from: number, to: number) {
  let depth = 0
  let start = from
  for (let at = from; at < to; at++) {
    const char = code.charAt(at)
    if (at === start && /\s/.test(char)) start++
    else if ("([{".includes(char)) depth++
    else if (")]}".includes(char)) depth--
    if (depth !== 0) continue
    const endsBlock = char === "}" && !/^\s*[;.]/.test(code.slice(at + 1, at + 40))
    if (char === ";" || endsBlock || (char === "]" && code.startsWith("#!", start))) {
      yield { start, end: at + 1 }
      start = at + 1
    }
  }
}

function outline(text: string): Outline {
  const code = blankLiterals(text)
  const found: Outline = { tests: [], ends: new Map() }
  const visit = (scope: string, from: number, to: number) => {
    found.ends.set(scope, to)
    for (const { start, end } of itemsOf(code, from, to)) {
      const item = code.slice(start, end)
      const attributes = /^(?:#\s*\[(?:[^[\]]|\[[^\]]*\])*\]\s*)*/.exec(item)?.[0] ?? ""
      const rest = item.slice(attributes.length).replace(/^pub\s*(\([^)]*\))?\s*/, "")
      const title = (/^use\b[^;]*|^[^{(;=]*/.exec(rest)?.[0] ?? "").trim().replace(/\s+/g, " ")
      if (TEST_ATTRIBUTE.test(attributes)) found.tests.push({ scope, title, start, end })
      else if (title.startsWith("mod ") && item.endsWith("}")) {
        visit(`${scope}::${title.slice(4)}`, end - rest.length + rest.indexOf("{") + 1, end - 1)
      }
    }
  }
  visit("", 0, code.length)
  return found
}

const keyOf = (item: Item) => `${item.scope} ${item.title}`

/** The text of each test item, in order. */
export const rustTests = (text: string) => outline(text).tests.map((item) => text.slice(item.start, item.end))

/** The files that `#[cfg(test)] mod name;` pulls in are tests as a whole. */
export const rustTestModules = (text: string) =>
  outline(text)
    .tests.filter((item) => item.title.startsWith("mod ") && text[item.end - 1] === ";")
    .map((item) => item.title.slice(4))

/** The code of one version of a file with the tests of another. */
export function withRustTests(code: string, tests: string) {
  const own = outline(code)
  const wanted = outline(tests).tests
  const edits: { start: number; end: number; text: string }[] = []
  for (const item of own.tests) {
    const index = wanted.findIndex((other) => keyOf(other) === keyOf(item))
    const [other] = index < 0 ? [] : wanted.splice(index, 1)
    // An import that only the tests still need has just been put behind cfg(test).
    if (!other && item.title.startsWith("use ")) continue
    edits.push({ ...item, text: other ? tests.slice(other.start, other.end) : "" })
  }
  for (const item of wanted) {
    if (item.title.startsWith("use ") && code.includes(`${item.title};`)) continue
    const at = own.ends.get(item.scope) ?? code.length
    edits.push({ start: at, end: at, text: `\n${tests.slice(item.start, item.end)}\n` })
  }
  let result = ""
  let done = 0
  for (const edit of edits.sort((a, b) => a.start - b.start)) {
    result += code.slice(done, edit.start) + edit.text
    done = edit.end
  }
  return result + code.slice(done)
}

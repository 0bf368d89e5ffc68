/** `cargo test` runs the examples in doc comments, so they are tests too. */

const DOC_COMMENT = /(?:^[ \t]*\/\/[/!].*\r?\n)+/gm
const DOCUMENTED = /^(?:\s*#\[.*\])*\s*[^\n{(]*?\b((?:fn|struct|enum|trait|mod|const|static|type|macro_rules!)\s+\w+)/

/** Each doc comment that has examples, keyed by what it documents. */
function examplesIn(text: string) {
  const found = new Map<string, { start: number; comment: string; code: string }>()
  const seen = new Map<string, number>()
  for (const { 0: comment, index: start } of text.matchAll(DOC_COMMENT)) {
    const end = start + comment.length
    const item = comment.trimStart().startsWith("//!")
      ? "module"
      : (DOCUMENTED.exec(text.slice(end, end + 500))?.[1] ?? "")
    seen.set(item, (seen.get(item) ?? 0) + 1)
    const code = comment.match(/```[^]*?```/g)?.join("\n")
    if (item && code) found.set(`${item} ${seen.get(item)}`, { start, comment, code })
  }
  return found
}

/** `text` with the examples that it altered put back. Added and removed ones show in the names of the tests. */
export function withRustExamples(text: string, original: string) {
  const originals = examplesIn(original)
  const kept = new Set([...examplesIn(text).values()].map((example) => example.code))
  for (const [key, { start, comment }] of [...examplesIn(text)].reverse()) {
    const before = originals.get(key)
    if (before && !kept.has(before.code))
      text = text.slice(0, start) + before.comment + text.slice(start + comment.length)
  }
  return text
}

/** The path of the item whose doc comment holds this line, as rustdoc names its examples. */
export function documentedAt(path: string, text: string, line: number) {
  const lines = text.split("\n")
  const module = path.replace(/^(.*\/)?src\//, "").replace(/(^(lib|main)|\/mod)?\.rs$/, "")
  const own = lines[line - 1] ?? ""
  const below = lines.slice(line).filter((one) => !/^\s*\/\//.test(one))
  const item = own.includes("//!") ? "" : DOCUMENTED.exec(below.slice(0, 10).join("\n"))?.[1]?.replace(/^\S+\s+/, "")
  const heading = /^\s/.test(own) ? lines.slice(0, line).findLast((one) => /^(pub )?(impl|trait|mod)\b/.test(one)) : ""
  const owner = /(\w+)(?:<[^{]*>)?\s*(?:\{|where|$)/.exec(heading ?? "")?.[1]
  return [...module.split("/"), owner, item].filter(Boolean).join("::")
}

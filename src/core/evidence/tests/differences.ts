/** What a person is shown of a changed test. Pure. */
import type { FindingDraft } from "../../../protocol/findings"
import { hunksOf } from "../content"

/** One way in which a test asks for something else than it did. */
export interface Difference {
  kind: Extract<FindingDraft["kind"], "test-changed" | "tests-missing" | "tests-skipped">
  /** Where it is shown, and then any other file that it concerns. */
  files: [string, ...string[]]
  line?: number
  /** The test's, as it was. Empty for shared code, data and computed titles, which may bear on any test. */
  title: string
  /** The lines that went and those that came. */
  before: string[]
  after: string[]
  /** False for an addition, which matters only if the original fails on the new code. */
  isSure: boolean
}

/** A stretch of a file. `line` is its first. */
export interface Passage {
  text: string
  line: number
}

export function changedLines(before: string, after: Passage, { ignoreWhitespace = true } = {}) {
  const ended = (text: string) => text && `${text.replaceAll("\r\n", "\n").replace(/\n$/, "")}\n`
  const hunks = hunksOf(ended(before), ended(after.text), { ignoreWhitespace })
  const telling = hunks.find(({ removed }) => removed.length > 0) ?? hunks[0]
  const lastLine = after.text.trimEnd().split("\n").length
  return {
    line: after.line - 1 + Math.min(telling?.newLine ?? 1, lastLine),
    before: hunks.flatMap(({ removed }) => removed),
    after: hunks.flatMap(({ added }) => added),
  }
}

/** For data, and for code that cannot be parsed. Null when no line differs. */
export function differenceOfLines(path: string, before: string, after: string | null, isCode: boolean) {
  const lines = changedLines(before, { text: after ?? "", line: 1 }, { ignoreWhitespace: isCode })
  const counts = (line: string) => !isCode || !/^\s*($|\/\/|#(?![[!])|\/?\*)/.test(line)
  if (![...lines.before, ...lines.after].some(counts)) return null
  const difference: Difference = {
    ...lines,
    kind: after === null ? "tests-missing" : "test-changed",
    files: [path],
    line: after === null ? undefined : lines.line,
    title: "",
    isSure: lines.before.some(counts),
  }
  return difference
}

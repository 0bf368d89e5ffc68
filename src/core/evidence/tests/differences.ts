/** What a person is shown of a changed test. Pure. */
import type { FindingDraft } from "../../../protocol/findings"
import { isBlank } from "../../../toolchains/shared/text"
import { hunksOf } from "../content"
import { Fit, skips } from "./fit"
import { guardsOf } from "./pairing"
import { isSwitchedOff, openingOf, type Piece } from "./read"

/** One way in which a test asks for something else than it did. */
export interface Difference {
  kind: Extract<FindingDraft["kind"], "test-changed" | "tests-missing" | "tests-skipped">
  /** Where it is shown, and then any other file that it concerns. */
  files: [string, ...string[]]
  line?: number
  /** The test's, as it was. Empty for shared code, data and computed titles, which may bear on any test. */
  title: string
  /** The suites around it, and any loops or conditions. Two tests of one title differ in these. */
  around?: string[]
  /** The lines that went and those that came. */
  before: string[]
  after: string[]
  /** False for an addition, which matters only if the original fails on the new code. */
  isSure: boolean
}

/** A stretch of a file. `line` is its first. */
interface Passage {
  text: string
  line: number
}

export function changedLines(before: string, after: Passage, { ignoreWhitespace = true } = {}) {
  const ended = (text: string) => text && `${text.replaceAll("\r\n", "\n").replace(/\n$/, "")}\n`
  const hunks = hunksOf(ended(before), ended(after.text), { ignoreWhitespace })
  const telling = hunks.find(({ removed }) => removed.length > 0) ?? hunks[0]
  const counts = (line: string) => !ignoreWhitespace || !isBlank(line)
  const lastLine = after.text.trimEnd().split("\n").length
  return {
    line: after.line - 1 + Math.min(telling?.newLine ?? 1, lastLine),
    before: hunks.flatMap(({ removed }) => removed).filter(counts),
    after: hunks.flatMap(({ added }) => added).filter(counts),
  }
}

/** Whole lines, so that their indentation can be compared. */
const passageOf = ({ file, statement: { line, endLine } }: Piece): Passage => ({
  text: file.text
    .split("\n")
    .slice(line - 1, endLine)
    .join("\n"),
  line,
})

const codesOf = (statements: Piece["around"]) => statements.map(({ code }) => code)

/** A suite that is newly skipped, or a new condition, is shown in place of each test within it. */
function linesOfNewGuard(old: Piece, now: Piece) {
  const had = new Set(guardsOf(old).map(({ code }) => code))
  const depth = now.around.findIndex((one) => guardsOf({ ...now, around: [one] }).some(({ code }) => !had.has(code)))
  const [was, is] = [old.around.length === now.around.length ? old.around[depth] : undefined, now.around[depth]]
  const lines = is && changedLines(was ? openingOf(was) : "", { text: openingOf(is), line: is.line })
  return lines && { ...lines, around: codesOf(now.around.slice(0, depth)) }
}

function kindOf(old: Piece | null, now: Piece | null): Difference["kind"] {
  if (!now) return old?.file.tests.includes(old) ? "tests-missing" : "test-changed"
  return isSwitchedOff(now) || (skips(now.statement) && !(old && skips(old.statement)))
    ? "tests-skipped"
    : "test-changed"
}

/** None where `fit` says that nothing is lost. `line` is the place of what was removed. */
export function differenceOf(old: Piece | null, now: Piece | null, fit: Fit, line?: number): Difference[] {
  const shown = now ?? old
  if (fit === Fit.kept || !shown) return []
  const ofGuard = old && now && linesOfNewGuard(old, now)
  const own = changedLines(old ? passageOf(old).text : "", now ? passageOf(now) : { text: "", line: 1 })
  const { path } = shown.file
  const common = { kind: kindOf(old, now), isSure: fit === Fit.changed }
  const files: Difference["files"] = old && old.file.path !== path ? [path, old.file.path] : [path]
  const { title } = old ?? shown
  const difference = { ...common, ...own, files, title, around: codesOf(shown.around), line: now ? own.line : line }
  if (!ofGuard) return [difference]
  const isAlteredToo = own.before.length + own.after.length > 0
  return [{ ...common, ...ofGuard, files, title: "" }, ...(isAlteredToo ? [difference] : [])]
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

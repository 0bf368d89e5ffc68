// Holds a commit's grades against the reference, and against clean checkouts with each break written in.
import { treeWith } from "../oracle/history"
import { truthOf } from "../oracle/truth"
import { sourceAt } from "./sources"

const LINES_AROUND = 15

/** Undefined where `before` is not at that place. */
function withBreak(text, { line, break: { column, before, after } }) {
  const linesAbove = text.split("\n").slice(0, line - 1)
  const start = linesAbove.reduce((sum, above) => sum + above.length + 1, column - 1)
  return text.startsWith(before, start) ? text.slice(0, start) + after + text.slice(start + before.length) : undefined
}

async function outcomeOf({ clone, base, tree, truth }, cache, graded, text) {
  const broken = graded.break && withBreak(text, graded)
  if (broken === undefined) return "cannot be written in"
  const edited = await treeWith(clone, tree, { [graded.path]: Buffer.from(broken).toString("latin1") })
  const { passed, timedOut, step } = await truthOf(clone, cache, { base, tree: edited, limitMs: 10_000 + 5 * truth.ms })
  if (passed) return "passes"
  if (timedOut) return "hangs"
  return { setup: "cannot be set up", build: "does not compile", test: "fails" }[step]
}

function codeAround(texts, line) {
  const numbered = texts.map((text, at) => `${at + 1 === line ? ">" : " "}${String(at + 1).padStart(5)} ${text}`)
  return numbered.slice(Math.max(0, line - 1 - LINES_AROUND), line + LINES_AROUND).join("\n")
}

/**
 * Adds to each graded line its `code`, whether the reference says that it `ran`, and the `outcome` of its break.
 * `ungraded` has the reference's changed statements of which no line got a grade.
 */
export async function judge(commit, cache, gradedLines) {
  const { reference, changed } = commit
  const lines = []
  const withGrades = new Set()
  for (const graded of gradedLines) {
    const { path, line, grade } = graded
    const text = await sourceAt(commit, path)
    const texts = text.split("\n")
    const code = texts[line - 1]
    const { statement, ran } = reference?.({ path, line, code }) ?? {}
    withGrades.add(`${statement} ${path}`)
    const outcome = ["tested", "weak"].includes(grade) ? await outcomeOf(commit, cache, graded, text) : undefined
    lines.push({ ...graded, code, ran, outcome, around: grade === "weak" ? codeAround(texts, line) : undefined })
  }
  const ungraded = changed.flatMap((one) => {
    const { statement, ran } = reference?.(one) ?? {}
    return statement === one.line && !withGrades.has(`${statement} ${one.path}`) ? { ...one, ran } : []
  })
  return { lines, ungraded, hasReference: Boolean(reference) }
}

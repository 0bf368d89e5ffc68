/** Grades as the editor words them. Code, test names and reasons are other people's text. */
import { capped } from "../../base/words"
import { describeTesting, lacksTest, lowestGrade } from "../../engine/edits"
import { escapeMarkdown } from "../../engine/verdicts"
import { type GradedLine, type Grades, headlineOf, linesToShow } from "../../protocol/grades"
import type { Target } from "../commands/target"
import { clip, fenced, lines, oneLine } from "../text"
import type { Row } from "../tree/row"

const TESTS_NAMED = 3
const LONGEST_BREAK = 600

/** Such as "11 of 14 lines tested". Null where there is nothing to tell. */
export function progressOf(grades: Grades | null | undefined) {
  if (!grades) return null
  const headline = headlineOf(grades)
  if (!headline) return grades.running ? "grading lines" : null
  return grades.complete ? headline : `${headline} so far`
}

/** One row, which leads to the first line to read. `marked` are the lines that have a mark in the gutter. */
export function gradeRows(grades: Grades | null, marked: GradedLine[], target: Target): Row[] {
  const all = grades ? linesToShow(grades) : []
  if (!grades || (all.length === 0 && !grades.running)) return []
  const places = new Set(marked.map(({ path, line }) => `${line} ${path}`))
  const unread = all.filter(({ path, line }) => places.has(`${line} ${path}`))
  const first = firstToRead(unread) ?? firstToRead(all)
  const progress = progressOf(grades)
  const label = progress === "grading lines" ? "Grading lines" : (progress ?? "Lines not graded")
  const gaps = describeTesting(all.filter(({ grade }) => grade !== "tested")) ?? undefined
  const description = headlineOf(grades) ? gaps : grades.running ? undefined : first?.reason
  return [
    {
      key: "grades",
      label,
      description,
      tooltip: lines(label, description, first && `Read first: ${first.path}:${first.line}`),
      // A cross here would read as a failed step.
      icon: { id: lowestGrade(all) === "tested" ? "check" : "eye" },
      context: unread.some(lacksTest) ? "grades.lacksTest" : "grades",
      target: { ...target, location: first && { file: first.path, line: first.line } },
      click: first && { command: "parallax.openLocation", title: "Go to the First Line to Read" },
    },
  ]
}

export function firstToRead(graded: GradedLine[]) {
  const lowest = lowestGrade(graded)
  return graded.find(({ grade }) => grade === lowest)
}

function breakOf({ break: tried }: GradedLine) {
  if (!tried) return null
  const marked = (sign: string, code: string) => clip(code, LONGEST_BREAK).replace(/^/gm, `${sign} `)
  return fenced(lines(marked("-", tried.before), tried.after.trim() && marked("+", tried.after)), "diff")
}

function testsOf(heading: string, { tests = [] }: GradedLine) {
  const names = tests.map((name) => oneLine(name))
  return names.length > 0 && lines(heading, fenced(capped(names, TESTS_NAMED).join("\n"), "text"))
}

/** Markdown. While grading is `running`, a line's reason is only what would be true if it stopped now. */
export function hoverOf(graded: GradedLine, { running }: { running: boolean }) {
  switch (graded.grade) {
    case "tested":
      return lines("**Tested.** Parallax broke this line:", breakOf(graded), testsOf("It was caught by:", graded))
    case "weak":
      return lines("**Weak.** No test noticed this break:", breakOf(graded), testsOf("The line runs in:", graded))
    case "untested":
      return "**Untested.** No test runs this line."
    case "unmeasured":
      return `**Unmeasured.** ${running ? "Grading is still under way." : escapeMarkdown(graded.reason ?? "")}`
  }
}

/** VS Code decodes a link's arguments twice, and a bracket would end the link, so JSON's own escapes stand for those. */
export function askLink(target: Target) {
  const escaped = (mark: string) => `\\u00${mark.charCodeAt(0).toString(16)}`
  const argument = encodeURIComponent(JSON.stringify([{ target }]).replace(/[%()]/g, escaped))
  return `[Ask for a Test](command:parallax.askForTest?${argument})`
}

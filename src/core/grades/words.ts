/** Grades in words. Code that is quoted here is the agent's or the user's text. */
import { groupBy } from "../../base/lists"
import { oneLine, some } from "../../base/words"
import { type Break, type GradedLine, type Grades, headlineOf, linesToShow, withGrade } from "../../protocol/grades"

const BREAKS_TOLD = 4

function rangesOf(lines: GradedLine[]) {
  const ranges: [number, number][] = []
  for (const { line } of lines) {
    const last = ranges.at(-1)
    if (last?.[1] === line - 1) last[1] = line
    else ranges.push([line, line])
  }
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`))
}

/** Such as `src/cart.js:4-6, 9`. */
export const describePlaces = (lines: GradedLine[]) =>
  some(
    [...groupBy(lines, ({ path }) => path)].map(([path, own]) => `${oneLine(path)}:${some(rangesOf(own), 8)}`),
    6,
  )

export const describeBreak = ({ before, after }: Break) =>
  after.trim()
    ? `\`${oneLine(before, 60)}\` changed to \`${oneLine(after, 60)}\``
    : `\`${oneLine(before, 60)}\` left out`

/** What is behind a line's grade, in a sentence. */
export function describeLine({ grade, break: broken, tests = [], reason = "" }: GradedLine) {
  if (!broken) return grade === "untested" ? "No test runs it." : oneLine(reason, 400)
  if (grade === "weak") return `No test noticed ${describeBreak(broken)}.`
  return `${tests[0] ? `"${oneLine(tests[0], 80)}" fails` : "The tests fail"} with ${describeBreak(broken)}.`
}

/** What tests would have to add, in a few lines. Empty where they lack nothing that is known. */
export function describeTestGaps(lines: GradedLine[]): string[] {
  const [untested, weak] = [withGrade(lines, "untested"), withGrade(lines, "weak")]
  const survivors = weak.flatMap((one) =>
    one.break ? `No test noticed ${describePlaces([one])} with ${describeBreak(one.break)}.` : [],
  )
  return [
    ...(untested.length > 0 ? [`No test runs ${describePlaces(untested)}.`] : []),
    ...survivors.slice(0, BREAKS_TOLD),
    ...(weak.length > BREAKS_TOLD ? [`Nor breaks at ${describePlaces(weak.slice(BREAKS_TOLD))}.`] : []),
  ]
}

/** The headline and the gaps. Empty where no line has been measured. */
export function describeGrades(grades: Grades | null): string[] {
  const headline = headlineOf(grades)
  if (!grades || !headline) return []
  return [`${headline}${grades.complete ? "" : " so far"}.`, ...describeTestGaps(linesToShow(grades))]
}

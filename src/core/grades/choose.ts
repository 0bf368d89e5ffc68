/** Picks the breaks to try on one line. Pure. */
import { maxBy, sortBy } from "es-toolkit"
import { BREAK_KINDS, type PossibleBreak, type Span } from "../../toolchains/grading"
import { squeezed } from "../evidence/content"

export interface LineOfText {
  /** Its index in the file. */
  start: number
  text: string
  removed: string[]
}

function commonEnds(a: string, b: string) {
  const most = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head < most && a[head] === b[head]) head++
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  return { head, tail }
}

/** The part of the line that differs from the one that it was made from. Null for a line that is new as a whole. */
function editedPart({ start, text, removed }: LineOfText): Span | null {
  const code = text.trim()
  const nearest = maxBy(
    removed.map((old) => commonEnds(code, old.trim())),
    ({ head, tail }) => head + tail,
  )
  if (!nearest || nearest.head + nearest.tail < code.length / 3) return null
  const begins = start + text.indexOf(code)
  return { start: begins + nearest.head, end: begins + code.length - nearest.tail }
}

/** The best first. An old part of the line may be well tested while the new part is not, so the break goes there. */
export function rankBreaks(breaks: PossibleBreak[], line: LineOfText): PossibleBreak[] {
  const edited = editedPart(line)
  const oldLines = new Set(line.removed.map(squeezed))
  const undoes = ({ start, end, replacement }: PossibleBreak) =>
    oldLines.has(squeezed(line.text.slice(0, start - line.start) + replacement + line.text.slice(end - line.start)))
  const covers = ({ start, end }: Span) => edited !== null && start <= edited.start && end >= edited.end
  const touches = ({ start, end }: Span) => edited === null || (start < edited.end && end > edited.start)
  return sortBy(
    breaks.filter((one) => one.kind !== "boundary" || undoes(one)),
    [
      (one) => Number(!undoes(one)),
      (one) => Number(!touches(one) && !covers(one)),
      (one) => (covers(one) ? one.end - one.start : 0),
      (one) => BREAK_KINDS.indexOf(one.kind),
    ],
  )
}

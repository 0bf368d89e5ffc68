/** What a reviewer does with grades: keeps what the tests hold, and asks for the tests that are missing. */
import type { GradedLine } from "../../protocol/grades"
import { type GradedFile, type Review, selectionOf } from "../../protocol/review"
import { describeBreak, describePlaces } from "../grades/words"
import { readable } from "../hunks/lines"
import { splitLines } from "../hunks/merge"
import type { Workspace } from "../journal/workspace"
import { prefixed } from "./comments"
import { secrecyIn } from "./confidential"
import { lacksTest, lowestGrade } from "./grades"

const LINES_ASKED_FOR = 40

/** A finding or a question is about more than whether the lines are tested. */
export const testedSelections = ({ files }: Review) =>
  files.flatMap((file) => {
    const hunks = file.hunks.filter(({ grades }) => lowestGrade(grades) === "tested")
    return hunks.length === 0 || file.findings.some(({ blocking }) => blocking) ? [] : selectionOf(file, hunks)
  })

function gapIn({ grade, break: survivor }: GradedLine, isSecret: boolean) {
  if (grade === "untested") return "No test runs this line."
  return survivor && !isSecret ? `The tests still pass with ${describeBreak(survivor)}.` : "No test notices it broken."
}

/** A message to the agent about those of these lines that lack a test. */
export async function testRequest({ store, journal }: Workspace, files: GradedFile[]) {
  const isSecret = secrecyIn(await journal.read())
  const gaps = files.flatMap(({ blob, lines }) => lines.filter(lacksTest).map((graded) => ({ blob, graded })))
  const parts = []
  for (const { blob, graded } of gaps.slice(0, LINES_ASKED_FOR)) {
    const { path, line } = graded
    const code = splitLines(await store.read(blob)).slice(line - 1, line)
    const quote = isSecret(path) ? [] : prefixed(code.map(readable), "> ")
    parts.push([describePlaces([graded]), ...quote, gapIn(graded, isSecret(path))].join("\n"))
  }
  const rest = gaps.slice(LINES_ASKED_FOR).map(({ graded }) => graded)
  return [
    "Add tests that fail when these lines are wrong. Test the behaviour, and leave the lines as they are unless a test shows a bug.",
    ...parts,
    ...(rest.length > 0 ? [`The same goes for ${describePlaces(rest)}.`] : []),
  ].join("\n\n")
}

/** `requireTested`: lines that no test runs block a pass. */
import { groupBy } from "../../base/lists"
import type { Check } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { withGrade } from "../../protocol/grades"
import type { EvidenceContext } from "../evidence/types"
import { gradeTree } from "./tree"
import { describePlaces } from "./words"

/** It finds only which lines run, and breaks none. */
export async function findUntested(context: EvidenceContext, tree: string, bases: string[], planned: Check[]) {
  if (!context.config.requireTested) return []
  await context.onRun?.({ what: "The tests again, to see which lines they run", isInCopy: true })
  const { sheet } = await gradeTree(context, tree, bases, planned, 0)
  const inOtherLanguages = new Set(sheet.others.flatMap(({ path, reason }) => (reason ? [] : path)))

  return [...groupBy(sheet.lines().lines, ({ path }) => path)].flatMap(([file, lines]): FindingDraft[] => {
    const untested = withGrade(lines, "untested")
    const unknown = lines.filter(({ runs }) => runs === undefined)
    const [first] = [...untested, ...unknown]
    if (!first) return []
    const place = { file, line: first.line, files: [file] }
    if (untested.length > 0)
      return [
        { kind: "untested", blocking: true, message: `No test runs ${describePlaces(untested)}. Add one.`, ...place },
      ]
    const message = `Whether a test runs ${describePlaces(unknown)} is not known. ${first.reason}`
    return [{ kind: "could-not-tell", blocking: !inOtherLanguages.has(file), message, ...place }]
  })
}

/**
 * Runs only the changed files of the original tests, where the runner keeps files apart. In a shared process any call
 * in a new test may leave behind what makes another pass, so there all of them run.
 */
import { pathsOf } from "../../base/lists"
import type { CheckRun } from "../../protocol/checks"
import { mayHaveInlineTests } from "../../toolchains/file-kinds"
import { narrowCheck } from "../checks/narrow"
import { treeFiles } from "../checks/tree-files"
import { type ChangeUnderTest, isAllAsked, isIsolated, missesCoverageOnly } from "./change"
import { countRan, namedFailures, testsOf, unmatched } from "./names"
import type { TestEdit } from "./split"

export const ORIGINALS = "The original tests on the new code"

/** The check, limited to the changed files. Null where all have to run. */
export async function partOfOriginals(change: ChangeUnderTest, tree: string, now: CheckRun, testEdits: TestEdit[]) {
  const paths = pathsOf(testEdits)
  if (!now.report || !paths.every((path) => isIsolated(change, now, path) && !mayHaveInlineTests(path))) return null
  const fileOf = await change.locator()
  const files = pathsOf(testEdits.filter((edit) => edit.original))
  const hasOthers = testsOf(now).some((test) => ![undefined, ...paths].includes(fileOf(test)))
  return hasOthers ? narrowCheck(now.check, await treeFiles(change.context.store, tree), files) : null
}

/** Their run, with the present results of the other files. Null where all have to run. */
export async function runPartOfOriginals(change: ChangeUnderTest, tree: string, now: CheckRun, testEdits: TestEdit[]) {
  const part = await partOfOriginals(change, tree, now, testEdits)
  if (!part) return null
  const run = await change.scratchRuns.run(tree, part, { what: ORIGINALS, forNames: isAllAsked(change, testEdits) })
  const isClear = run.verdict === "pass" || namedFailures(run) || missesCoverageOnly(run)
  if (!run.report?.complete || countRan(run) === 0 || !isClear) return null
  const [fileOf, paths] = [await change.locator(), pathsOf(testEdits)]
  const rest = testsOf(now).filter((test) => !paths.includes(fileOf(test) ?? ""))
  return { ...run, report: { ...run.report, tests: [...testsOf(run), ...unmatched(rest, testsOf(run)).missing] } }
}

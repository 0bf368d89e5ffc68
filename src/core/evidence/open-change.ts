import { once } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import type { ChangeUnderTest } from "./change"
import { withHiddenSettings } from "./hidden"
import { ScratchRuns } from "./scratch-runs"
import { splitChange } from "./split"
import { locateTests } from "./test-locations"
import { compareTests } from "./tests"
import type { Baseline, EvidenceContext, Subject } from "./types"

/** All that the files alone say of a change. Nothing is run. */
export async function openChange(
  context: EvidenceContext,
  given: Subject,
  baseline: Baseline,
): Promise<ChangeUnderTest> {
  const subject = { ...given, tree: await withHiddenSettings(context, baseline.tree, given.tree) }
  const split = await splitChange(context.store, baseline.tree, subject.tree, baseline.plan.checks, subject.plan.checks)
  const scratchRuns = new ScratchRuns(context, [baseline.tree, subject.tree], subject)
  const locator = once(() => locateTests(context.store, baseline.tree, pathsOf(split.edits)))
  const tests = await compareTests(context.store, split)
  const asked = new Set(tests.differences.filter(({ isSure }) => isSure))
  return { ...split, context, subject, baseline, scratchRuns, locator, tests, oldFailures: [], asked }
}

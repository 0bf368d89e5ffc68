/** Which grades of an earlier content hold for the present one. */
import type { Check } from "../../protocol/checks"
import type { GradedLine } from "../../protocol/grades"
import { isTestFile } from "../../toolchains/file-kinds"
import { differOnlyInUnreadDocs } from "../evidence/docs-read"
import { ScratchRuns } from "../evidence/scratch-runs"
import { splitChange } from "../evidence/split"
import { compareTests } from "../evidence/tests"
import type { EvidenceContext } from "../evidence/types"

async function onlyUnreadDocsDiffer(context: EvidenceContext, graded: string, tree: string, checks: Check[]) {
  for (const check of checks) {
    const run = await new ScratchRuns(context, [graded]).inWorkspace(graded, check)
    if (!run || !(await differOnlyInUnreadDocs(context, graded, tree, run))) return false
  }
  return checks.length > 0
}

/**
 * On the same code and tests every grade holds. Added tests leave `tested` as it is, and may improve the others.
 * Any other edit can change what a test notices anywhere.
 */
export async function stillHolding(
  context: EvidenceContext,
  earlier: { tree: string; lines: GradedLine[] },
  tree: string,
  checks: Check[],
) {
  const { store } = context
  const measured = earlier.lines.filter(({ grade }) => grade !== "unmeasured")
  if (earlier.tree === tree) return measured
  const edits = await store.diff(earlier.tree, tree)
  if (!edits.every(({ path }) => isTestFile(path)))
    return (await onlyUnreadDocsDiffer(context, earlier.tree, tree, checks)) ? measured : []
  const split = await splitChange(store, earlier.tree, tree, checks)
  const { intact } = await compareTests(store, split)
  const onlyAdds = split.testEdits.every(({ path, isAddition }) => isAddition || intact.has(path))
  return onlyAdds ? measured.filter(({ grade }) => grade === "tested") : []
}

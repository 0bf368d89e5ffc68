import type { Check } from "../../protocol/checks"
import { treeFiles } from "../checks/tree-files"
import type { EvidenceContext } from "../evidence/types"
import { gradeLines } from "."
import { changedSources } from "./changed-lines"
import { Sheet } from "./sheet"

/** Grades the lines in which `tree` differs from `bases` afresh, and records nothing. */
export async function gradeTree(
  context: EvidenceContext,
  tree: string,
  bases: string[],
  planned: Check[],
  budgetMs: number,
) {
  const files = await treeFiles(context.store, tree)
  const sheet = await Sheet.of(await changedSources(context.store, tree, bases), files)
  const checks = planned.filter(({ runsTests }) => runsTests)
  return { sheet, complete: await gradeLines({ context, tree, files, bases, checks, budgetMs }, sheet) }
}

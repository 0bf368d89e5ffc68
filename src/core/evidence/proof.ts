/** The new tests on the old code. */
import { compact } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft, Proof } from "../../protocol/findings"
import { holdsCases, isTestFile } from "../../toolchains/file-kinds"
import { narrowCheck, pickTests } from "../checks/narrow"
import { treeFiles } from "../checks/tree-files"
import { type ChangeUnderTest, isIsolated, passes, testEditsFor } from "./change"
import { hunksOf, textOf } from "./content"
import { countRan, failedIn, MOVED, namesAll, ranIn, realTestsIn, steady, unmatched } from "./names"
import { Pace } from "./pace"
import { listed, whyItFailed } from "./wording"

/** A present run, and the baseline's run of the check that it stands for. Null where the baseline had none. */
export interface Pair {
  now: CheckRun
  before: CheckRun | null
}

/** Files in which tests can have been added. Those of a new package count too. */
function grownFiles(change: ChangeUnderTest, now: CheckRun) {
  const testEdits = testEditsFor(change, now.check).filter((edit) => edit.role === "test" && edit.after)
  const others = change.edits.filter(
    (edit) => !edit.before && isTestFile(edit.path) && !pathsOf(change.testEdits).includes(edit.path),
  )
  const removed = new Set(change.edits.map((edit) => !edit.after && edit.before?.blob))
  return [...testEdits, ...others].filter((edit) => !removed.has(edit.after?.blob))
}

/** The added tests by name; empty where the runner does not name them; null when none was added. */
async function addedTests(change: ChangeUnderTest, { now, before }: Pair) {
  const grown = grownFiles(change, now)
  if (grown.length === 0) return null
  if (now.report && countRan(now) > 0 && namesAll(now.report) && (!before?.report || namesAll(before.report))) {
    const { missing, added } = unmatched(realTestsIn(before), ranIn(now), MOVED)
    const inGrown = added.filter(
      (test) => !test.file || pathsOf(grown).includes(test.file) || grown.some((edit) => !holdsCases(edit.path)),
    )
    return inGrown.length > 0 && added.length > missing.length ? inGrown : null
  }
  if (countRan(now) > 0) return countRan(now) > countRan(before) ? [] : null
  for (const { before, after } of grown) {
    const [had, has] = [await textOf(change.context.store, before), await textOf(change.context.store, after)]
    if (hunksOf(had, has).some((hunk) => hunk.removed.length === 0 && hunk.added.join("").trim())) return []
  }
  return null
}

/** Whether the failure on the old code is that of the added tests, and not one that the baseline had anyway. */
function failsByThem(onOld: CheckRun, { now, before }: Pair, added: TestCase[]) {
  if (onOld.verdict !== "fail") return false
  const fresh = unmatched(failedIn(onOld), failedIn(before)).missing
  if (unmatched(added, fresh).missing.length < added.length) return true
  const isSoundBefore = !before || before.verdict === "pass"
  if (added.length === 0)
    return isSoundBefore || (onOld.report?.counts.failed ?? 0) > (before.report?.counts.failed ?? Infinity)
  // They did not fail as tests. It still counts if they could not even load.
  if (unmatched(added, ranIn(onOld)).missing.length === 0) return false
  if (unmatched(fresh, ranIn(now)).missing.length > 0) return true
  const unnamed = (run: CheckRun | null) => run?.failures.filter((failure) => !failure.test).length ?? 0
  if (failedIn(onOld).length > 0) return unnamed(onOld) > unnamed(before)
  return isSoundBefore || steady(whyItFailed(onOld)) !== steady(whyItFailed(before))
}

/** Null where the run on the old code, or its control, leaves that open. */
async function tryOnOld(change: ChangeUnderTest, pair: Pair, added: TestCase[], tree: string, check: Check) {
  const { subject, scratchRuns } = change
  const allPass = (run: CheckRun) => {
    const passed = ranIn(run).filter((test) => test.status === "passed")
    return added.length > 0 ? unmatched(added, passed).missing.length === 0 : passes(change, run)
  }
  const what = `The new ${added.length === 1 ? "test" : "tests"} on the old code`
  const onOld = await scratchRuns.run(tree, check, { what, hasControl: true })
  if (!failsByThem(onOld, pair, added)) return onOld.timedOut || allPass(onOld) ? { failing: null } : null

  // Some runners report the tests that a name left out as skipped, which would look like confinement's doing.
  const control = await scratchRuns.run(subject.tree, check, { hasControl: check.isPartial })
  if (passes(change, control)) await scratchRuns.confirm(check)
  return allPass(control) ? { failing: added.length - unmatched(added, failedIn(onOld)).missing.length } : null
}

/** Commands that run the added tests, the cheapest first. One that fails and passes alone needs no other. */
async function waysToRun(change: ChangeUnderTest, now: CheckRun, added: TestCase[], tree: string) {
  const project = await treeFiles(change.context.store, tree)
  const files = pathsOf(grownFiles(change, now))
  const fileOf = await change.locator()
  const isSlow = added.length > 0 && (await new Pace(change.context).isSlow(now.check))
  const byName = isSlow && (await pickTests(now.check, project, files.filter(holdsCases), added))
  const canNarrow =
    (isSlow || files.every((file) => isIsolated(change, now, file))) &&
    ranIn(now).some((test) => ![undefined, ...files].includes(fileOf(test)))
  return compact([byName || (canNarrow && (await narrowCheck(now.check, project, files))), now.check])
}

/** How many of the added tests fail by name on the old code. Null when no failure there is theirs. */
async function countFailingOnOld(change: ChangeUnderTest, pair: Pair, added: TestCase[]) {
  const tree = await change.context.store.overlay(change.subject.tree, change.oldCode)
  if (tree === change.subject.tree) return null
  for (const check of await waysToRun(change, pair.now, added, tree)) {
    const answer = await tryOnOld(change, pair, added, tree, check)
    if (answer) return answer.failing
  }
  return null
}

export async function findProof(
  change: ChangeUnderTest,
  pairs: Pair[],
): Promise<{ proof: Proof | null; failingOnOldCode?: number; findings: FindingDraft[] }> {
  const files = new Set<string>()
  for (const pair of pairs) {
    const added = await addedTests(change, pair)
    if (!added) continue
    const failing = await countFailingOnOld(change, pair, added)
    if (failing !== null) return { proof: "proven", failingOnOldCode: failing || undefined, findings: [] }
    for (const { path } of grownFiles(change, pair.now)) files.add(path)
  }
  if (files.size === 0) return { proof: null, findings: [] }
  const [file] = files
  const message = `The new tests in ${listed([...files])} were not seen to fail on the old code. Add one that fails without the change.`
  const finding: FindingDraft = { kind: "unproven", blocking: true, message, file, files: [...files] }
  return { proof: "unproven", findings: change.context.config.requireProof ? [finding] : [] }
}

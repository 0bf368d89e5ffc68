// Whether a check fails because of the user's own work in progress, which no worker should be sent to mend.
import { partition } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { requireConfig } from "../../core/config/parse"
import { runInScratch } from "../../core/evidence"
import { readHead, treeOfCommit } from "../../core/snapshots/history"
import { withAll } from "../../core/tracking/originals"
import { evidenceContext } from "../../core/verify/context"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import { FINAL, type Hold, type Plan } from "../../protocol/horizon"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { WorkingCopy } from "./copies"
import { inCopy } from "./copies/environment"
import type { Present } from "./copies/lay"
import { checkLaidOut, type Rights } from "./evidence"
import { layOutBare } from "./merge"
import type { PlanStore } from "./store"

/** What the user has changed beyond their last commit and the plan's landed features. */
async function uncommittedIn(plans: PlanStore, plan: Plan, tree: string): Promise<FileEdit[]> {
  const { root, store } = plans.workspace
  const head = await readHead(root)
  if (!head) return []
  const committed = await treeOfCommit(store, root, head.commit, tree)
  const landed = plan.features.flatMap(({ status, steps }) => (status === "completed" ? steps : []))
  await plans.thaw(plan.setup.id, landed)
  const edits: FileEdit[] = []
  for (const edit of await store.diff(committed, tree)) {
    const own = landed.filter(({ path }) => path === edit.path)
    if (
      own.some(({ after }) => sameEntry(after, edit.after)) &&
      own.some(({ before }) => sameEntry(before, edit.before))
    )
      continue
    const before = await withAll(store, edit.before, own)
    if (!sameEntry(before, edit.after)) edits.push({ ...edit, before })
  }
  return edits
}

/** Other versions of the code run confined, so a failure here may say nothing. Only a pass counts. */
async function passesWithout(
  working: WorkingCopy,
  present: Present,
  theirs: FileEdit[],
  failed: ReceiptSummary,
  rights: Rights,
) {
  const { workspace } = working
  const { tree } = await workspace.store.snapshot()
  const without = await workspace.store.overlay(
    tree,
    new Map<string, Entry | null>(theirs.map(({ path, before }) => [path, before])),
  )
  const { env } = await inCopy(workspace, rights)
  const context = evidenceContext(workspace, { config: requireConfig(present.config), env, signal: rights.signal })
  for (const { check, verdict } of failed.runs)
    if (verdict === "fail" && (await runInScratch(context, without, check)).verdict !== "pass") return false
  return true
}

interface Failure {
  feature: string
  present: Present
  /** The feature's, as they apply to `present`. */
  edits: FileEdit[]
  /** What has changed in the project since the feature last passed, if it has. */
  sincePass?: FileEdit[]
}

/** Null unless the user's content fails by itself, and did not before their edits. */
export async function holdForUsersWork(
  plans: PlanStore,
  plan: Plan,
  failure: Failure,
  rights: Rights,
): Promise<Hold | null> {
  const { feature, present, edits, sincePass } = failure
  const theirs = sincePass ?? (await uncommittedIn(plans, plan, present.tree))
  if (theirs.length === 0) return null
  const bare = await layOutBare(plans, plan, feature, { present, edits }, rights)
  const { evidence, receipt } = await checkLaidOut(plans, plan, bare, [], rights)
  if (evidence.state !== "failed" || !receipt) return null
  if (!sincePass && !(await passesWithout(bare, present, theirs, receipt, rights))) return null
  const landed = new Set(plan.features.flatMap((one) => (one.status === "completed" ? pathsOf(one.edits) : [])))
  const [own, shared] = partition(pathsOf(theirs), (path) => !landed.has(path))
  const also = feature === FINAL ? "" : ", with or without this feature"
  const reason = `Your changes to ${some(own.length > 0 ? own : shared)} fail the check${also}. It goes on when you have mended them.\n${evidence.text}`
  return { feature, reason, tree: present.tree, unsaved: [] }
}

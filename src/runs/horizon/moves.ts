// Horizon's writes to the user's files. A move is on record first, and ends with all of its files written or none.
import { ParallaxError } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { afterUsersEdit } from "../../core/hunks/pending"
import { editsOfFeature, featureKey } from "../../core/journal/fold-features"
import type { Workspace, WorkspaceDraft } from "../../core/journal/workspace"
import { enterChange, observe } from "../../core/tracking/observe"
import { writeFiles } from "../../core/write"
import { DISK_FULL } from "../../core/write/carry-out"
import { CHANGED, screen } from "../../core/write/screen"
import { unsavedPaths } from "../../core/write/unsaved-paths"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { Feature, Landing, Move, Plan, PlanEvent } from "../../protocol/horizon"
import type { LeftAlone, PlannedFile } from "../../protocol/review"
import { requireFeature } from "./features"
import { replay, reversed } from "./replay"
import type { PlanStore } from "./store"
import { vouchForLanding } from "./vouch"

/** Works out how to take a feature's edits out of the user's files. It writes none of them. */
export async function planRemoval(
  plans: PlanStore,
  plan: Plan,
  feature: Feature,
  kind: "revert" | "aside",
): Promise<Move> {
  const { workspace } = plans
  const { id } = plan.setup
  const state = await workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    return draft.state
  })
  const steps = kind === "revert" ? feature.steps : editsOfFeature(state, featureKey(id, feature.id))
  await plans.thaw(id, steps)
  const { writes, conflicts } = await replay(workspace.store, reversed(steps))
  await plans.keep(id, writes)
  return { feature: feature.id, kind, writes, conflicts: pathsOf(conflicts) }
}

/** After a crash it goes on from wherever it got to. */
export async function finishMove(plans: PlanStore, plan: Plan, move: Move): Promise<PlanEvent[]> {
  const { workspace } = plans
  const feature = requireFeature(plan, move.feature)
  const { kind, landing, writes } = move
  await plans.thaw(plan.setup.id, writes)
  return workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    if (landing) return land(workspace, draft, feature, landing, writes)
    // A worker starts from a copy now, so edits that were on their way back into the project go out again.
    const leftAlone = await takeOut(workspace, draft, feature, kind === "back" ? reversed(writes) : writes)
    const written = writes.filter(({ path }) => !pathsOf(leftAlone).includes(path))
    if (feature.inTree)
      draft.append({ type: "work-left", work: featureKey(plan.setup.id, feature.id), undone: pathsOf(written) })
    await observe(workspace, draft)
    if (kind === "back") return [{ type: "move-undone" }]
    const problems = [
      ...move.conflicts.map((path) => ({ path, reason: "someone else edited the same lines" })),
      ...leftAlone,
    ]
    if (problems.length === 0) return [{ type: "moved", written }]
    const reason = `Not all edits of ${feature.name} could be taken out. These files were left as they are: ${describe(problems)}. Look at them, then resume.`
    return [
      { type: "moved", written },
      { type: "paused", pause: { kind: "conflict", reason, at: Date.now() } },
    ]
  })
}

const describe = (problems: LeftAlone[]) =>
  some(
    problems.map(({ path, reason }) => `${path} (${reason})`),
    5,
  )

/** The move stays due, so that a resume finishes it. */
function requireSpace({ name }: Feature, leftAlone: LeftAlone[]) {
  if (!leftAlone.some(({ reason }) => reason === DISK_FULL)) return
  throw new ParallaxError(
    `The disk filled up while the edits of ${name} were written. Nothing is lost. Free some space, then resume the plan.`,
    "UNAVAILABLE",
  )
}

async function takeOut(workspace: Workspace, draft: WorkspaceDraft, feature: Feature, writes: FileEdit[]) {
  const pending = byPath(draft.state.review.pending)
  const groups: PlannedFile[][] = []
  for (const edit of writes) {
    if (sameEntry(await workspace.store.capture(edit.path), edit.after)) continue
    const review = await afterUsersEdit(workspace.store, pending.get(edit.path) ?? null, edit.after, "restore")
    groups.push([{ ...edit, review }])
  }
  const { leftAlone } = await writeFiles(workspace, draft, { purpose: { kind: "move" }, groups })
  requireSpace(feature, leftAlone)
  return leftAlone
}

/** The project's journal knows which files an earlier try has written, even if the user has edited them since. */
async function land(
  workspace: Workspace,
  draft: WorkspaceDraft,
  feature: Feature,
  landing: Landing,
  writes: FileEdit[],
): Promise<PlanEvent[]> {
  const { evidence, receipt } = landing
  const { session, change } = receipt
  const ownChange = () => draft.state.changes.find(({ id }) => id === change)
  const touchedNow = () => new Set(pathsOf(ownChange()?.touched ?? []))
  function completed(): PlanEvent[] {
    // A revert must not take out a file that the user had already.
    const touched = touchedNow()
    const steps = writes.filter(({ path }) => touched.has(path))
    return [
      { type: "moved", written: writes },
      { type: "feature-completed", feature: feature.id, evidence, edits: writes, steps },
    ]
  }
  if (ownChange()?.closing || writes.length === 0) return completed()
  const hasSwitched = landing.commit !== undefined && landing.commit !== draft.state.seen?.head?.commit
  if (hasSwitched && touchedNow().size === 0) return [{ type: "move-undone" }]

  async function sort() {
    const touched = touchedNow()
    const [done, due]: [FileEdit[], PlannedFile[]] = [[], []]
    for (const edit of writes) {
      const now = await workspace.store.capture(edit.path)
      if (touched.has(edit.path) && !sameEntry(now, edit.before)) done.push(edit)
      else if (!sameEntry(now, edit.after)) due.push({ ...edit, review: null })
    }
    return { done, groups: [due] }
  }
  const { groups } = await sort()
  let { leftAlone } = await screen(workspace, draft.state, groups, {})
  if (leftAlone.length === 0) {
    enterChange(draft, session, draft.state.seen?.tree ?? evidence.tree, change)
    ;({ leftAlone } = await writeFiles(workspace, draft, {
      purpose: { kind: "land", session },
      groups,
      removes: () => true,
    }))
  }
  const { seen } = await observe(workspace, draft)
  if (leftAlone.length === 0) {
    await vouchForLanding(workspace, draft, feature, landing, writes)
    return completed()
  }

  await takeOut(workspace, draft, feature, (await replay(workspace.store, reversed((await sort()).done))).writes)
  await observe(workspace, draft)
  // It is merged and checked again, with what the user has just written. An ignored file would be in the way again.
  const inContent = await workspace.store.entries(seen.tree, pathsOf(leftAlone))
  const isIgnored = (path: string) => !inContent.has(path) && writes.some((edit) => edit.path === path && !edit.before)
  if (leftAlone.every(({ path, reason }) => reason === CHANGED && !isIgnored(path))) return [{ type: "move-undone" }]
  const typedIn = await unsavedPaths(workspace)
  const unsaved = pathsOf(leftAlone).filter((path) => typedIn.has(path))
  const reason = `It could not be written: ${describe(leftAlone.map((one) => (isIgnored(one.path) ? { ...one, reason: "an ignored file of yours is there" } : one)))}.`
  return [{ type: "move-undone" }, { type: "held", hold: { feature: feature.id, reason, tree: seen.tree, unsaved } }]
}

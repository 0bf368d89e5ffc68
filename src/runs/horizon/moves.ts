import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { afterUsersEdit } from "../../core/hunks/pending"
import { editsOfFeature, featureKey } from "../../core/journal/fold-features"
import type { WorkspaceDraft } from "../../core/journal/workspace"
import { fileNameFor } from "../../core/store/paths"
import { enterChange, observe } from "../../core/tracking/observe"
import { writeFiles } from "../../core/write"
import { DISK_FULL } from "../../core/write/carry-out"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { Feature, Move, Plan, PlanEvent } from "../../protocol/horizon"
import type { PlannedFile } from "../../protocol/review"
import type { Claim } from "../../protocol/workspace"
import { requireFeature } from "./features"
import { replay, reversed } from "./replay"
import type { PlanStore } from "./store"

/** Works out how to take a feature's edits out of the tree or put them back. It writes none of the user's files. */
export async function planMove(plans: PlanStore, plan: Plan, feature: Feature, kind: Move["kind"]): Promise<Move> {
  const { workspace } = plans
  const { id } = plan.setup
  const state = await workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    return draft.state
  })
  const steps = {
    aside: editsOfFeature(state, featureKey(id, feature.id)),
    back: feature.edits,
    revert: feature.steps,
  }[kind]
  await plans.thaw(id, steps)
  const { writes, conflicts } = await replay(workspace.store, kind === "back" ? steps : reversed(steps))
  await plans.keep(id, writes)
  return { feature: feature.id, kind, writes, conflicts: pathsOf(conflicts) }
}

/** Writes the move's files. After a crash it goes on from wherever it got to. */
export async function finishMove(plans: PlanStore, plan: Plan, move: Move): Promise<PlanEvent[]> {
  const { workspace } = plans
  const feature = requireFeature(plan, move.feature)
  const work = featureKey(plan.setup.id, feature.id)
  await plans.thaw(plan.setup.id, move.writes)
  if (move.kind !== "back") await copyOut(plans, plan, feature, move.writes)
  const { written, leftAlone } = await workspace.journal.transact(async (draft) => {
    const { seen } = await observe(workspace, draft)
    const pending = byPath(draft.state.review.pending)
    const groups: PlannedFile[][] = []
    for (const edit of move.writes) {
      if (sameEntry(await workspace.store.capture(edit.path), edit.after)) continue
      const writer = move.kind === "back" ? "user" : "restore"
      const review = await afterUsersEdit(workspace.store, pending.get(edit.path) ?? null, edit.after, writer)
      groups.push([{ ...edit, review }])
    }
    const { leftAlone } = await writeFiles(workspace, draft, { purpose: { kind: "move" }, groups })
    // The move stays due, so that a resume finishes it.
    if (leftAlone.some(({ reason }) => reason === DISK_FULL))
      throw new ParallaxError(
        `The disk filled up while the edits of ${feature.id} were moved. Nothing is lost. Free some space, then resume the plan.`,
        "UNAVAILABLE",
      )
    const refused = new Set(pathsOf(leftAlone))
    const written = move.writes.filter(({ path }) => !refused.has(path))
    if (move.kind === "back") recordAsWorkers(draft, { work, feature, written, tree: seen.tree })
    else draft.append({ type: "work-left", work, undone: pathsOf(written) })
    await observe(workspace, draft)
    return { written, leftAlone }
  })
  const problems = [
    ...move.conflicts.map((path) => `${path} (someone else edited the same lines)`),
    ...leftAlone.map(({ path, reason }) => `${path} (${reason})`),
  ]
  if (problems.length === 0) return [{ type: "moved", written }]
  const what = move.kind === "back" ? "brought back" : "taken out"
  const reason = `Not all edits of ${feature.id} could be ${what}. These files were left as they are: ${some(problems, 5)}. Look at them, then resume.`
  return [
    { type: "moved", written },
    { type: "paused", pause: { kind: "conflict", reason, at: Date.now() } },
  ]
}

/** Plain copies of the files as they were, for a person to find after the feature is retried or dropped. */
async function copyOut(plans: PlanStore, plan: Plan, { id, attempts }: Feature, writes: FileEdit[]) {
  for (const { path, before } of writes) {
    const bytes = before && (await plans.workspace.store.find([before.blob])).get(before.blob)
    if (bytes)
      await plans.writeFile(
        plan.setup.id,
        join("set-aside", fileNameFor(id), `attempt-${attempts.length}`, path),
        bytes,
      )
  }
}

/** Edits that come back are the worker's again, in a change of their own, so that they are judged again. */
function recordAsWorkers(
  draft: WorkspaceDraft,
  { work, feature, written, tree }: { work: string; feature: Feature; written: FileEdit[]; tree: string },
) {
  const session = feature.attempts.flatMap(({ workers }) => workers).at(-1) ?? work
  if (editsOfFeature(draft.state, work).length > 0) return
  const change = enterChange(draft, session, tree, randomUUID())
  const preflight = {
    at: new Date().toISOString(),
    request: change,
    ambiguity: "low" as const,
    criteria: feature.criteria,
    invariants: "These edits were set aside, and are now back.",
    testChanges: feature.attempts.flatMap(({ declared }) => declared),
    afterEdits: false,
  }
  const claims = written.flatMap(({ path, before, after }): Claim[] => [
    { path, after: before, agent: null },
    { path, before, after, agent: { session, gated: true } },
  ])
  draft.append(
    { type: "preflighted", change, session, preflight },
    { type: "work-joined", work, session },
    { type: "claimed", claims },
  )
}

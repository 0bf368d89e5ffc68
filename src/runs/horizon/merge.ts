// Puts a feature's edits on top of the user's present content, in a copy.
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { CONFLICT, withEdit, withWinningEdit } from "../../core/hunks/three-way"
import type { Workspace } from "../../core/journal/workspace"
import { foldersAbove } from "../../core/snapshots/paths"
import { type FileEdit, sameEntry } from "../../protocol/content"
import { type Feature, FINAL, type Plan } from "../../protocol/horizon"
import { diffOf } from "./briefs"
import { Copies } from "./copies"
import { beginRecords } from "./copies/harvest"
import { type Present, readPresent } from "./copies/lay"
import type { Rights } from "./evidence"
import { findFeature } from "./features"
import type { PlanStore } from "./store"

/** The same edits as they apply to `tree`. Where it has changed the same lines, `tree` stands. */
async function rebase({ store }: Workspace, edits: FileEdit[], tree: string) {
  const files = await store.list(tree)
  const removed = new Set(pathsOf(edits.filter(({ after }) => !after)))
  const stays = (path: string) => files.has(path) && !removed.has(path)
  const isFolder = (path: string) => [...files.keys()].some((other) => other.startsWith(`${path}/`) && stays(other))
  const rebased: FileEdit[] = []
  const conflicts: FileEdit[] = []
  for (const edit of edits) {
    const { path } = edit
    const before = files.get(path) ?? null
    const hasNoPlace = !before && edit.after && (foldersAbove(path).some(stays) || isFolder(path))
    let after = hasNoPlace ? CONFLICT : await withEdit(store, before, edit)
    if (after === CONFLICT) {
      conflicts.push(edit)
      after = hasNoPlace ? null : await withWinningEdit(store, edit.after, { before: edit.before, after: before })
    }
    if (!sameEntry(before, after)) rebased.push({ path, before, after })
  }
  return { edits: rebased, conflicts }
}

/** Whose change the edits are in a new copy, until a worker has one of its own. */
export const sessionOf = (plan: Plan, id: string) =>
  findFeature(plan, id)
    ?.attempts.flatMap(({ workers }) => workers)
    .at(-1) ?? `horizon-${plan.setup.id}-${id}`

/** Lays a new copy out for the feature, or for `final`. `conflict` says where its edits had to give way. */
export async function layOut(plans: PlanStore, plan: Plan, id: string, { env, signal }: Rights) {
  const origin = plans.workspace
  const copies = new Copies(plans, plan.setup.id)
  const feature = findFeature(plan, id)
  const saved = id === FINAL ? [] : await copies.save(id)
  const present = await readPresent(origin)
  const { edits, conflicts } = await rebase(origin, saved, present.tree)
  const displaced = await diffOf(origin, conflicts)
  const working = await copies.lay(id, { present, edits, displaced, env, signal })
  await beginRecords(origin, working.workspace, feature && { feature, session: sessionOf(plan, id), edits })
  const conflict = conflicts.length > 0 ? describeConflict(plan, id, pathsOf(conflicts)) : null
  return { ...working, present, edits, conflict }
}
export type LaidOut = Awaited<ReturnType<typeof layOut>>

/** The user's content alone, in the feature's slot. */
export async function layOutBare(
  plans: PlanStore,
  plan: Plan,
  id: string,
  order: { present: Present; edits: FileEdit[] },
  { env, signal }: Rights,
) {
  const working = await new Copies(plans, plan.setup.id).lay(id, { ...order, isBare: true, env, signal })
  await beginRecords(plans.workspace, working.workspace)
  return working
}

const named = (features: Feature[]) =>
  some(
    features.map(({ name }) => `"${name}"`),
    5,
  )

/** Who has changed these files since the feature's copy was made. */
export function authorsOf(plan: Plan, id: string, paths: string[]) {
  const landed = plan.features.filter(
    (one) => one.id !== id && one.status === "completed" && one.edits.some(({ path }) => paths.includes(path)),
  )
  return landed.length > 0 ? `${named(landed)}, or the user,` : "the user"
}

const describeConflict = (plan: Plan, id: string, paths: string[]) =>
  `It conflicts in ${some(paths, 10)}: ${authorsOf(plan, id, paths)} changed the same lines meanwhile.`

import { pathsOf } from "../../base/lists"
import { mapLimited } from "../../core/snapshots/disk"
import { sameEntry } from "../../protocol/content"
import type { Feature, Plan, PlanEvent } from "../../protocol/horizon"
import { reversed } from "./replay"
import type { PlanStore } from "./store"

/** Only the files that no other feature has written can tell, since a later one may rightly take an edit back. */
async function isUndone({ workspace }: PlanStore, feature: Feature, completed: Feature[]) {
  const shared = new Set(completed.flatMap((other) => (other === feature ? [] : pathsOf(other.steps))))
  const own = feature.steps.filter(({ path }) => !shared.has(path))
  const isBack = await mapLimited(own, async ({ path, before }) =>
    sameEntry(await workspace.store.capture(path), before),
  )
  return own.length > 0 && isBack.every(Boolean)
}

/** A landed feature that the user has undone, or left behind on another branch, counts as reverted. */
export async function noteUndone(plans: PlanStore, plan: Plan, among: (feature: Feature) => boolean) {
  const completed = plan.features.filter(({ status }) => status === "completed")
  const events: PlanEvent[] = []
  for (const one of completed.filter(among)) {
    if (!(await isUndone(plans, one, completed))) continue
    const move = { feature: one.id, kind: "revert" as const, writes: [], conflicts: [] }
    events.push({ type: "moving", move }, { type: "moved", written: reversed(one.steps) })
  }
  return events
}

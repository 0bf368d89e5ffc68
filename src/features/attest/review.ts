import type { Commit } from "../../core/snapshots/commits"
import type { AttestedReview } from "../../protocol/attestation"
import type { DebateStore } from "../../runs/debate/store"
import { areOtherVendors } from "../../runs/debate/vendors"
import { viewOf } from "../../runs/debate/view"
import { type Comparing, distance } from "./base"

/** The newest finished diff review of this content. A PASS of a part gives way to an earlier review of the whole. */
export async function reviewOf(debates: DebateStore, comparing: Comparing, base: Commit | null, tree: string) {
  const { store, outputs } = comparing
  let partial: AttestedReview | null = null
  for (const debate of await debates.all()) {
    const { id, diff } = debate.setup
    if (!diff) continue
    const { result, degraded, members } = viewOf(debate, { isRunning: false, isStale: false })
    // Its snapshot may have been pruned.
    const since = await store.diff(diff.tree, tree).catch(() => null)
    if (result?.type !== "verdict" || !since?.every(({ path }) => outputs.has(path))) continue
    const before = await store.overlay(diff.tree, new Map(diff.edits.map(({ path, before }) => [path, before])))
    const review = {
      id,
      verdict: result.verdict,
      degraded: degraded !== null,
      complete: (await distance(comparing, base, before)) === 0,
      // A local model's id can be a path.
      members: members.map(({ id, model, vendor }) => ({ role: id, model: model.replace(/.*[\\/]/, ""), vendor })),
    }
    if (review.complete || review.verdict !== "PASS") return review
    partial ??= review
  }
  return partial
}

/** Why this is no cross-vendor PASS of the whole change, or null. */
export function reviewFault(review: AttestedReview | null) {
  if (!review) return "no diff review is attested"
  if (review.degraded) return "its review is DEGRADED"
  if (review.verdict !== "PASS") return `its review ended in ${review.verdict}`
  const [first, second] = review.members
  if (!first || !second || !areOtherVendors(first, second)) return "its review had no second vendor"
  return review.complete ? null : "its review saw only a part of the change"
}

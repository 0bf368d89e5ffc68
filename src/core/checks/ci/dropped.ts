import { type Check, nameOf } from "../../../protocol/checks"
import type { FindingDraft } from "../../../protocol/findings"
import type { CheckPlan } from "../discover"

const isSame = (one: Check, other: Check) => one.id === other.id && one.args.join() === other.args.join()

/** The files that named a check of the baseline which is gone, or runs in another way. */
export const filesThatNamed = (baseline: Check[], present: Check[]) =>
  new Set(baseline.flatMap((old) => (present.some((check) => isSame(check, old)) ? [] : (old.namedIn ?? []))))

/** Even a step that passes today is not the agent's to drop: the next change could break it unseen. */
export function droppedSteps(baseline: CheckPlan, present: CheckPlan, changed: string[]): FindingDraft[] {
  const without = (from: CheckPlan, other: CheckPlan) =>
    from.checks.filter(({ id }) => !other.checks.some((check) => check.id === id))
  const added = without(present, baseline)
  return without(baseline, present).flatMap((old) => {
    const files = (old.namedIn ?? []).filter((path) => changed.includes(path))
    const isReplaced = added.some((check) => check.runsTests === old.runsTests)
    // A package that is removed takes its checks along.
    const isRemoved = old.dir !== "." && !present.checks.some(({ dir }) => dir === old.dir)
    if (!old.needs || files.length === 0 || isReplaced || isRemoved) return []
    const message = `${files[0]} changed the check; a pull request no longer has to pass \`${nameOf(old)}\`.`
    return [{ kind: "check-changed" as const, blocking: true, message, file: files[0], files }]
  })
}

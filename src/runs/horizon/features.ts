import { ParallaxError } from "../../base/errors"
import { type Feature, type FeatureStatus, FINAL, type Plan, type Scrutiny } from "../../protocol/horizon"

const is =
  (...statuses: FeatureStatus[]) =>
  ({ status }: Feature) =>
    statuses.includes(status)

/** Nothing waits for it any more. */
export const isOver = is("completed", "skipped", "dropped")
export const isActive = is("running", "review")

export const listed = (plan: Plan) => plan.features.filter(({ status }) => status !== "dropped")

export const findFeature = (plan: Plan, id: string) => plan.features.find((one) => one.id === id)

export function requireFeature(plan: Plan, id: string) {
  const feature = findFeature(plan, id)
  if (feature) return feature
  throw new ParallaxError(
    `Plan ${plan.setup.id} has no feature "${id}". Reading the plan shows the ids.`,
    "INVALID_INPUT",
  )
}

export const scrutinyOf = (plan: Plan, id: string): Scrutiny | undefined =>
  id === FINAL ? plan.final : findFeature(plan, id)?.attempts.at(-1)

/** Those that could begin, approvals aside, in the plan's order. */
export function ready(plan: Plan) {
  const over = new Set(plan.features.filter(isOver).map(({ id }) => id))
  return plan.features.filter(({ status, dependsOn }) => status === "pending" && dependsOn.every((id) => over.has(id)))
}

export const mayBegin = (plan: Plan, feature: Feature) => plan.setup.autonomy === "full" || feature.approved

/** What one approval of `feature` covers. */
export const approvalUnit = (plan: Plan, feature: Feature) =>
  plan.features.filter((other) =>
    plan.setup.autonomy === "semi" ? other.milestone === feature.milestone && !isOver(other) : other === feature,
  )

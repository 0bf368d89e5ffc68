import { ParallaxError } from "../../base/errors"
import { type Feature, type FeatureStatus, FINAL, type Plan, type Scrutiny } from "../../protocol/horizon"

const is =
  (...statuses: FeatureStatus[]) =>
  ({ status }: Feature) =>
    statuses.includes(status)

/** Nothing waits for it any more. */
export const isOver = is("completed", "skipped", "reverted", "dropped")
/** What depends on a reverted feature would be built without it. */
export const letsOthersBegin = is("completed", "skipped", "dropped")
export const isActive = is("running", "review", "landing")

export const hasEnded = ({ completedAt, abandonedAt }: Plan) => completedAt !== null || abandonedAt !== null

/** Every count of features comes from here. What a person took out of the plan is named apart. */
export function progressOf(features: Feature[]) {
  const having = (status: FeatureStatus) => features.filter(is(status)).length
  const done = having("completed")
  const takenOut = (["skipped", "reverted"] as const).flatMap((one) => (having(one) > 0 ? `${having(one)} ${one}` : []))
  return { done, total: done + features.filter((one) => !isOver(one)).length, takenOut }
}

/** The features that need this one, at any remove. */
export function dependentsOf(plan: Plan, id: string) {
  const needed = new Set([id])
  for (const one of needed) for (const other of plan.features) if (other.dependsOn.includes(one)) needed.add(other.id)
  return plan.features.filter(
    (one) => one.id !== id && needed.has(one.id) && (one.status === "completed" || !isOver(one)),
  )
}

export const placeFor = (plan: Plan, id: string) => plan.places.find(({ feature }) => feature === id)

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
  const over = new Set(plan.features.filter(letsOthersBegin).map(({ id }) => id))
  return plan.features.filter(({ status, dependsOn }) => status === "pending" && dependsOn.every((id) => over.has(id)))
}

export const mayBegin = (plan: Plan, feature: Feature) => plan.setup.autonomy === "full" || feature.approved

/** What one approval of `feature` covers. */
export const approvalUnit = (plan: Plan, feature: Feature) =>
  plan.features.filter((other) =>
    plan.setup.autonomy === "semi" ? other.milestone === feature.milestone && !isOver(other) : other === feature,
  )

/** A hold ends with whatever else is decided about its feature. */
export const holdsOf = (plan: Plan) =>
  plan.holds.filter(({ feature }) =>
    feature === FINAL ? plan.features.every(isOver) : findFeature(plan, feature)?.status === "waiting",
  )

import { ParallaxError } from "../../base/errors"
import { LIMITS } from "../../base/limits"
import { some } from "../../base/words"
import { type FeatureSpec, FINAL, type Plan, type PlanEvent } from "../../protocol/horizon"
import type { Outline } from "../../protocol/horizon-tools"
import { isOver, listed } from "./features"

/** The plan in the form that `write` takes. */
export function outlineOf(plan: Plan): Outline {
  const features = listed(plan)
  const milestones = plan.milestones.map(({ id: own, name }) => ({
    name,
    features: features
      .filter(({ milestone }) => milestone === own)
      .map(({ id, name, criteria, dependsOn }) => ({ id, name, criteria, dependsOn })),
  }))
  return { milestones: milestones.filter(({ features }) => features.length > 0), dropped: [] }
}

function numbering(prefix: string, taken: (string | undefined)[]) {
  const used = new Set(taken)
  let last = 0
  return () => {
    while (used.has(`${prefix}${++last}`));
    return `${prefix}${last}`
  }
}

/** Gives ids to what is new, and refuses a plan that could not run or that loses work without a word. */
export function writingOf(plan: Plan, outline: Outline): Extract<PlanEvent, { type: "written" }> {
  const given = outline.milestones.flatMap(({ features }) => features.map(({ id }) => id))
  if (given.length > LIMITS.planFeatures)
    throw new ParallaxError(
      `The plan has more than ${LIMITS.planFeatures} features. Make it several plans.`,
      "INVALID_INPUT",
    )
  const newFeatureId = numbering("f", [...given, ...plan.features.map(({ id }) => id)])
  const newMilestoneId = numbering(
    "m",
    plan.milestones.map(({ id }) => id),
  )
  const unclaimed = plan.features.filter(({ id }) => !given.includes(id))
  const oldMilestones = [...plan.milestones]
  const takeByName = (items: { id: string; name: string }[], name: string) => {
    const at = items.findIndex((one) => one.name === name)
    return at < 0 ? undefined : items.splice(at, 1)[0]?.id
  }

  const milestones: Plan["milestones"] = []
  const features: FeatureSpec[] = []
  for (const { name, features: own } of outline.milestones) {
    const milestone = takeByName(oldMilestones, name) ?? newMilestoneId()
    milestones.push({ id: milestone, name })
    for (const { id, name, criteria, dependsOn = [] } of own)
      features.push({ id: id ?? takeByName(unclaimed, name) ?? newFeatureId(), milestone, name, criteria, dependsOn })
  }
  const dropped = outline.dropped ?? []
  checkIds(plan, features, dropped)
  checkDependencies(plan, features)
  return { type: "written", milestones, features, dropped }
}

function checkIds(plan: Plan, features: FeatureSpec[], dropped: { id: string }[]) {
  const ids = new Set<string>()
  for (const { id } of features) {
    if (id === FINAL)
      throw new ParallaxError(`"${FINAL}" names the final audit. Give that feature another id.`, "INVALID_INPUT")
    if (ids.has(id))
      throw new ParallaxError(`Two features have the id "${id}". Give each its own, or none.`, "INVALID_INPUT")
    ids.add(id)
  }
  const lost = plan.features.filter(
    (one) => !isOver(one) && !ids.has(one.id) && !dropped.some(({ id }) => id === one.id),
  )
  if (lost.length === 0) return
  const names = lost.map(({ id, name }) => `${id} (${name})`)
  throw new ParallaxError(
    `This leaves out unfinished work: ${some(names, 10)}. Keep each, or list it under "dropped" with its id and a reason.`,
    "INVALID_INPUT",
  )
}

function checkDependencies(plan: Plan, features: FeatureSpec[]) {
  const over = plan.features.filter((one) => isOver(one) && one.status !== "dropped")
  const settled = new Set(over.map(({ id }) => id))
  const known = new Set([...settled, ...features.map(({ id }) => id)])
  for (const { id, dependsOn } of features) {
    const unknown = dependsOn.find((other) => !known.has(other))
    if (unknown)
      throw new ParallaxError(
        `${id} depends on "${unknown}", which is no feature's id. Correct dependsOn.`,
        "INVALID_INPUT",
      )
  }
  for (let left = features; left.length > 0;) {
    const free = left.filter(({ id, dependsOn }) => settled.has(id) || dependsOn.every((other) => settled.has(other)))
    if (free.length === 0)
      throw new ParallaxError(
        `The dependencies of ${some(
          left.map(({ id }) => id),
          10,
        )} form a circle. Remove one.`,
        "INVALID_INPUT",
      )
    for (const { id } of free) settled.add(id)
    left = left.filter(({ id }) => !settled.has(id))
  }
}

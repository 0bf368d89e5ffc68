// What writing the plan again does to the features that it had.
import type { Feature, FeatureSpec, Plan, PlanEvent } from "../../protocol/horizon"
import { ended, reopened } from "./attempts"
import { isActive, isOver } from "./features"

const newFeature = (spec: FeatureSpec): Feature => ({
  ...spec,
  status: "pending",
  attempts: [],
  forgiven: 0,
  approved: false,
  told: false,
  blocker: null,
  reason: null,
  edits: [],
  steps: [],
  accepted: [],
  inTree: false,
})

function revised(old: Feature, spec: FeatureSpec): Feature {
  if (old.status === "completed") return { ...old, milestone: spec.milestone }
  if (old.status === "dropped") return { ...old, ...spec, ...reopened(old), approved: false }
  if (old.criteria === spec.criteria) {
    const gainedNeeds = spec.dependsOn.some((id) => !old.dependsOn.includes(id))
    const again = gainedNeeds && (isActive(old) || old.status === "waiting" || old.status === "stuck")
    // The name is in the worker's brief too.
    const approved = old.approved && old.name === spec.name
    return {
      ...old,
      ...spec,
      approved,
      ...(again && { ...ended(old, "It was given new dependencies."), ...reopened(old) }),
    }
  }
  // An approval, an audit and a count of failures were all about other criteria.
  const again = old.status !== "blocked" && !isOver(old)
  return {
    ...old,
    ...spec,
    approved: false,
    ...(again && { ...ended(old, "Its criteria changed."), ...reopened(old) }),
  }
}

export function rewritten(plan: Plan, event: Extract<PlanEvent, { type: "written" }>): Plan {
  const old = new Map(plan.features.map((one) => [one.id, one]))
  const written = event.features.map((spec) => {
    const known = old.get(spec.id)
    old.delete(spec.id)
    return known ? revised(known, spec) : newFeature(spec)
  })
  const left = [...old.values()].map((one): Feature => {
    const reason = event.dropped.find(({ id }) => id === one.id)?.reason
    return reason === undefined || isOver(one)
      ? one
      : { ...one, ...ended(one, "It was dropped."), status: "dropped", reason }
  })
  const isWritten = (id: string) => event.milestones.some((one) => one.id === id)
  const kept = plan.milestones.filter(({ id }) => !isWritten(id) && left.some(({ milestone }) => milestone === id))
  return { ...plan, milestones: [...kept, ...event.milestones], features: [...left, ...written] }
}

import { bullets, count, paragraphs, shortId } from "../../base/words"
import type { Feature, Plan, PlanView, Scrutiny } from "../../protocol/horizon"
import { NEEDS_OK } from "../../protocol/status"
import { abridged, describeNote, section } from "./briefs"
import { describeSpend } from "./budget"
import { isOver, progressOf } from "./features"
import { describeOrigin } from "./origin"

export function describeProgress({ features }: Plan) {
  const { done, total, takenOut } = progressOf(features)
  return `${done} of ${count(total, "feature")} completed${takenOut.map((words) => ` and ${words}`).join("")}`
}

export const headline = ({ plan, status, detail }: PlanView) =>
  `Plan ${plan.setup.id} is ${status}, with ${describeProgress(plan)}. ${detail}`

const proofOf = ({ evidence, audit }: Scrutiny) =>
  [
    evidence?.receipt && `receipt ${shortId(evidence.receipt.id)} ${evidence.receipt.verdict}`,
    audit && `audit ${audit.verdict}${audit.score === null ? "" : ` (${audit.score})`}`,
  ].filter(Boolean)

/** Why a feature is not going on. */
export function obstacleOf({ status, blocker, reason, attempts }: Feature) {
  const last = attempts.at(-1)
  if (status === "blocked" && blocker) return `${blocker.kind}: ${blocker.evidence}`
  if (status === "flagged") return last?.evidence?.blocking.map(({ message }) => message).join(" ") ?? null
  return status === "stuck" || status === "pending" ? (last?.failure ?? null) : reason
}

function featureLine(feature: Feature, withCriteria: boolean) {
  const { id, name, status, attempts, dependsOn, criteria } = feature
  const last = attempts.at(-1)
  const facts = [
    status,
    ...(last ? [count(attempts.length, "attempt"), ...proofOf(last)] : []),
    dependsOn.length > 0 && `after ${dependsOn.join(" ")}`,
  ]
  const obstacle = obstacleOf(feature)
  const criteriaLine = withCriteria && !isOver(feature) && `Criteria: ${criteria}`
  return [`${id} ${name}: ${facts.filter(Boolean).join(", ")}`, criteriaLine, obstacle && abridged(obstacle, 600)]
    .filter(Boolean)
    .join("\n")
}

export const describeFeatures = (plan: Plan, withCriteria = false) =>
  plan.milestones.map(({ id, name }) => {
    const own = plan.features.filter(({ milestone }) => milestone === id)
    return section(name, bullets(own.map((feature) => featureLine(feature, withCriteria))))
  })

export const describeNotes = ({ notes }: Plan) => bullets(notes.map(describeNote)) || "There are no notes."

export const describePlan = (view: PlanView, withCriteria = false) =>
  paragraphs(
    headline(view),
    `Goal: ${view.plan.setup.goal}\nAutonomy: ${view.plan.setup.autonomy}. Spent: ${describeSpend(view.plan.spent)}.\n${view.budget}`,
    describeOrigin(view.plan),
    ...describeFeatures(view.plan, withCriteria),
  )

/** For the supervisor, which needs the ids. */
export function describeOutcome(view: PlanView) {
  const { plan } = view
  const left = plan.features.filter(({ status }) => status !== "completed")
  return paragraphs(
    describePlan(view),
    section("Final check and audit", proofOf(plan.final).join(", "), plan.final.audit?.summary),
    section(
      NEEDS_OK,
      bullets(plan.completedAt ? (plan.final.evidence?.blocking.map(({ message }) => message) ?? []) : []),
    ),
    section("Decisions", bullets(plan.notes.filter(({ kind }) => kind === "decision").map(describeNote))),
    section("What is left", bullets(left.map(({ id, name, status }) => `${id} ${name}: ${status}`)) || "Nothing."),
  )
}

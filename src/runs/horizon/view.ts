import { upperFirst } from "es-toolkit"
import { groupBy } from "../../base/lists"
import { count, firstLine, some } from "../../base/words"
import { type Feature, FINAL, type Plan, type PlanView } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { describeBudget } from "./budget"
import { findFeature, holdsOf, isActive, progressOf } from "./features"
import { type Halt, type Next, nextOf, type Step, stepOf } from "./next"
import { isHistory, OLD_COMPLETION, OLD_STANDSTILL } from "./origin"

/** A first start of OpenCode on a busy machine takes most of a minute. */
const START_WITHIN_MS = 90_000

const DOING: Record<Step["type"], string> = {
  begin: "building",
  work: "building",
  "ask-for-tests": "building",
  fail: "building",
  bind: "checking",
  conclude: "checking",
  audit: "auditing",
  land: "landing",
  "finish-move": "landing",
  "take-out": "copying",
}
export const QUEUED = "waits to land"
export const ASKING = "needs your permission"

const named = (features: Feature[]) => some(features.map(({ name }) => name))

function describeCompletion({ final, lacksPackages }: Plan) {
  const left = final.evidence?.blocking.length
  const questions = left
    ? ` It left ${count(left, "question")} for you, in the Protocol view or \`parallax accept\`.`
    : ""
  const packages = lacksPackages ? " It changed the project's dependencies, so install them." : ""
  return `The final check and the final audit passed.${packages}${questions}`
}

/** One sentence on why nothing runs. */
function describeHalt(plan: Plan, halt: Halt): string {
  const having = (status: Feature["status"]) => plan.features.filter((one) => one.status === status)
  switch (halt.why) {
    case "completed":
      return plan.origin?.completedAt ? OLD_COMPLETION : describeCompletion(plan)
    case "abandoned":
      return "A person abandoned it. What had landed stays."
    case "held": {
      const [first] = holdsOf(plan)
      return `${named(having("waiting")) || "The final check"} must wait. ${firstLine(first?.reason ?? "")}`
    }
    case "paused":
      return plan.pause?.reason ?? ""
    case "unplanned":
      return "The plan has no features to build yet."
    case "stuck":
      return `No attempt is left for ${named(having("stuck"))}.`
    case "final":
      return plan.final.audit
        ? `The final audit objects: ${plan.final.audit.summary}`
        : `The check of the whole tree did not hold. ${plan.final.evidence?.text}`
    case "approval": {
      const features = halt.features.flatMap((id) => findFeature(plan, id) ?? [])
      const milestone = plan.milestones.find(({ id }) => id === features[0]?.milestone)
      return `Waiting for a person to approve ${plan.setup.autonomy === "semi" ? `the milestone ${milestone?.name}` : named(features)}.`
    }
    case "blocked": {
      const [flagged, blocked] = [having("flagged"), having("blocked")]
      const reverted = having("reverted").filter(({ id }) =>
        having("pending").some((one) => one.dependsOn.includes(id)),
      )
      return [
        flagged.length > 0 && `Flagged, for a person to accept or retry: ${named(flagged)}.`,
        blocked.length > 0 && `Blocked: ${named(blocked)}.`,
        reverted.length > 0 && `Reverted, for a person to retry: ${named(reverted)}. Or skip what depends on that.`,
        having("pending").length > 0 && `Waiting on that: ${count(having("pending").length, "feature")}.`,
      ]
        .filter(Boolean)
        .join(" ")
    }
  }
}

const STATUSES: Record<Halt["why"], PlanView["status"]> = {
  completed: "completed",
  abandoned: "abandoned",
  paused: "paused",
  approval: "paused",
  unplanned: "planning",
  held: "waiting",
  stuck: "blocked",
  final: "blocked",
  blocked: "blocked",
}

function activitiesOf(plan: Plan, config: HorizonConfig): PlanView["activities"] {
  const ids = [...plan.features.filter(isActive).map(({ id }) => id), FINAL]
  return Object.fromEntries(
    ids.flatMap((id) => {
      if (plan.children.some(({ feature, isAsking }) => feature === id && isAsking)) return [[id, ASKING]]
      const step = stepOf(plan, config, id)
      return step || id !== FINAL ? [[id, step ? DOING[step.type] : QUEUED]] : []
    }),
  )
}

function describeWork(plan: Plan, activities: PlanView["activities"]) {
  const nameOf = (id: string) => findFeature(plan, id)?.name ?? "the whole project"
  const sentences = [...groupBy(Object.entries(activities), ([, doing]) => doing)].map(([doing, ones]) => {
    const names = some(ones.map(([id]) => nameOf(id)))
    if (doing === ASKING) return `Waiting for your permission in OpenCode: ${names}`
    return doing === QUEUED ? `Waiting to land: ${names}` : `${upperFirst(doing)} ${names}`
  })
  return sentences.join(". ") || "Going on"
}

function standing(plan: Plan, next: Next, activities: PlanView["activities"] | null) {
  if (next.type === "halt") {
    const isOwnDoing = plan.pause?.kind === "person" || plan.pause?.kind === "cancelled"
    const needsPerson = ["approval", "blocked", "held"].includes(next.why) || (next.why === "paused" && !isOwnDoing)
    return { status: STATUSES[next.why], detail: describeHalt(plan, next), needsPerson }
  }
  const resting = (status: PlanView["status"], detail: string) => ({ status, detail, needsPerson: false })
  if (activities) return resting("running", describeWork(plan, activities))
  if (isHistory(plan)) return resting("paused", OLD_STANDSTILL)
  if (!plan.started) return resting("planning", "Written, and not yet started.")
  if (Date.now() - plan.calledAt < START_WITHIN_MS) return resting("starting", "OpenCode has been asked to go on.")
  return resting("paused", "No OpenCode is running it now.")
}

/** The one place that decides what a plan looks like. */
export function viewOf(plan: Plan, config: HorizonConfig, isRunning: boolean): PlanView {
  const next = nextOf(plan, config)
  const unpaused = plan.pause ? nextOf({ ...plan, pause: null }, config) : next
  const activities = isRunning && next.type !== "halt" ? activitiesOf(plan, config) : null
  const { done, total } = progressOf(plan.features)
  return {
    plan,
    ...standing(plan, next, activities),
    ...(isHistory(plan) && { needsPerson: false }),
    isRunning,
    activities: activities ?? {},
    awaitingApproval: unpaused.type === "halt" && unpaused.why === "approval" ? unpaused.features : [],
    done,
    total,
    budget: describeBudget(config),
  }
}

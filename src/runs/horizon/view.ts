import { count, some } from "../../base/words"
import { type Feature, FINAL, type Plan, type PlanView } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { describeBudget } from "./budget"
import { findFeature, listed } from "./features"
import { type Halt, nextStep, type Step } from "./next"
import { isHistory, OLD_COMPLETION, OLD_STANDSTILL } from "./origin"

const DOING: Partial<Record<Step["type"], string>> = {
  bind: "Checking",
  audit: "Auditing",
  conclude: "Auditing",
  "set-aside": "Setting aside",
  "bring-back": "Bringing back",
}

const named = (features: Feature[]) => some(features.map(({ id, name }) => `${id} (${name})`))

function describeCompletion({ final }: Plan) {
  const left = final.evidence?.blocking.length
  const questions = left
    ? ` It left ${count(left, "question")} for you, in the Protocol view or \`parallax accept\`.`
    : ""
  return `The final check and the final audit passed.${questions}`
}

/** One sentence on why nothing runs. */
function describeHalt(plan: Plan, halt: Halt): string {
  const having = (status: Feature["status"]) => plan.features.filter((one) => one.status === status)
  switch (halt.why) {
    case "completed":
      return plan.origin?.completedAt ? OLD_COMPLETION : describeCompletion(plan)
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
      return [
        flagged.length > 0 && `Flagged, for a person to accept or retry: ${named(flagged)}.`,
        blocked.length > 0 && `Blocked: ${named(blocked)}.`,
        having("pending").length > 0 && `Waiting on that: ${count(having("pending").length, "feature")}.`,
      ]
        .filter(Boolean)
        .join(" ")
    }
  }
}

function standing(plan: Plan, step: Step, isRunning: boolean): Pick<PlanView, "status" | "detail" | "needsPerson"> {
  if (step.type === "halt") {
    const statuses = { completed: "completed", paused: "paused", approval: "paused", unplanned: "planning" } as const
    const status = { ...statuses, stuck: "blocked", final: "blocked", blocked: "blocked" } as const
    const isOwnDoing = plan.pause?.kind === "person" || plan.pause?.kind === "cancelled"
    const needsPerson = step.why === "approval" || step.why === "blocked" || (step.why === "paused" && !isOwnDoing)
    return { status: status[step.why], detail: describeHalt(plan, step), needsPerson }
  }
  if (isHistory(plan)) return { status: "paused", detail: OLD_STANDSTILL, needsPerson: false }
  if (!plan.started) return { status: "planning", detail: "Written, and not yet started.", needsPerson: false }
  if (!isRunning) return { status: "paused", detail: "No OpenCode is running it now.", needsPerson: false }
  const id = "feature" in step ? step.feature : plan.move?.feature
  const subject = id === FINAL ? "the whole project" : findFeature(plan, id ?? "")?.name
  return {
    status: "running",
    detail: subject ? `${DOING[step.type] ?? "Building"} ${subject}` : "Stopping",
    needsPerson: false,
  }
}

/** The one place that decides what a plan looks like. */
export function viewOf(plan: Plan, config: HorizonConfig, isRunning: boolean): PlanView {
  const step = nextStep(plan, config)
  const unpaused = plan.pause ? nextStep({ ...plan, pause: null }, config) : step
  const features = listed(plan).filter(({ status }) => status !== "skipped")
  return {
    plan,
    ...standing(plan, step, isRunning),
    ...(isHistory(plan) && { needsPerson: false }),
    awaitingApproval: unpaused.type === "halt" && unpaused.why === "approval" ? unpaused.features : [],
    done: features.filter(({ status }) => status === "completed").length,
    total: features.length,
    budget: describeBudget(config),
  }
}

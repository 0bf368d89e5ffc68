import { type Feature, FINAL, type Pause, type Plan, type Scrutiny } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { openAttempt } from "./attempts"
import { planLimitReached, reached } from "./budget"
import { approvalUnit, findFeature, holdsOf, isActive, isOver, mayBegin, ready } from "./features"

const AUDIT_TRIES = 2
export const MAX_CONTINUATIONS = 6
export const NO_PROGRESS = {
  kind: "no-progress",
  reason: `${MAX_CONTINUATIONS} continuations completed no feature.`,
} as const

/** Why nothing can run. */
export type Halt =
  | { type: "halt"; why: "completed" | "abandoned" | "paused" | "unplanned" | "stuck" | "final" | "blocked" | "held" }
  | { type: "halt"; why: "approval"; features: string[] }

/** One feature's next step. `bind`, `audit` and `conclude` also take `final`. */
export type Step =
  | { type: "fail"; feature: string; reason: string }
  | { type: "ask-for-tests"; feature: string; gaps: string }
  | { type: "begin" | "work" | "bind" | "audit" | "land" | "conclude" | "finish-move" | "take-out"; feature: string }

export type Next =
  | Halt
  | { type: "pause"; kind: Pause["kind"]; reason: string }
  /** The supervisor hears that these are stuck. */
  | { type: "tell"; features: string[] }
  | { type: "steps"; steps: Step[] }

export const overBudget = (limit: string) => `The plan has used its budget of ${limit}.`

const spends = ({ type }: Step) => type === "begin" || type === "work" || type === "audit"

/** Writes to the user's files that must be over before anything else happens, even in a plan that is paused. */
export function dueMove({ move, features }: Plan): Step | null {
  if (move) return { type: "finish-move", feature: move.feature }
  const inTree = features.find((one) => one.inTree)
  return inTree ? { type: "take-out", feature: inTree.id } : null
}

/** What happens next. It follows from the log alone, so any process can take a plan up at any point. */
export function nextOf(plan: Plan, config: HorizonConfig): Next {
  if (plan.abandonedAt && !plan.move) return { type: "halt", why: "abandoned" }
  if (plan.pause && !plan.move) return { type: "halt", why: plan.completedAt ? "completed" : "paused" }
  const move = dueMove(plan)
  if (move) return { type: "steps", steps: [move] }
  if (plan.completedAt) return { type: "halt", why: "completed" }
  const next = nextWork(plan, config)
  const limit = planLimitReached(plan, config)
  if (next.type !== "steps" || !limit) return next
  // What was paid for is still checked, and lands.
  const steps = next.steps.filter((step) => !spends(step))
  return steps.length > 0 ? { type: "steps", steps } : { type: "pause", kind: "budget", reason: overBudget(limit) }
}

/** The step that is due for this feature, whatever holds the plan up for the moment. */
export function stepOf(plan: Plan, config: HorizonConfig, id: string) {
  const move = dueMove(plan)
  if (move?.feature === id) return move
  const next = plan.abandonedAt || plan.completedAt ? null : nextWork(plan, config)
  return next?.type === "steps" ? next.steps.find(({ feature }) => feature === id) : undefined
}

function nextWork(plan: Plan, config: HorizonConfig): Next {
  const { features } = plan
  const having = (status: Feature["status"]) => features.filter((one) => one.status === status)
  const waiting = ready(plan)
  const untold = having("stuck").filter(({ told }) => !told)
  const active = features.filter(isActive)
  // Whatever began now would meet the same obstacle, or be planned anew.
  const isWary = untold.length > 0 || holdsOf(plan).some(({ unsaved }) => unsaved.length === 0)
  const candidates = waiting.filter((one) => mayBegin(plan, one) && (!isWary || one.attempts.length > one.forgiven))
  const begun = candidates.toSorted((a, b) => Number(b.attempts.length > 0) - Number(a.attempts.length > 0))
  const beginning = begun.slice(0, Math.max(0, config.parallel - active.length))
  const first = plan.queue.find((id) => findFeature(plan, id)?.status === "landing")
  const steps = [
    ...active.filter(({ id, status }) => status !== "landing" || id === first).map((one) => nextFor(one, config)),
    ...beginning.map(({ id }): Step => ({ type: "begin", feature: id })),
  ]
  if (steps.length > 0) return { type: "steps", steps }

  if (untold.length > 0) return { type: "tell", features: untold.map(({ id }) => id) }
  if (holdsOf(plan).length > 0) return { type: "halt", why: "held" }
  if (having("stuck").length > 0) return { type: "halt", why: "stuck" }
  if (waiting[0]) return { type: "halt", why: "approval", features: approvalUnit(plan, waiting[0]).map(({ id }) => id) }
  if (!features.every(isOver)) return { type: "halt", why: "blocked" }
  if (having("completed").length === 0) return { type: "halt", why: "unplanned" }
  return nextFinal(plan.final)
}

function nextFor(one: Feature, config: HorizonConfig): Step {
  const feature = one.id
  const attempt = openAttempt(one)
  if (!attempt) return { type: "begin", feature }
  const { report, evidence, audit, auditFailures } = attempt
  const fail = (reason: string): Step => ({ type: "fail", feature, reason })
  const limit = reached(attempt.spent, config.attemptBudget)
  const ifAffordable = (step: Step) => (limit ? fail(`The attempt used up its budget of ${limit}.`) : step)

  if (report === null) return ifAffordable({ type: "work", feature })
  if (!evidence) return { type: "bind", feature }
  if (evidence.result !== "good") return fail(evidence.text)
  const { testGaps: gaps } = evidence
  if (gaps && !one.testsAsked && !audit && !limit) return { type: "ask-for-tests", feature, gaps }
  if (audit?.verdict === "accept") return { type: "land", feature }
  if (audit) return fail(`The auditor sent it back: ${audit.summary}`)
  if (auditFailures.length >= AUDIT_TRIES) return fail(`No auditor gave a verdict. ${auditFailures.at(-1)}`)
  return ifAffordable({ type: "audit", feature })
}

function nextFinal({ evidence, audit, auditFailures }: Scrutiny): Next {
  const step = (type: "bind" | "conclude" | "audit"): Next => ({ type: "steps", steps: [{ type, feature: FINAL }] })
  if (!evidence) return step("bind")
  if (audit?.verdict === "accept") return step("conclude")
  if (audit || evidence.result !== "good") return { type: "halt", why: "final" }
  if (auditFailures.length < AUDIT_TRIES) return step("audit")
  return { type: "pause", kind: "error", reason: `The final audit gave no verdict. ${auditFailures.at(-1)}` }
}

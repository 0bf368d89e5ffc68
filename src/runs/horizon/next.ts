import { type Feature, FINAL, type Pause, type Plan, type Scrutiny } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { planLimitReached, reached } from "./budget"
import { approvalUnit, isActive, isOver, mayBegin, ready } from "./features"
import { openAttempt } from "./fold"

const AUDIT_TRIES = 2
export const MAX_CONTINUATIONS = 6
export const NO_PROGRESS = {
  kind: "no-progress",
  reason: `${MAX_CONTINUATIONS} continuations completed no feature.`,
} as const

/** Why nothing can run. */
export type Halt =
  | { type: "halt"; why: "completed" | "paused" | "unplanned" | "stuck" | "final" | "blocked" }
  | { type: "halt"; why: "approval"; features: string[] }

export type Step =
  | Halt
  | { type: "finish-move" }
  | { type: "pause"; kind: Pause["kind"]; reason: string }
  | { type: "fail"; feature: string; reason: string }
  | { type: "ask-for-tests"; feature: string; gaps: string }
  /** `bind`, `audit` and `conclude` also take `final`. */
  | { type: "set-aside" | "bring-back" | "begin" | "work" | "bind" | "audit" | "conclude" | "tell"; feature: string }

/** What happens next. It follows from the log alone, so any process can take a plan up at any point. */
export function nextStep(plan: Plan, config: HorizonConfig): Step {
  if (plan.move) return { type: "finish-move" }
  if (plan.completedAt) return { type: "halt", why: "completed" }
  if (plan.pause) return { type: "halt", why: "paused" }
  const step = nextWork(plan, config)
  const limit = planLimitReached(plan, config)
  // What was paid for is still checked and recorded.
  const spends = step.type === "begin" || step.type === "work" || step.type === "audit"
  return limit && spends ? { type: "pause", kind: "budget", reason: overBudget(limit) } : step
}

export const overBudget = (limit: string) => `The plan has used its budget of ${limit}.`

function nextWork(plan: Plan, config: HorizonConfig): Step {
  const { features } = plan
  const waiting = ready(plan)
  const runnable = waiting.filter((feature) => mayBegin(plan, feature))
  const chosen = features.find(isActive) ?? runnable.find(({ where }) => where === "tree") ?? runnable[0]

  const inTheWay = features.find((feature) => feature.where === "tree" && feature !== chosen)
  if (inTheWay) return { type: "set-aside", feature: inTheWay.id }
  const untold = features.find(({ status, told }) => status === "stuck" && !told)
  if (untold) return { type: "tell", feature: untold.id }
  if (chosen) return nextFor(chosen, config)

  if (features.some(({ status }) => status === "stuck")) return { type: "halt", why: "stuck" }
  if (waiting[0]) return { type: "halt", why: "approval", features: approvalUnit(plan, waiting[0]).map(({ id }) => id) }
  if (!features.every(isOver)) return { type: "halt", why: "blocked" }
  if (!features.some(({ status }) => status === "completed")) return { type: "halt", why: "unplanned" }
  return nextFinal(plan.final)
}

function nextFor(one: Feature, config: HorizonConfig): Step {
  const feature = one.id
  if (one.where === "aside") return { type: "bring-back", feature }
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
  if (audit?.verdict === "accept") return { type: "conclude", feature }
  if (audit) return fail(`The auditor sent it back: ${audit.summary}`)
  if (auditFailures.length >= AUDIT_TRIES) return fail(`No auditor gave a verdict. ${auditFailures.at(-1)}`)
  return ifAffordable({ type: "audit", feature })
}

function nextFinal({ evidence, audit, auditFailures }: Scrutiny): Step {
  if (!evidence) return { type: "bind", feature: FINAL }
  if (audit?.verdict === "accept") return { type: "conclude", feature: FINAL }
  if (audit || evidence.result !== "good") return { type: "halt", why: "final" }
  if (auditFailures.length < AUDIT_TRIES) return { type: "audit", feature: FINAL }
  return { type: "pause", kind: "error", reason: `The final audit gave no verdict. ${auditFailures.at(-1)}` }
}

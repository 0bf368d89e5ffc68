import { uniq } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import {
  type Attempt,
  Directive,
  type Feature,
  type FeatureSpec,
  FINAL,
  NO_SCRUTINY,
  NO_SPEND,
  type Plan,
  type PlanEvent,
  type Scrutiny,
} from "../../protocol/horizon"
import { beyond, plus } from "../spend"
import { meterOf } from "./budget"
import { isActive, isOver } from "./features"
import { inherited } from "./origin"

const METERS_KEPT = 16

type Of<Type extends PlanEvent["type"]> = Extract<PlanEvent, { type: Type }>

/** The whole state of a plan follows from its events through this function. */
export function applyPlanEvent(plan: Plan, event: PlanEvent): Plan {
  switch (event.type) {
    case "created":
      return { ...plan, setup: event.setup }
    case "inherited":
      return inherited(plan, event.origin)
    case "supervised":
      return { ...plan, session: event.session, supervisedAt: event.at ?? 0 }
    case "written":
      return rewritten(plan, event)
    case "noted":
      return { ...plan, notes: lastPerKey([...plan.notes, event.note], ({ request }) => request) }
    case "claimed": {
      // A final check or audit that broke down is tried again. An auditor's objection stands until the work changes.
      const final = plan.final.evidence?.result === "good" ? { ...plan.final, auditFailures: [] } : NO_SCRUTINY
      return { ...plan, runner: event.runner, child: null, started: true, wanted: false, handedBack: false, final }
    }
    case "released":
      return { ...plan, runner: null, child: null, restedAt: event.at ?? 0, handedBack: true }
    case "paused":
      // The first reason stands, and the last time: only a message after that lifts it.
      return {
        ...plan,
        wanted: false,
        pause: { ...(plan.pause ?? event.pause), at: Math.max(plan.pause?.at ?? 0, event.pause.at) },
      }
    case "resumed": {
      const resumed = { ...plan, pause: null, continuations: 0, handedBack: false }
      if (event.by === "message") return resumed
      const budgetFrom = plan.pause?.kind === "budget" ? plan.spent : plan.budgetFrom
      return { ...resumed, budgetFrom, final: plan.final.audit?.verdict === "corrective" ? NO_SCRUTINY : plan.final }
    }
    case "wanted":
      return { ...plan, wanted: true }
    case "continued":
      return {
        ...plan,
        wanted: false,
        handedBack: false,
        continuations: plan.continuations + 1,
        continuedBy: event.request,
      }
    case "charged":
      return charged(plan, event)
    case "approved":
      return event.features.reduce((all, id) => withFeature(all, id, () => ({ approved: true })), plan)
    case "seated":
      return seated({ ...plan, child: event.child }, event)
    case "child-left":
      return { ...plan, child: null }
    case "moving":
      return { ...plan, move: event.move }
    case "moved":
      return moved(plan, event)
    case "final-lapsed":
      return { ...plan, final: { ...NO_SCRUTINY, evidence: event.evidence } }
    case "completed":
      return { ...plan, completedAt: event.at, final: { ...plan.final, evidence: event.evidence } }
    default:
      return applyFeatureEvent(plan, event)
  }
}

function applyFeatureEvent(plan: Plan, event: Exclude<Extract<PlanEvent, { feature: string }>, Of<"charged">>): Plan {
  const id = event.feature
  const update = (change: (feature: Feature) => Partial<Feature>, from = plan) => withFeature(from, id, change)
  const inAttempt = (change: Partial<Attempt>) => withAttempt(plan, id, () => change)
  switch (event.type) {
    case "attempt-started":
      return update(({ attempts }) => ({ status: "running", attempts: [...attempts, newAttempt(attempts.length)] }))
    case "worked":
      return inAttempt({ report: event.report })
    case "bound": {
      const { evidence, edits } = event
      const status = ({ good: "review", flagged: "flagged", bad: "running" } as const)[evidence.result]
      // Good evidence that follows an audit is about other content, which needs an audit of its own.
      const bound = withScrutiny(plan, id, () => ({ evidence, ...(evidence.result === "good" && { audit: null }) }))
      return update(
        () => ({ status, edits }),
        withAttempt(bound, id, () => ({ declared: evidence.declared })),
      )
    }
    case "audited":
      return withScrutiny(plan, id, () => ({ audit: event.audit }))
    case "audit-failed":
      return withScrutiny(plan, id, ({ auditFailures }) => ({ auditFailures: [...auditFailures, event.reason] }))
    case "tests-asked":
      return update(() => ({ status: "running", testsAsked: event.gaps }), inAttempt({ ...NO_SCRUTINY, report: null }))
    case "attempt-failed":
      return update(
        () => ({ status: event.stuck ? "stuck" : "pending", told: false }),
        inAttempt({ failure: event.reason }),
      )
    case "feature-completed": {
      const { evidence, edits, steps } = event
      const afresh = { ...inAttempt({ evidence }), continuations: 0, final: NO_SCRUTINY }
      return update(() => ({ status: "completed", where: "nowhere", edits, steps }), afresh)
    }
    case "told":
      return update(() => ({ told: true }))
    case "blocked":
      return update((feature) => ({ ...ended(feature, "It was blocked."), status: "blocked", blocker: event.blocker }))
    case "skipped":
      return update((feature) => ({ ...ended(feature, "It was skipped."), status: "skipped", reason: event.reason }))
    case "findings-accepted":
      return update(() => ({ status: "pending" }), inAttempt(NO_SCRUTINY))
    case "reopened":
      return update(
        (feature) => ({
          ...ended(feature, `A person rejected this: ${findingsOf(feature)}`),
          ...reopened(feature),
          ...(event.fresh && feature.where === "aside" && { where: "nowhere", edits: [] }),
        }),
        { ...plan, final: NO_SCRUTINY },
      )
  }
}

/** An attempt that has neither failed nor completed its feature. */
export function openAttempt({ attempts, status }: Feature) {
  const last = attempts.at(-1)
  return last?.failure === null && status !== "completed" ? last : undefined
}

const findingsOf = ({ attempts }: Feature) =>
  attempts
    .at(-1)
    ?.evidence?.blocking.map(({ message }) => message)
    .join(" ") || "its edits."

function ended(feature: Feature, failure: string): Pick<Feature, "attempts"> {
  const open = openAttempt(feature)
  return { attempts: open ? feature.attempts.with(-1, { ...open, failure }) : feature.attempts }
}

const reopened = ({ attempts }: Feature) =>
  ({ status: "pending", forgiven: attempts.length, blocker: null, reason: null }) as const

const newAttempt = (earlier: number): Attempt => ({
  ...NO_SCRUTINY,
  directive: earlier === 0 ? null : (Directive.options[(earlier - 1) % Directive.options.length] ?? null),
  workers: [],
  declared: [],
  report: null,
  failure: null,
  spent: NO_SPEND,
})

const withFeature = (plan: Plan, id: string, change: (feature: Feature) => Partial<Feature>): Plan => ({
  ...plan,
  features: plan.features.map((one) => (one.id === id ? { ...one, ...change(one) } : one)),
})

const withAttempt = (plan: Plan, id: string, change: (attempt: Attempt) => Partial<Attempt>) =>
  withFeature(plan, id, ({ attempts }) => {
    const last = attempts.at(-1)
    return last ? { attempts: attempts.with(-1, { ...last, ...change(last) }) } : {}
  })

const withScrutiny = (plan: Plan, id: string, change: (scrutiny: Scrutiny) => Partial<Scrutiny>) =>
  id === FINAL ? { ...plan, final: { ...plan.final, ...change(plan.final) } } : withAttempt(plan, id, change)

function seated(plan: Plan, { child: { role, feature, session } }: Of<"seated">) {
  if (role === "auditor") return withScrutiny(plan, feature, () => ({ auditor: session }))
  const inTree = withFeature(plan, feature, () => ({ where: "tree" }))
  return withAttempt(inTree, feature, ({ workers }) => ({ workers: uniq([...workers, session]) }))
}

function charged(plan: Plan, { call, feature, total }: Of<"charged">): Plan {
  const known = meterOf(plan, call)
  const added = beyond(total, known)
  const meters = [...plan.meters.filter((one) => one.call !== call), { call, spent: plus(known, added) }]
  const next = { ...plan, spent: plus(plan.spent, added), meters: meters.slice(-METERS_KEPT) }
  return feature === null ? next : withAttempt(next, feature, ({ spent }) => ({ spent: plus(spent, added) }))
}

function moved(before: Plan, { written }: Of<"moved">): Plan {
  const { move } = before
  if (!move) return before
  const plan = { ...before, move: null }
  if (move.kind === "back") return withFeature(plan, move.feature, () => ({ where: "tree" }))
  const edits = written.map(({ path, before, after }) => ({ path, before: after, after: before }))
  const aside = { edits, steps: [], where: edits.length > 0 ? ("aside" as const) : ("nowhere" as const) }
  // A receipt says nothing about edits that have been out of the tree. A flagged feature keeps its findings to show.
  const unchecked = (feature: Feature) =>
    feature.status !== "flagged" && openAttempt(feature) ? withAttempt(plan, feature.id, () => NO_SCRUTINY) : plan
  const feature = plan.features.find(({ id }) => id === move.feature)
  if (!feature) return plan
  if (move.kind === "aside") return withFeature(unchecked(feature), feature.id, () => aside)
  const reverted = { ...aside, status: "skipped" as const, reason: "A person reverted it." }
  const failed = withAttempt(plan, feature.id, () => ({ failure: reverted.reason }))
  return withFeature({ ...failed, final: NO_SCRUTINY, completedAt: null }, feature.id, () => reverted)
}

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
  where: "nowhere",
})

function revised(old: Feature, spec: FeatureSpec): Feature {
  if (old.status === "completed") return { ...old, milestone: spec.milestone }
  if (old.status === "dropped") return { ...old, ...spec, ...reopened(old), approved: false }
  if (old.criteria === spec.criteria) {
    const gainedNeeds = spec.dependsOn.some((id) => !old.dependsOn.includes(id))
    const again = gainedNeeds && (isActive(old) || old.status === "stuck")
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
  const again = old.status !== "blocked" && old.status !== "skipped"
  return {
    ...old,
    ...spec,
    approved: false,
    ...(again && { ...ended(old, "Its criteria changed."), ...reopened(old) }),
  }
}

function rewritten(plan: Plan, event: Of<"written">): Plan {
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

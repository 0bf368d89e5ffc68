import { uniq, without } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import {
  type Attempt,
  type Feature,
  FINAL,
  NO_SCRUTINY,
  type Plan,
  type PlanEvent,
  type Scrutiny,
} from "../../protocol/horizon"
import { beyond, plus } from "../spend"
import { ended, newAttempt, openAttempt, reopened } from "./attempts"
import { meterOf } from "./budget"
import { findFeature, holdsOf, isActive, placeFor, scrutinyOf } from "./features"
import { rewritten } from "./fold-outline"
import { inherited } from "./origin"

const METERS_KEPT = 16
const REVERTED = "A person reverted it."

type Of<Type extends PlanEvent["type"]> = Extract<PlanEvent, { type: Type }>

/** The whole state of a plan follows from its events through this function. */
export function applyPlanEvent(plan: Plan, event: PlanEvent): Plan {
  switch (event.type) {
    case "created":
      return { ...plan, setup: event.setup }
    case "inherited":
      return inherited(plan, event.origin)
    case "supervised":
      return { ...plan, session: event.session, supervisedAt: event.at ?? 0, calledAt: event.at ?? 0 }
    case "written":
      return rewritten(plan, event)
    case "noted":
      return { ...plan, notes: lastPerKey([...plan.notes, event.note], ({ request }) => request) }
    case "claimed": {
      // A final check or audit that broke down is tried again. An auditor's objection stands until the work changes.
      const final = plan.final.evidence?.result === "good" ? { ...plan.final, auditFailures: [] } : NO_SCRUTINY
      const begun = { runner: event.runner, children: [], started: true, wanted: false, handedBack: false, calledAt: 0 }
      return letAllGo({ ...plan, ...begun, final })
    }
    case "released":
      return { ...plan, runner: null, children: [], restedAt: event.at ?? 0, handedBack: true }
    case "paused":
      // The first reason stands, and the last time: only a message after that lifts it.
      return {
        ...plan,
        wanted: false,
        pause: { ...(plan.pause ?? event.pause), at: Math.max(plan.pause?.at ?? 0, event.pause.at) },
      }
    case "resumed": {
      const resumed = letAllGo({ ...plan, pause: null, continuations: 0, handedBack: false })
      if (event.by === "message") return resumed
      const budgetFrom = plan.pause?.kind === "budget" ? plan.spent : plan.budgetFrom
      return { ...resumed, budgetFrom, final: plan.final.audit?.verdict === "corrective" ? NO_SCRUTINY : plan.final }
    }
    case "wanted":
      return { ...plan, wanted: true, calledAt: event.at ?? 0 }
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
      return seated(plan, event)
    case "child-asks": {
      const { call, isAsking } = event
      return { ...plan, children: plan.children.map((child) => (child.call === call ? { ...child, isAsking } : child)) }
    }
    case "child-left":
      return { ...plan, children: plan.children.filter(({ call }) => call !== (event.call ?? call)) }
    case "placed":
      return placed(plan, event)
    case "held": {
      const { hold } = event
      const holds = lastPerKey([...plan.holds, hold], ({ feature }) => feature)
      return withFeature({ ...plan, holds }, hold.feature, () => ({ status: "waiting", reason: hold.reason }))
    }
    case "move-undone":
      return { ...plan, move: null }
    case "abandoned":
      return { ...plan, abandonedAt: event.at, wanted: false, holds: [] }
    case "moving":
      return { ...plan, move: event.move }
    case "moved":
      return moved(plan, event)
    case "final-lapsed":
      return { ...plan, final: { ...NO_SCRUTINY, evidence: event.evidence } }
    case "completed":
      return {
        ...plan,
        completedAt: event.at,
        lacksPackages: event.lacksPackages,
        places: [],
        final: { ...plan.final, evidence: event.evidence },
      }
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
      return update(({ attempts }) => ({ status: "running", attempts: [...attempts, newAttempt(attempts)] }))
    case "saved":
      return update(() => ({ edits: event.edits }))
    case "let-go":
      return letGo(plan, id)
    case "worked":
      return inAttempt({ report: event.report })
    case "bound": {
      const { evidence, edits } = event
      const status = ({ good: "review", flagged: "flagged", bad: "running" } as const)[evidence.result]
      // Good evidence that follows an audit is about other content, which needs an audit of its own.
      const bound = withScrutiny(plan, id, () => ({ evidence, ...(evidence.result === "good" && { audit: null }) }))
      return update(
        () => ({ status, edits, ...(evidence.result === "good" && { displaced: undefined }) }),
        withAttempt(bound, id, () => ({ declared: evidence.declared })),
      )
    }
    case "audited": {
      const audited = withScrutiny(plan, id, () => ({ audit: event.audit }))
      if (event.audit.verdict !== "accept" || findFeature(plan, id)?.status !== "review") return audited
      return update(() => ({ status: "landing" }), { ...audited, queue: [...without(plan.queue, id), id] })
    }
    case "audit-failed":
      return withScrutiny(plan, id, ({ auditFailures }) => ({ auditFailures: [...auditFailures, event.reason] }))
    case "tests-asked":
      return update(() => ({ status: "running", testsAsked: event.gaps }), inAttempt({ ...NO_SCRUTINY, report: null }))
    case "attempt-failed":
      return update(
        () => ({ status: event.stuck ? "stuck" : "pending", told: false }),
        inAttempt({ failure: event.reason, isExcused: event.isExcused }),
      )
    case "feature-completed": {
      const { evidence, edits, steps } = event
      const afresh = {
        ...inAttempt({ evidence }),
        continuations: 0,
        final: NO_SCRUTINY,
        queue: without(plan.queue, id),
      }
      return update(() => ({ status: "completed", inTree: false, edits, steps }), withoutPlace(afresh, id))
    }
    case "told":
      return update(() => ({ told: true }))
    case "blocked":
      return update((feature) => ({ ...ended(feature, "It was blocked."), status: "blocked", blocker: event.blocker }))
    case "skipped":
      return update((feature) => ({ ...ended(feature, "It was skipped."), status: "skipped", reason: event.reason }))
    case "findings-accepted":
      return update(({ accepted }) => {
        const findings = scrutinyOf(plan, id)?.evidence?.blocking ?? []
        return {
          status: "pending",
          accepted: [...accepted, ...findings.map(({ id }) => ({ id, reason: event.reason }))],
        }
      }, inAttempt(NO_SCRUTINY))
    case "reopened":
      return update(
        (feature) => ({
          ...ended(
            feature,
            feature.status === "waiting"
              ? "A person began it again."
              : `A person rejected this: ${findingsOf(feature)}`,
          ),
          ...reopened(feature),
          ...(event.fresh && { edits: [], accepted: [], displaced: undefined }),
          note: event.note ?? feature.note,
        }),
        { ...(event.fresh ? withoutPlace(plan, id) : plan), final: NO_SCRUTINY },
      )
  }
}

const findingsOf = ({ attempts }: Feature) =>
  attempts
    .at(-1)
    ?.evidence?.blocking.map(({ message }) => message)
    .join(" ") || "its edits."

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

function seated(plan: Plan, { child }: Of<"seated">) {
  const { role, feature, session } = child
  const next = { ...plan, children: [...plan.children.filter((other) => other.feature !== feature), child] }
  if (role === "auditor") return withScrutiny(next, feature, () => ({ auditor: session }))
  const located = withFeature(next, feature, () => ({ inTree: !placeFor(plan, feature) }))
  return withAttempt(located, feature, ({ workers }) => ({ workers: uniq([...workers, session]) }))
}

function charged(plan: Plan, { call, feature, total }: Of<"charged">): Plan {
  const known = meterOf(plan, call)
  const added = beyond(total, known)
  const all = [...plan.meters.filter((one) => one.call !== call), { call, spent: plus(known, added) }]
  const isSeated = (one: { call: string }) => plan.children.some((child) => child.call === one.call)
  const meters = all.filter((one, at) => isSeated(one) || at >= all.length - METERS_KEPT)
  // Features that run at once spend the same minutes.
  const atOnce = Math.max(1, plan.features.filter(({ status }) => status === "running" || status === "review").length)
  const next = { ...plan, spent: plus(plan.spent, { ...added, ms: added.ms / atOnce }), meters }
  return feature === null ? next : withAttempt(next, feature, ({ spent }) => ({ spent: plus(spent, added) }))
}

const withoutPlace = (plan: Plan, id: string) => ({
  ...plan,
  places: plan.places.filter(({ feature }) => feature !== id),
})

function placed(plan: Plan, { place, edits, displaced }: Of<"placed">) {
  const others = plan.places.filter(({ feature, slot }) => feature !== place.feature && slot !== place.slot)
  return withFeature({ ...plan, places: [...others, place] }, place.feature, () => ({
    edits,
    ...(displaced && { displaced }),
  }))
}

function letGo(plan: Plan, id: string): Plan {
  const rest = { ...plan, holds: plan.holds.filter(({ feature }) => feature !== id) }
  return withFeature(rest, id, (one) =>
    one.status === "waiting" || one.status === "pending"
      ? { status: openAttempt(one)?.audit ? "landing" : "running", reason: null }
      : {},
  )
}

const letAllGo = (plan: Plan) =>
  holdsOf(plan).reduce<Plan>((all, { feature }) => letGo(all, feature), { ...plan, holds: [] })

function moved(before: Plan, { written }: Of<"moved">): Plan {
  const { move } = before
  const feature = move && findFeature(before, move.feature)
  if (!move || !feature) return { ...before, move: null }
  const { id } = feature
  const plan = { ...before, move: null }
  if (move.kind === "back") return withFeature(plan, id, () => ({ inTree: true }))
  if (move.kind === "land") return plan
  const edits = written.map(({ path, before, after }) => ({ path, before: after, after: before }))
  if (move.kind === "revert") {
    const failed = withAttempt(plan, id, () => ({ failure: REVERTED }))
    const reverted = { status: "reverted" as const, reason: REVERTED, steps: [], edits }
    return withFeature({ ...failed, final: NO_SCRUTINY, completedAt: null }, id, () => reverted)
  }
  // A receipt says nothing about edits that have left the tree. A flagged feature keeps its findings to show.
  const unchecked =
    feature.status !== "flagged" && openAttempt(feature) ? withAttempt(plan, id, () => NO_SCRUTINY) : plan
  return withFeature(unchecked, id, () => ({ edits, inTree: false, ...(isActive(feature) && { status: "running" }) }))
}

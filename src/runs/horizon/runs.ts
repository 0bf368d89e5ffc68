import { ParallaxError } from "../../base/errors"
import { withLock } from "../../base/log/lock"
import { observe } from "../../core/tracking/observe"
import { FINAL, type Pause, type Plan, type PlanEvent, type Spend } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import type { Params } from "../../protocol/requests"
import { abridged } from "./briefs"
import { describeBudget, meterOf, planLimitReached, reached } from "./budget"
import { closeTurns } from "./check-turns"
import { requireEditable, requireRun } from "./conduct"
import { Copies } from "./copies"
import { WHEN_PAUSED, writeReport } from "./due"
import { findFeature, hasEnded, scrutinyOf } from "./features"
import { MAX_CONTINUATIONS, nextOf, NO_PROGRESS, overBudget } from "./next"
import { isRunning, type PlanDraft, type PlanStore, supervised } from "./store"

const REPORT_LENGTH = 2000

export const paused = (stop: Omit<Pause, "at">): PlanEvent => ({ type: "paused", pause: { ...stop, at: Date.now() } })

export const wanted = (): PlanEvent => ({ type: "wanted", at: Date.now() })

export async function claim(plans: PlanStore, { id: asked, run, session, owner, askedAt }: Params<"claimPlan">) {
  const { workspace } = plans
  const { id } = (await plans.find(asked, session)).setup
  await workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    requireEditable(draft.state)
    // The supervisor edits nothing, and its workers edit copies, so what changes here is the user's.
    draft.append({ type: "turn-ended", session })
  })
  const config = await plans.config()
  // Two plans in one tree would have two merge queues.
  await withLock(plans.index, async () => {
    const busy = (await plans.all()).find((plan) => isRunning(plan) && plan.runner?.run !== run)
    if (busy)
      throw new ParallaxError(
        `Plan ${busy.setup.id} is already running here, in process ${busy.runner?.owner.pid}. Pause it there first.`,
        "CONFLICT",
      )
    const refusal = await plans.transact(id, (draft) => {
      const refused = admit(draft, config, askedAt)
      if (refused && draft.state.session !== session) draft.append(supervised(session))
      if (!refused) draft.append(supervised(session), { type: "claimed", runner: { run, owner } })
      return refused
    })
    if (refusal) throw new ParallaxError(refusal, "ESCALATE")
  })
  for (const plan of await plans.all()) if (plan.abandonedAt) await new Copies(plans, plan.setup.id).remove()
  return { id, budget: describeBudget(config) }
}

/** Lifts a pause that the user has written since, or counts a continuation. Returns why the plan may not run. */
function admit(draft: PlanDraft, config: HorizonConfig, askedAt: number) {
  const { handedBack, restedAt, continuations, wanted: isWanted, abandonedAt } = draft.state
  if (abandonedAt) return "The user has abandoned this plan. Tell them, and end your turn."
  // A supervisor that calls `run` again and again never goes idle.
  if (!draft.state.pause && !hasEnded(draft.state) && handedBack && !isWanted && askedAt <= restedAt)
    draft.append(continuations >= MAX_CONTINUATIONS ? paused(NO_PROGRESS) : { type: "continued" })
  const { pause } = draft.state
  if (!pause) return null
  if (askedAt <= pause.at)
    return `The plan is paused. ${pause.reason} Only the user can ask to go on: tell them, and end your turn.`
  const limit = pause.kind === "budget" && planLimitReached(draft.state, config)
  // Pausing again uses the user's message up, so that it cannot start a new plan with a new budget either.
  draft.append(limit ? paused(pause) : { type: "resumed", by: "message" })
  return limit
    ? `${overBudget(limit)} Only the user can grant more: with Resume in the Horizon view, or \`parallax horizon resume\`.`
    : null
}

/** Returns what to tell the supervisor of a run that was stopped. */
export async function release(plans: PlanStore, { id, run, stop }: Params<"releasePlan">) {
  const before = await plans.read(id)
  const isOurs = before.runner?.run === run
  // It is still ours meanwhile, so no other run can be laying a copy out.
  if (isOurs) await putCopiesAway(plans, before).catch(() => {})
  const plan = await plans.transact(id, (draft) => {
    if (draft.state.runner?.run === run) {
      if (stop && !hasEnded(draft.state)) draft.append({ type: "paused", pause: stop })
      draft.append({ type: "released", at: Date.now() })
    }
    return draft.state
  })
  if (isOurs && plan.abandonedAt) await new Copies(plans, id).remove()
  if (isOurs)
    await plans
      .config()
      .then((config) => writeReport(plans, plan, config))
      .catch(() => {})
  if (plan.abandonedAt) return `The user has abandoned plan ${id}. Tell them, and end your turn.`
  return `Plan ${id} is paused. ${plan.pause?.reason ?? "Its run was stopped."} ${WHEN_PAUSED}`
}

/** They stay warm through a pause, and go when the plan has nothing more to run. */
async function putCopiesAway(plans: PlanStore, plan: Plan) {
  const copies = new Copies(plans, plan.setup.id)
  await closeTurns(plans.workspace)
  const next = nextOf(plan, await plans.config())
  if (next.type === "halt" && ["blocked", "stuck", "final"].includes(next.why))
    await copies.remove({ keepsPackages: true })
  else for (const { feature } of plan.places) await copies.save(feature)
}

export async function seat(plans: PlanStore, { id, run, call, role, feature, session }: Params<"seatPlanChild">) {
  requireRun(await plans.read(id), run)
  await plans.transact(id, (draft) => draft.append({ type: "seated", child: { call, role, feature, session } }))
}

const childOf = ({ children }: Plan, call: string) => children.find((child) => child.call === call)

function isOverBudget(plan: Plan, config: HorizonConfig, call: string) {
  const attempt = findFeature(plan, childOf(plan, call)?.feature ?? FINAL)?.attempts.at(-1)
  return (
    (planLimitReached(plan, config) ?? reached(attempt?.spent ?? meterOf(plan, call), config.attemptBudget)) !== null
  )
}

function addCharge(draft: PlanDraft, call: string, total: Spend) {
  draft.append({ type: "charged", call, total, feature: childOf(draft.state, call)?.feature ?? null })
}

/** Says whether the child has to stop. */
export async function charge(plans: PlanStore, { id, call, total, isAsking = false }: Params<"chargePlanChild">) {
  const config = await plans.config()
  return plans.transact(id, (draft) => {
    addCharge(draft, call, total)
    if (isAsking !== Boolean(childOf(draft.state, call)?.isAsking)) draft.append({ type: "child-asks", call, isAsking })
    return isOverBudget(draft.state, config, call)
  })
}

export async function endChild(plans: PlanStore, { id, run, call, total, text, failure }: Params<"endPlanChild">) {
  const config = await plans.config()
  await plans.transact(id, (draft) => {
    addCharge(draft, call, total)
    const plan = draft.state
    const child = childOf(plan, call)
    if (plan.runner?.run !== run || !child) return
    const { role, feature } = child
    const wasCutShort = failure && ["budget", "steps", "timeout"].includes(failure.kind)
    if (wasCutShort && isOverBudget(plan, config, call) && (feature !== FINAL || planLimitReached(plan, config))) {
      // The next step says whose budget it was: the plan's, which pauses it, or the attempt's, which fails it.
    } else if (role === "worker") {
      draft.append({ type: "worked", feature, report: abridged(failure?.message ?? text, REPORT_LENGTH) })
    } else if (!scrutinyOf(plan, feature)?.audit) {
      draft.append({ type: "audit-failed", feature, reason: failure?.message ?? "It answered in prose alone." })
    }
    draft.append({ type: "child-left", call })
  })
}

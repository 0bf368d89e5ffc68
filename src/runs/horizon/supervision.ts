import type { Plan } from "../../protocol/horizon"
import type { Params, Result } from "../../protocol/requests"
import { planLimitReached } from "./budget"
import { hasEnded } from "./features"
import { MAX_CONTINUATIONS, nextOf, NO_PROGRESS, overBudget } from "./next"
import { paused, wanted } from "./runs"
import { isRunning, type PlanDraft, type PlanStore, supervised, supervisedBy } from "./store"

/** Runs `work` on the unfinished plan that the session supervises, if there is one. */
async function onSupervised<T>(plans: PlanStore, session: string, work: (draft: PlanDraft) => T) {
  const plan = supervisedBy(await plans.all(), session)
  return plan && !hasEnded(plan) ? plans.transact(plan.setup.id, work) : undefined
}

/** Says whether the plan's budget is used up. */
export async function chargeSupervisor(plans: PlanStore, { session, call, total }: Params<"chargeSupervisor">) {
  const config = await plans.config()
  const isOver = await onSupervised(plans, session, (draft) => {
    draft.append({ type: "charged", call, feature: null, total })
    const limit = planLimitReached(draft.state, config)
    if (limit && !draft.state.pause) draft.append(paused({ kind: "budget", reason: overBudget(limit) }))
    return limit !== null
  })
  return isOver ?? false
}

export async function stopSupervisor(plans: PlanStore, { session, stop }: Params<"stopSupervisor">) {
  await onSupervised(plans, session, (draft) => draft.append({ type: "paused", pause: stop }))
}

export async function permissionGranted(plans: PlanStore, session: string) {
  await onSupervised(plans, session, (draft) => {
    if (draft.state.pause?.kind === "permission") draft.append({ type: "resumed", by: "message" }, wanted())
  })
}

/** A question would hold an unattended plan up for hours. One that has stopped is waiting for the user anyway. */
export async function supervisorMayAsk(plans: PlanStore, session: string) {
  const plan = supervisedBy(await plans.all(), session)
  if (plan?.setup.autonomy !== "full") return true
  const step = nextOf(plan, await plans.config())
  return step.type === "halt" && ["completed", "abandoned", "paused", "blocked", "held"].includes(step.why)
}

export async function greetSupervisor(plans: PlanStore, { session, id }: Params<"greetSupervisor">) {
  if (id)
    await plans.transact(
      (await plans.find(id)).setup.id,
      (draft) => void (isRunning(draft.state) || draft.append(supervised(session))),
    )
  return (await plans.config()).models.supervisor ?? null
}

/** The plan that a message of ours is about. Such a message is not the user's word to go on. */
export const planNamedIn = (text: string) =>
  /^\s*Horizon plan ([0-9a-f]{8}) (?:goes on|has been started)/.exec(text)?.[1]

const continuationOf = ({ setup, features }: Plan) =>
  features.length > 0
    ? `Horizon plan ${setup.id} goes on: call horizon_plan with action "run" and id "${setup.id}", and do what its result asks.`
    : `Horizon plan ${setup.id} has been started for the goal below, so do not call init. Research, write its features, and run it.\n\n${setup.goal}`

export async function continuePlan(
  plans: PlanStore,
  { session, id, onlyIfWanted, request }: Params<"continuePlan">,
): Promise<Result<"continuePlan">> {
  const plan = id ? await plans.find(id) : supervisedBy(await plans.all(), session)
  if (!plan || hasEnded(plan)) return { prompt: null, isOpen: false }
  const isRepeat = ({ continuedBy }: Plan) => request !== undefined && continuedBy === request
  if (onlyIfWanted && !plan.wanted && !isRepeat(plan)) return { prompt: null, isOpen: true }
  const config = await plans.config()
  const prompt = await plans.transact(plan.setup.id, (draft) => {
    const { state } = draft
    if (isRepeat(state)) return continuationOf(state)
    const step = nextOf(state, config)
    const goesOnAlone = !onlyIfWanted && state.setup.autonomy === "full" && state.features.length > 0
    const needsModel = step.type !== "halt" || ["stuck", "final", "unplanned"].includes(step.why)
    if (isRunning(state) || !needsModel || !(state.wanted || goesOnAlone)) return null
    if (!state.wanted && state.continuations >= MAX_CONTINUATIONS) {
      draft.append(paused(NO_PROGRESS))
      return null
    }
    draft.append(supervised(session), { type: "continued", request })
    return continuationOf(state)
  })
  return { prompt, isOpen: true }
}

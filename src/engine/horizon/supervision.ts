import type { Plan } from "../../protocol/horizon"
import type { Params, Result } from "../../protocol/requests"
import { planLimitReached } from "./budget"
import { nextStep, overBudget } from "./next"
import { paused } from "./runs"
import { isRunning, type PlanDraft, type PlanStore } from "./store"

export const MAX_CONTINUATIONS = 6

/** Runs `work` on the unfinished plan that the session supervises, if there is one. */
async function supervised<T>(plans: PlanStore, session: string, work: (draft: PlanDraft) => T) {
  const plan = (await plans.all()).find((one) => one.session === session)
  return plan && !plan.completedAt ? plans.transact(plan.setup.id, work) : undefined
}

/** Says whether the plan's budget is used up. */
export async function chargeSupervisor(plans: PlanStore, { session, call, total }: Params<"chargeSupervisor">) {
  const config = await plans.config()
  const isOver = await supervised(plans, session, (draft) => {
    draft.append({ type: "charged", call, feature: null, total })
    const limit = planLimitReached(draft.state, config)
    if (limit && !draft.state.pause) draft.append(paused({ kind: "budget", reason: overBudget(limit) }))
    return limit !== null
  })
  return isOver ?? false
}

export async function stopSupervisor(plans: PlanStore, { session, stop }: Params<"stopSupervisor">) {
  await supervised(plans, session, (draft) => draft.append({ type: "paused", pause: stop }))
}

export async function permissionGranted(plans: PlanStore, session: string) {
  await supervised(plans, session, (draft) => {
    if (draft.state.pause?.kind === "permission") draft.append({ type: "resumed", by: "message" }, { type: "wanted" })
  })
}

export async function greetSupervisor(plans: PlanStore, { session, id }: Params<"greetSupervisor">) {
  if (id)
    await plans.transact(
      (await plans.find(id)).setup.id,
      (draft) => void (isRunning(draft.state) || draft.append({ type: "supervised", session })),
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
  { session, id, onlyIfWanted }: Params<"continuePlan">,
): Promise<Result<"continuePlan">> {
  const plan = id ? await plans.find(id) : (await plans.all()).find((one) => one.session === session)
  if (!plan || plan.completedAt) return { prompt: null, isOpen: false }
  if (onlyIfWanted && !plan.wanted) return { prompt: null, isOpen: true }
  const config = await plans.config()
  const prompt = await plans.transact(plan.setup.id, (draft) => {
    const { state } = draft
    const step = nextStep(state, config)
    const goesOnAlone = !onlyIfWanted && state.setup.autonomy === "full" && state.features.length > 0
    const needsModel = step.type !== "halt" || ["stuck", "final", "unplanned"].includes(step.why)
    if (isRunning(state) || !needsModel || !(state.wanted || goesOnAlone)) return null
    if (!state.wanted && state.continuations >= MAX_CONTINUATIONS) {
      draft.append(paused({ kind: "no-progress", reason: `${MAX_CONTINUATIONS} continuations completed no feature.` }))
      return null
    }
    draft.append({ type: "supervised", session }, { type: "continued" })
    return continuationOf(state)
  })
  return { prompt, isOpen: true }
}

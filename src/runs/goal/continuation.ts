// Sends an idle agent back to its goal, under Horizon's stop rules and its plan budget.
import { quoted } from "../../base/words"
import { requireConfig } from "../../core/config/parse"
import { modeOf } from "../../core/gate/gate"
import { traceOfSession } from "../../core/turns/status"
import type { Goal } from "../../protocol/goal"
import type { Pause, Spend } from "../../protocol/horizon"
import { reached } from "../horizon/budget"
import { MAX_CONTINUATIONS } from "../horizon/next"
import { plus } from "../spend"
import { TaskStore } from "../task/store"
import { type GoalStore, openGoalOf } from "./store"

/** However much progress there is, a person has to ask again after this many. */
export const MAX_IN_ALL = 25

type Continuation = NonNullable<Goal["continuation"]>
type Stop = Omit<Pause, "at">

function continuingGoal(goals: Goal[], session: string) {
  const goal = openGoalOf(goals, session)
  return goal?.continuation && !goal.continuation.pause ? { ...goal, continuation: goal.continuation } : undefined
}

export const isContinuing = async (store: GoalStore, session: string) =>
  continuingGoal(await store.all(), session) !== undefined

/** Changes the continuation of the session's goal, if that is on and not paused. */
async function change(
  store: GoalStore,
  session: string,
  how: (now: Continuation, goal: Goal) => Partial<Continuation>,
) {
  if (!(await isContinuing(store, session))) return undefined
  return store.save((goals) => {
    const goal = continuingGoal(goals, session)
    return goal && { ...goal, continuation: { ...goal.continuation, ...how(goal.continuation, goal) } }
  })
}

const paused = (stop: Stop) => ({ pause: { ...stop, at: Date.now() } })

/** An agent's write to the config does not count, so it cannot raise its own budget. */
async function budgetOf({ workspace }: GoalStore) {
  const { planBudget } = requireConfig((await workspace.journal.read()).config.trusted).horizon
  return (spent: Spend) => {
    const limit = reached(spent, planBudget)
    return limit ? paused({ kind: "budget", reason: `Its budget of ${limit} is used up.` }) : null
  }
}

export const pauseGoal = (store: GoalStore, session: string, pause: Pause) => change(store, session, () => ({ pause }))

/** Gives the goal, whose continuation is paused if this step used up the budget. */
export async function chargeGoal(store: GoalStore, session: string, step: Spend) {
  const overBudget = await budgetOf(store)
  return change(store, session, (now) => {
    const spent = plus(now.spent, step)
    return { spent, ...overBudget(spent) }
  })
}

/** After a turn that ended well. Gives the goal if it goes on, or has just been paused. */
export async function continueGoal(store: GoalStore, session: string) {
  const { workspace } = store
  if (!(await isContinuing(store, session))) return undefined
  // A task has stages of its own, and an agent that may not edit can get no further.
  const task = await new TaskStore(workspace).newest()
  if ((task?.session === session && !task.endedAt) || modeOf(await workspace.journal.read(), session) === "plan")
    return undefined
  const [trace, overBudget] = await Promise.all([traceOfSession(workspace, session), budgetOf(store)])
  const verified = trace?.state === "verified" ? trace.receipt?.tree : undefined
  return change(store, session, (now, { status }) => {
    const progress = verified && !now.reached.includes(verified) ? [verified] : []
    const sinceProgress = progress.length > 0 ? 0 : now.sinceProgress
    if (status === "blocked") return paused({ kind: "no-progress", reason: "The agent says that it is blocked." })
    if (sinceProgress >= MAX_CONTINUATIONS)
      return paused({ kind: "no-progress", reason: `${MAX_CONTINUATIONS} continuations verified nothing new.` })
    if (now.sent >= MAX_IN_ALL) return paused({ kind: "budget", reason: `It has had ${MAX_IN_ALL} continuations.` })
    const reached = [...now.reached, ...progress]
    return overBudget(now.spent) ?? { sent: now.sent + 1, sinceProgress: sinceProgress + 1, reached }
  })
}

export const goalPrompt = ({ objective }: Goal) =>
  `Work on this session's goal:\n${quoted("goal", objective)}\nWhen it is met and verified, set it to done with parallax_goal. If you cannot go on, set it to blocked and say why.`

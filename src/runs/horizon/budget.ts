import { NO_SPEND, type Plan, type Spend } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { beyond } from "../spend"

const MINUTE_MS = 60_000

type Limits = Partial<Omit<Spend, "ms">> & { minutes: number }

export const meterOf = (plan: Plan, call: string) => plan.meters.find((one) => one.call === call)?.spent ?? NO_SPEND

/** A budget may be less than a cent. */
const exactDollars = (cost: number) => `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`
const tokens = (count: number) => `${count.toLocaleString("en-US")} tokens`
const time = (minutes: number) => (minutes > 60 && minutes % 60 === 0 ? `${minutes / 60} hours` : `${minutes} min`)

const MEASURES: [keyof Limits, (spent: Spend) => number, (limit: number) => string][] = [
  ["cost", ({ cost }) => cost, exactDollars],
  ["unpricedTokens", (spent) => spent.unpricedTokens, (limit) => `${tokens(limit)} of unknown price`],
  ["tokens", (spent) => spent.tokens, tokens],
  ["steps", ({ steps }) => steps, (limit) => `${limit} steps`],
  ["minutes", ({ ms }) => ms / MINUTE_MS, time],
]

const inForce = (limits: Limits) =>
  MEASURES.flatMap(([name, of, words]) => {
    const limit = limits[name]
    return limit === undefined ? [] : [{ limit, of, words: words(limit) }]
  })

/** The first limit that is used up, in words. */
export const reached = (spent: Spend, limits: Limits) =>
  inForce(limits).find(({ limit, of }) => of(spent) >= limit)?.words ?? null

export const sinceGrant = (plan: Plan) => beyond(plan.spent, plan.budgetFrom)

export const planLimitReached = (plan: Plan, config: HorizonConfig) => reached(sinceGrant(plan), config.planBudget)

/** The steps and the time that the tightest of these budgets leaves. */
export const leftOf = (...budgets: [Spend, Limits][]) => ({
  maxSteps: Math.min(Number.MAX_SAFE_INTEGER, ...budgets.map(([spent, { steps = Infinity }]) => steps - spent.steps)),
  deadlineMs: Math.ceil(Math.min(...budgets.map(([spent, { minutes }]) => minutes * MINUTE_MS - spent.ms))),
})

export function describeBudget({ planBudget, attemptBudget, attempts }: HorizonConfig) {
  const list = (limits: Limits) =>
    inForce(limits)
      .map(({ words }) => words)
      .join(", ")
  return `Budget for the plan: ${list(planBudget)}. For each of a feature's ${attempts} attempts: ${list(attemptBudget)}.`
}

export const describeCost = (spent: Spend) =>
  spent.cost === 0 && spent.tokens > 0 ? tokens(spent.tokens) : exactDollars(spent.cost)

export const describeSpend = (spent: Spend) =>
  `${spent.cost > 0 ? `${exactDollars(spent.cost)}, ` : ""}${tokens(spent.tokens)}, ${spent.steps} steps, ${(spent.ms / MINUTE_MS).toFixed(1)} min`

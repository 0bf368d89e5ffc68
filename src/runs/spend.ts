import type { Spend } from "../protocol/horizon"
import type { Usage } from "./agent-host"

const combine = (a: Spend, b: Spend, how: (a: number, b: number) => number): Spend => ({
  cost: how(a.cost, b.cost),
  tokens: how(a.tokens, b.tokens),
  unpricedTokens: how(a.unpricedTokens, b.unpricedTokens),
  steps: how(a.steps, b.steps),
  ms: how(a.ms, b.ms),
})
export const plus = (a: Spend, b: Spend) => combine(a, b, (x, y) => x + y)
export const beyond = (a: Spend, b: Spend) => combine(a, b, (x, y) => Math.max(0, x - y))

/** Of one model call. */
export const spendOf = ({ cost, tokens }: Usage): Spend => ({
  cost,
  tokens,
  unpricedTokens: cost > 0 ? 0 : tokens,
  steps: 1,
  ms: 0,
})

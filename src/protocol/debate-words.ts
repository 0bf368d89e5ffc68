import { DEBATE_STATUS_WORDS, type DebateStatus, type DebateView, type Spend } from "./debate-view"
import type { ConnectedModel } from "./models"

export function tokenWords(tokens: number): string {
  return `${new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format(tokens)} tokens`
}

export const dollars = (cost: number) => (cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`)

export const priceWords = ({ price }: Pick<ConnectedModel, "price">) =>
  price ? `$${price.input} in, $${price.output} out per million tokens` : "price unknown"

/** An unknown price never reads as free, and a partly known one reads as a floor. */
export function costWords({ cost, tokens, unpricedTokens }: Spend): string {
  if (!unpricedTokens) return dollars(cost)
  if (unpricedTokens >= tokens) return "price unknown"
  return cost < 0.01 ? "price partly unknown" : `over $${(Math.floor(cost * 100) / 100).toFixed(2)}`
}

export const spendWords = (spend: Spend) => `${tokenWords(spend.tokens)} · ${costWords(spend)}`

/** Something went wrong. With only one vendor connected, a review lacks a second vendor though nothing did. */
export const isDegraded = ({ degraded, oneVendor }: DebateView) => degraded !== null && !oneVendor

/** What stands beside the outcome wherever the debate shows. */
export const caveatOf = (view: DebateView) =>
  isDegraded(view) ? "DEGRADED" : view.degraded === null ? null : "Same vendor"

/** Where the debate stands, in a few words. */
export function outcomeWords(view: DebateView) {
  const { status, result, consensus } = view
  if (view.starting) return "Starting"
  if (status === "running") return view.synthesising ? "Synthesising" : `Round ${Math.max(1, view.rounds.length)}`
  if (status !== "done") return DEBATE_STATUS_WORDS[status]
  if (result?.type === "verdict") return result.verdict
  if (result?.type === "bundle") return `Confidence ${result.confidence}`
  if (consensus === null) return DEBATE_STATUS_WORDS.done
  return consensus === "Yes" ? "Consensus" : consensus === "No" ? "No consensus" : `Consensus ${consensus}`
}

export const isOver = (status: DebateStatus) => status === "done" || status === "skipped" || status === "cancelled"

/** The citations that code found to hold, which are the only ones that may be opened. */
export const soundCitations = ({ rounds, findings }: DebateView) =>
  [...rounds.flatMap(({ turns }) => turns), ...findings]
    .flatMap(({ citations }) => citations)
    .filter(({ problem }) => problem === null)

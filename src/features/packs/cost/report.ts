import { sumBy } from "es-toolkit"
import { realPathOf, within } from "../../../base/files/paths"
import { groupBy } from "../../../base/lists"
import type { Workspace } from "../../../core/journal/workspace"
import { type CostQuery, Grouping, type ModelCall, Tokens, type Usage } from "../../../protocol/cost"
import { changesIn, debatesIn, type PurposeOf, plansIn } from "./purposes"

const DEFAULT_DAYS = 7
const DAY_MS = 86_400_000

export interface Sum extends Tokens {
  calls: number
  /** In dollars, of the calls whose price is known. Null when none is. */
  cost: number | null
  /** Tokens of the other calls. */
  unpricedTokens: number
}

export interface CostReport {
  days: number
  scope: "project" | "all"
  total: Sum
  by: Partial<Record<Grouping, (Sum & { id: string; name: string })[]>>
  damaged: number
}

const KINDS = Tokens.keyof().options
const tokensOf = (call: ModelCall) => sumBy(KINDS, (kind) => call[kind])

/** OpenCode records a cost of 0 for a model whose price it does not know, so a free model reads as unknown too. */
function sumOf(calls: ModelCall[]): Sum {
  const cost = sumBy(calls, (call) => call.cost)
  const unpricedTokens = sumBy(calls, (call) => (call.cost > 0 ? 0 : tokensOf(call)))
  const tokens = Object.fromEntries(KINDS.map((kind) => [kind, sumBy(calls, (call) => call[kind])])) as Tokens
  return { calls: calls.length, ...tokens, cost: cost === 0 && unpricedTokens > 0 ? null : cost, unpricedTokens }
}

/** The date where the user is, as YYYY-MM-DD. */
const dayOf = (at: number) => new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)

const byField = (field: (call: ModelCall) => string) => (): PurposeOf => (call) => ({
  id: field(call),
  name: field(call),
})

const GROUPINGS: Record<Grouping, (workspace: Workspace, usage: Usage) => PurposeOf | Promise<PurposeOf>> = {
  agent: byField(({ agent }) => agent),
  model: byField(({ model }) => model),
  day: byField(({ at }) => dayOf(at)),
  change: changesIn,
  debate: debatesIn,
  plan: plansIn,
}

async function callsIn(root: string, { calls, sessions }: Usage) {
  const inside = new Set<string | undefined>()
  for (const folder of new Set(Object.values(sessions).flatMap((session) => session?.directory ?? [])))
    if (within(root, await realPathOf(folder)) !== null) inside.add(folder)
  // Horizon's workers and auditors are children in other folders.
  return calls.filter(({ session }) =>
    [session, sessions[session]?.parent].some((one) => inside.has(sessions[one ?? ""]?.directory)),
  )
}

export async function reportCost(
  workspace: Workspace,
  { days = DEFAULT_DAYS, by, all }: CostQuery,
  readUsage: (since: number) => Promise<Usage>,
): Promise<CostReport> {
  const usage = await readUsage(Date.now() - days * DAY_MS)
  const calls = (all ? usage.calls : await callsIn(workspace.root, usage)).filter(
    (call) => tokensOf(call) + call.cost > 0,
  )
  const report: CostReport = {
    days,
    scope: all ? "all" : "project",
    total: sumOf(calls),
    by: {},
    damaged: usage.damaged,
  }
  for (const grouping of by ? [by] : Grouping.options) {
    const purposeOf = await GROUPINGS[grouping](workspace, { ...usage, calls })
    const rows = [...groupBy(calls, (call) => purposeOf(call)?.id).values()].flatMap((own) => {
      const purpose = own[0] && purposeOf(own[0])
      return purpose ? [{ id: purpose.id, name: purpose.name, ...sumOf(own) }] : []
    })
    report.by[grouping] = rows.sort((a, b) =>
      grouping === "day"
        ? b.id.localeCompare(a.id)
        : (b.cost ?? 0) - (a.cost ?? 0) || b.unpricedTokens - a.unpricedTokens,
    )
  }
  return report
}

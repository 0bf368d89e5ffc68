import { groupBy } from "../../../base/lists"
import { oneLine, shortId } from "../../../base/words"
import type { Workspace } from "../../../core/journal/workspace"
import { readSessionLog } from "../../../core/store/session-logs"
import type { ModelCall, Usage } from "../../../protocol/cost"
import { SUPERVISOR } from "../../../protocol/horizon"
import { DebateStore } from "../../../runs/debate/store"
import { PlanStore } from "../../../runs/horizon/store"

const MAX_NAME_CHARS = 60

/** What a call was made for. Undefined for a call that belongs to nothing of the kind. */
export type PurposeOf = (call: ModelCall) => { id: string; name: string } | undefined

const named = (id: string, text: string) => ({ id, name: `${id} ${oneLine(text, MAX_NAME_CHARS)}`.trim() })

/** The session and those above it, nearest first. */
function lineage({ sessions }: Usage, session: string) {
  const line: string[] = []
  for (let at: string | null | undefined = session; at && !line.includes(at); at = sessions[at]?.parent) line.push(at)
  return line
}

/** Of several that could own a call: the last one begun before it, or else the first. */
const begunBy = <T extends { began: number }>(candidates: T[], at: number) =>
  candidates.findLast(({ began }) => began <= at) ?? candidates[0]

/** A change owns its session's calls, and its subagents', in every turn from the one that opened it to the one that closed it. */
export async function changesIn(workspace: Workspace, usage: Usage): Promise<PurposeOf> {
  const sealer = await workspace.sealer({ create: false })
  async function changesOf(session: string) {
    const events = await readSessionLog(workspace.paths, sealer, session)
    const prompts = usage.sessions[session]?.prompts ?? []
    return [...groupBy(events, ({ change }) => change)].map(([id, own]) => {
      const began = Date.parse(own.find((event) => event.type === "entered")?.at ?? "")
      const closing = own.find((event) => event.type === "closed")?.closing
      const criteria = own.find((event) => event.type === "preflighted")?.preflight.criteria
      const until = (closing && prompts.find((at) => at > Date.parse(closing.at))) ?? Infinity
      const from = prompts.findLast((at) => at <= began) ?? began
      return { ...named(shortId(id), closing?.summary ?? criteria ?? ""), began, from, until }
    })
  }
  const bySession = new Map<string, Awaited<ReturnType<typeof changesOf>>>()
  for (const session of new Set(usage.calls.flatMap((call) => lineage(usage, call.session))))
    bySession.set(session, await changesOf(session))

  return ({ session, at }) => {
    for (const one of lineage(usage, session)) {
      const open = (bySession.get(one) ?? []).filter(({ from, until }) => from <= at && at < until)
      const newest = Math.max(...open.map(({ from }) => from))
      const change = begunBy(
        open.filter(({ from }) => from === newest),
        at,
      )
      if (change) return change
    }
    return undefined
  }
}

export async function debatesIn(workspace: Workspace, usage: Usage): Promise<PurposeOf> {
  const debates = await new DebateStore(workspace).all()
  const bySession = new Map(
    debates.flatMap(({ setup, sessions }) =>
      sessions.map((session) => [session, named(shortId(setup.id), setup.topic || setup.kind)]),
    ),
  )
  return ({ session }) => lineage(usage, session).flatMap((one) => bySession.get(one) ?? [])[0]
}

/** A plan owns its workers' and auditors' calls, and what its supervisor did and started. */
export async function plansIn(workspace: Workspace, usage: Usage): Promise<PurposeOf> {
  const plans = (await new PlanStore(workspace).all()).toReversed().map(({ setup, session, features, final }) => {
    const attempts = features.flatMap((feature) => feature.attempts)
    const children = [final.auditor, ...attempts.flatMap(({ workers, auditor }) => [...workers, auditor])]
    const supervisors = [session, ...children.map((child) => child && usage.sessions[child]?.parent)]
    return {
      ...named(setup.id, setup.goal),
      began: Date.parse(setup.at),
      children: new Set(children),
      supervisors: new Set(supervisors),
    }
  })
  return ({ session, agent, at }) => {
    const line = lineage(usage, session)
    const supervised = plans.filter(({ supervisors }) =>
      line.some((one) => supervisors.has(one) && (one !== session || agent === SUPERVISOR)),
    )
    return plans.find(({ children }) => line.some((one) => children.has(one))) ?? begunBy(supervised, at)
  }
}

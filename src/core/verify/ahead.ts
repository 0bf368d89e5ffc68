/** While the agent works, the tests run on the content from before its change. A verdict would have to wait for that. */
import { setTimeout as sleep } from "node:timers/promises"
import type { Check } from "../../protocol/checks"
import type { Params } from "../../protocol/requests"
import { commandsIn } from "../checks/shell"
import type { EvidenceContext } from "../evidence"
import { ScratchRuns } from "../evidence/scratch-runs"
import { openChangeOf } from "../journal/changes"
import { isRunning } from "../journal/running"
import type { Workspace } from "../journal/workspace"
import { evidenceContext } from "./context"
import { leaveUnder } from "./permission"
import { planJob } from "./plan"

/** With more, most would be of packages that the change never touches. */
const MOST_CHECKS = 3

const underWay = new WeakMap<Workspace, { stop: AbortController; ended: Promise<unknown> }>()

async function takeBaseline(context: EvidenceContext, tree: string, check: Check) {
  const runs = new ScratchRuns(context, [tree])
  const isAllowed = commandsIn(check).every((command) => context.mayRun?.(command))
  if (!isAllowed || !(await runs.policy.isConfined(check))) return
  await runs.standingFor(tree, check)
}

async function run(workspace: Workspace, { session, env, rules }: Params<"preflight">, signal: AbortSignal) {
  const state = await workspace.journal.read()
  const change = openChangeOf(state, session)
  if (!change || !state.seen || state.checks.some(isRunning)) return
  const { config, baselines } = await planJob(workspace, state, change, state.seen, env)
  const baseline = baselines.at(-1)
  const checks = baseline?.plan.checks.filter(({ runsTests }) => runsTests) ?? []
  if (!baseline || checks.length > MOST_CHECKS) return
  const mayRun = leaveUnder(rules, state.approvedCommands)
  const own = { ...env, PARALLAX_SESSION_ID: session }
  const context = evidenceContext(workspace, { config, env: own, signal, mayRun })
  for (const check of checks)
    await takeBaseline({ ...context, onOutput: undefined, isLowPriority: true }, baseline.tree, check)
}

export function runAhead(workspace: Workspace, params: Params<"preflight">) {
  if (!workspace.options.runsAhead || underWay.has(workspace)) return
  const stop = new AbortController()
  // Whatever goes wrong here, the verification makes the run itself and says why.
  const ended = run(workspace, params, stop.signal)
    .catch(() => {})
    .finally(() => underWay.delete(workspace))
  underWay.set(workspace, { stop, ended })
}

export const isRunningAhead = (workspace: Workspace) => underWay.has(workspace)

/** Gives it `graceMs` to finish. On a busy machine, its low priority could keep it going for very long. */
export async function endRunAhead(workspace: Workspace, graceMs = 0, signal?: AbortSignal) {
  const running = underWay.get(workspace)
  if (!running) return
  const either = AbortSignal.any([running.stop.signal, ...(signal ? [signal] : [])])
  await Promise.race([running.ended, sleep(graceMs, null, { signal: either }).catch(() => {})])
  running.stop.abort()
  await running.ended
}

import { SUPERVISOR } from "../../../protocol/horizon"
import type { Usage } from "../children"
import type { PluginContext } from "../context"
import { CANCELLED } from "../turn-ends"
import { spendOf } from "./run"

/** Someone on whose account a debate runs. */
export interface Sponsor {
  /** Gets a call's totals after each step, and says whether the debate has to stop. */
  charge(call: string, usage: Usage): Promise<boolean>
  /** The user cancelled one of its members. */
  cancel(): Promise<unknown>
}

/** The members of a supervisor's debate are children of its plan: they use its budget, and a cancel pauses it. */
export function sponsorOf({ engine }: PluginContext, agent: string, session: string): Sponsor | undefined {
  if (agent !== SUPERVISOR) return undefined
  const steps = new Map<string, number>()
  return {
    async charge(call, usage) {
      const taken = (steps.get(call) ?? 0) + 1
      steps.set(call, taken)
      return (await engine.ask("chargeSupervisor", { session, call, total: spendOf(usage, taken, 0) })).stop
    },
    cancel: () => engine.ask("stopSupervisor", { session, stop: { ...CANCELLED, at: Date.now() } }),
  }
}

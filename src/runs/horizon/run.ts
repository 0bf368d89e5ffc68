// One call of `horizon_plan run` as the driver sees it: a worker or an auditor at a time, until the plan rests.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../base/process/owner"
import { AUDITOR, type Pause, WORKER } from "../../protocol/horizon"
import type { ChildStep } from "../../protocol/horizon-requests"
import type { ToolCall } from "../agent-host"
import { Driver, type Run, type RunContext } from "../driver"
import type { Job } from "../job"

/** Failures that say something about the work, and so are judged with it. */
const OF_THE_WORK = ["budget", "steps", "timeout", "empty", "cut-off"] as const

/** A provider that is down fails no worker, while an auditor's tries are few anyway. */
const ROLES = {
  worker: { agent: WORKER, providerRetries: 5, handles: OF_THE_WORK },
  auditor: { agent: AUDITOR, providerRetries: 2, handles: [...OF_THE_WORK, "provider"] },
} as const

/** Gives the text for the supervisor. `askedAt` is when the user last wrote to it. */
export async function runPlan(context: RunContext, call: ToolCall, asked: { id?: string; askedAt: number }) {
  const { engine, host } = context
  const { session } = call
  const rules = await host.shellRules(session, WORKER, "denials")
  const claim = { ...asked, run: randomUUID(), session, owner: thisProcess() }
  const { id, budget } = await engine.ask("claimPlan", claim)
  const running = { id, run: claim.run }
  const release = (stop: Pause | null) => engine.ask("releasePlan", { ...running, stop })
  host.tell(`Horizon: ${budget}`, "info")

  async function jobFor({ role, feature, title, prompt, model, deadlineMs, maxSteps }: ChildStep): Promise<Job> {
    const { agent, providerRetries, handles } = ROLES[role]
    const calling = { ...running, call: randomUUID() }
    return {
      name: `The ${role} of ${feature}`,
      session: { parent: session, title, inherits: "denials" },
      message: { agent, model: model ? { id: model } : await host.inheritedModel(agent, session), text: prompt },
      deadlineMs,
      maxSteps,
      providerRetries,
      handles,
      onSession: (child) => engine.ask("seatPlanChild", { ...calling, role, feature, session: child }),
      charge: async (total) => (await engine.ask("chargePlanChild", { ...calling, total })).stop,
      end: (outcome) => engine.ask("endPlanChild", { ...calling, ...outcome }),
    }
  }

  const run: Run = {
    async next({ signal }) {
      const step = await engine.ask("nextPlanStep", { ...running, env: process.env, rules }, signal)
      return step.type === "child" ? { type: "jobs", jobs: [await jobFor(step)] } : step
    },
    isStopped: async () => (await engine.ask("pollPlan", running)).stop,
    pause: release,
  }
  const text = await new Driver(context, run, call).toEnd()
  const released = await release(null)
  return text ?? released.text
}

// One call of `horizon_plan run` as the driver sees it: a lane for each feature under way, until the plan rests.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../base/process/owner"
import { AUDITOR, type Pause, WORKER } from "../../protocol/horizon"
import type { ChildStep } from "../../protocol/horizon-requests"
import type { ToolCall } from "../agent-host"
import { Driver, type Lane, type Run, type RunContext } from "../driver"
import type { Job, SharedLimit } from "../job"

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
  host.tell(`Horizon: ${budget}`, "info")

  const folders = new Set<string>()
  const limits = new Map<string | undefined, SharedLimit>()

  async function jobFor(step: ChildStep): Promise<Job> {
    const { role, feature, folder, title, prompt, deadlineMs, maxSteps } = step
    const { agent, providerRetries, handles } = ROLES[role]
    const model = step.model ? { id: step.model } : await host.inheritedModel(agent, session)
    const sharedLimit = limits.get(model?.id) ?? { liftsAt: 0 }
    limits.set(model?.id, sharedLimit)
    folders.add(folder)
    const calling = { ...running, call: randomUUID() }
    return {
      name: `The ${role} of ${feature}`,
      session: { parent: session, title, folder, inherits: "denials" },
      message: { agent, model, text: prompt },
      sharedLimit,
      deadlineMs,
      maxSteps,
      providerRetries,
      handles,
      onSession: (child) => engine.ask("seatPlanChild", { ...calling, role, feature, session: child }),
      charge: async (total, isAsking) => (await engine.ask("chargePlanChild", { ...calling, total, isAsking })).stop,
      end: (outcome) => engine.ask("endPlanChild", { ...calling, ...outcome }),
    }
  }

  const laneOf = (feature: string): Lane => ({
    name: feature,
    async next(signal) {
      const step = await engine.ask("nextPlanStep", { ...running, feature, env: process.env, rules }, signal)
      return step.type === "child" ? { type: "job", job: await jobFor(step) } : step
    },
  })

  let stop: Pause | null = null
  const run: Run = {
    isParallel: true,
    async next() {
      const due = await engine.ask("duePlanWork", running)
      if (due.type === "features") return { type: "lanes", lanes: due.features.map(laneOf) }
      if (due.type !== "wait") return due
      const tell = () => host.tell(`Horizon: ${due.notice}`, "warning")
      return { type: "wait", text: due.text, canBeAnswered: !host.isSingleRun, tell }
    },
    isStopped: async () => (await engine.ask("pollPlan", running)).stop,
    pause: (pause) => void (stop = pause),
  }
  const text = await new Driver(context, run, call).toEnd()
  if (!context.closing.aborted) await Promise.allSettled([...folders].map((folder) => host.closeFolder(folder)))
  const released = await engine.ask("releasePlan", { ...running, stop })
  return text ?? released.text
}

// Takes one step of one feature. Several features take theirs at once.
import { isDeepStrictEqual } from "node:util"
import { ParallaxError } from "../../base/errors"
import { type Feature, FINAL, NO_SPEND, type Plan, type PlanEvent } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import type { ChildStep, HorizonStep } from "../../protocol/horizon-requests"
import type { WorkspaceState } from "../../protocol/workspace"
import { failureOf, openAttempt } from "./attempts"
import { auditorBrief, finalBrief, workerBrief } from "./briefs"
import { leftOf, planLimitReached, sinceGrant } from "./budget"
import { Copies } from "./copies"
import { readPresent } from "./copies/lay"
import { archiveTraces, bindFeature, NeedsPermission, type Rights } from "./evidence"
import { findFeature, requireFeature } from "./features"
import { checkWhole, prepareLanding } from "./landing"
import { layOut } from "./merge"
import { finishMove, planRemoval } from "./moves"
import { dueMove, type Step, stepOf } from "./next"
import type { PlanStore } from "./store"
import { noteUndone } from "./undone"
import { holdForUsersWork } from "./users-work"

const CHECKS: Step["type"][] = ["bind", "land", "conclude"]

export function requireRun(plan: Plan, run: string) {
  if (plan.runner?.run !== run) throw new ParallaxError(`Another run has taken over plan ${plan.setup.id}.`, "CONFLICT")
}

export function requireEditable({ personMode }: WorkspaceState) {
  if (personMode === "plan")
    throw new ParallaxError(
      "The user set plan mode, in which workers cannot edit. They must switch mode first.",
      "ESCALATE",
    )
}

/** Takes the feature's next step if it is the engine's own, and otherwise says which child to start. */
export async function advance(
  plans: PlanStore,
  { id, run, feature }: { id: string; run: string; feature: string },
  rights: Rights,
): Promise<HorizonStep> {
  const [plan, config] = await Promise.all([plans.read(id), plans.config()])
  requireRun(plan, run)
  const step = stepOf(plan, config, feature)
  if (!step) return { type: "again" }
  if (step.type === "work" || step.type === "audit") return childFor(plans, plan, config, step, rights)
  try {
    await take(plans, plan, config, step, rights)
  } catch (error) {
    if (error instanceof NeedsPermission) return { type: "permission", commands: error.commands }
    throw error
  }
  return { type: "again" }
}

/** With no run at work, finishes whatever was being written to the user's files. */
export async function tidy(plans: PlanStore, id: string) {
  for (;;) {
    const [plan, config] = await Promise.all([plans.read(id), plans.config()])
    const step = dueMove(plan)
    if (!step) return
    await take(plans, plan, config, step, { env: {}, rules: [] })
  }
}

/** Every step may be taken twice. Its events count only if it is still the one that is due. */
async function take(plans: PlanStore, plan: Plan, config: HorizonConfig, step: Step, rights: Rights) {
  const startedAt = Date.now()
  const events = await eventsOf(plans, plan, config, step, rights)
  await plans.transact(plan.setup.id, async (draft) => {
    if (!isDeepStrictEqual(stepOf(draft.state, config, step.feature), step)) return
    const isMove = events.some(({ type }) => type === "moving")
    // Nothing is written to the user's files once they have said stop.
    if (isMove && step.type === "land" && (draft.state.pause || rights.signal?.aborted)) return
    const total = { ...NO_SPEND, ms: Date.now() - startedAt }
    if (CHECKS.includes(step.type))
      draft.append({ type: "charged", call: `check-${step.feature}-${startedAt}`, feature: null, total })
    draft.append(...events)
    if (isMove) await draft.flush?.()
  })
  // A pause must not come between the two.
  if (step.type === "land") await tidy(plans, plan.setup.id)
}

async function eventsOf(
  plans: PlanStore,
  plan: Plan,
  config: HorizonConfig,
  step: Step,
  rights: Rights,
): Promise<PlanEvent[]> {
  if (step.type === "finish-move") return plan.move ? finishMove(plans, plan, plan.move) : []
  if (step.feature === FINAL) {
    const undone = await noteUndone(plans, plan, () => true)
    if (undone.length > 0) return undone
    return step.type === "bind" ? bindFinal(plans, plan, rights) : conclude(plans, plan, rights)
  }
  const one = requireFeature(plan, step.feature)
  const feature = one.id
  const undone = step.type === "begin" ? await noteUndone(plans, plan, ({ id }) => one.dependsOn.includes(id)) : []
  if (undone.length > 0) return undone
  switch (step.type) {
    case "begin":
      // An attempt whose findings a person has accepted goes on.
      return [{ type: openAttempt(one) ? "let-go" : "attempt-started", feature }]
    case "ask-for-tests":
      return [{ type: "tests-asked", feature, gaps: step.gaps }]
    case "fail": {
      const copies = new Copies(plans, plan.setup.id)
      const working = !openAttempt(one)?.evidence && (await copies.find(plan, feature))
      if (working) await archiveTraces(plans, plan.setup.id, working, openAttempt(one)?.workers ?? [])
      await copies.save(feature)
      return [failureOf(one, config.attempts, step.reason)]
    }
    case "take-out":
      return [{ type: "moving", move: await planRemoval(plans, plan, one, "aside") }]
    case "land":
      return prepareLanding(plans, plan, config, one, rights)
    default:
      return bind(plans, plan, config, one, rights)
  }
}

async function bind(
  plans: PlanStore,
  plan: Plan,
  config: HorizonConfig,
  one: Feature,
  rights: Rights,
): Promise<PlanEvent[]> {
  const feature = one.id
  const found = await new Copies(plans, plan.setup.id).find(plan, feature)
  const working = found ? { ...found, conflict: null } : await layOut(plans, plan, feature, rights)
  if (working.conflict) return [failureOf(one, config.attempts, working.conflict, { isOthers: true })]
  const { evidence, receipt, edits, givesUp } = await bindFeature(plans, plan, one, working, rights)
  const bound = { type: "bound", feature, evidence, edits } as const
  if (evidence.result !== "bad") return [bound]
  if (evidence.state === "failed" && !receipt?.failing?.new.length) {
    const present = { ...(await readPresent(plans.workspace)), tree: working.place.tree, base: working.place.base }
    const hold = await holdForUsersWork(plans, plan, { feature, present, edits }, rights)
    if (hold) return [{ type: "held", hold }]
  }
  return [bound, failureOf(one, config.attempts, evidence.text, { givesUp })]
}

async function bindFinal(plans: PlanStore, plan: Plan, rights: Rights): Promise<PlanEvent[]> {
  const { evidence, hold } = await checkWhole(plans, plan, rights)
  return [hold ? { type: "held", hold } : { type: "bound", feature: FINAL, evidence, edits: [] }]
}

/** The audit took time, so what the user has written since is checked too. */
async function conclude(plans: PlanStore, plan: Plan, rights: Rights): Promise<PlanEvent[]> {
  const audited = plan.final.evidence
  const { tree } = await plans.workspace.store.snapshot()
  const { evidence, hold } =
    audited?.tree === tree ? { evidence: audited, hold: null } : await checkWhole(plans, plan, rights)
  if (hold) return [{ type: "held", hold }]
  if (evidence.result !== "good") return [{ type: "final-lapsed", evidence }]
  const copies = new Copies(plans, plan.setup.id)
  const lacksPackages = (await copies.installed({ tree })) !== null
  // Nothing would come back for them after a kill.
  await copies.remove()
  return [{ type: "completed", at: new Date().toISOString(), evidence, ...(lacksPackages && { lacksPackages }) }]
}

/** Each worker gets a new copy. An auditor reads the one that was checked. */
async function childFor(
  plans: PlanStore,
  before: Plan,
  config: HorizonConfig,
  step: Step,
  rights: Rights,
): Promise<HorizonStep> {
  const { id } = before.setup
  const role = step.type === "work" ? "worker" : "auditor"
  if (role === "worker") requireEditable(await plans.workspace.journal.read())
  const found = role === "auditor" && (await new Copies(plans, id).find(before, step.feature))
  const { copy } = found || (await layOut(plans, before, step.feature, rights))
  const plan = await plans.read(id)
  if (plan.pause || planLimitReached(plan, config) || stepOf(plan, config, step.feature)?.type !== step.type)
    return { type: "again" }
  const feature = findFeature(plan, step.feature)
  await plans.thaw(id, feature?.edits ?? [])
  const briefOf = (one: Feature) =>
    role === "worker" ? workerBrief(plan, one) : auditorBrief(plans.workspace, plan, one)
  return {
    type: "child",
    role,
    feature: step.feature,
    folder: copy.root,
    title: `Horizon ${role}: ${feature?.name ?? "final audit"}`,
    prompt: feature ? await briefOf(feature) : finalBrief(plan),
    model: config.models[role] ?? null,
    ...leftOf(
      [sinceGrant(plan), config.planBudget],
      [feature?.attempts.at(-1)?.spent ?? NO_SPEND, config.attemptBudget],
    ),
  } satisfies ChildStep
}

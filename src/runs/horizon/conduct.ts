import { isDeepStrictEqual } from "node:util"
import { ParallaxError } from "../../base/errors"
import { paragraphs, some } from "../../base/words"
import { deferQuestions } from "../../core/change/look"
import { featureKey } from "../../core/journal/fold-features"
import { type Feature, FINAL, NO_SPEND, type Plan, type PlanEvent } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import type { ChildStep, HorizonStep } from "../../protocol/horizon-requests"
import type { WorkspaceState } from "../../protocol/workspace"
import { abridged, auditorBrief, finalBrief, workerBrief } from "./briefs"
import { leftOf, sinceGrant } from "./budget"
import { archiveTraces, bindFeature, bindFinal, changedSince, NeedsPermission, type Rights } from "./evidence"
import { findFeature, requireFeature } from "./features"
import { openAttempt } from "./fold"
import { finishMove, planMove } from "./moves"
import { type Halt, nextStep, type Step } from "./next"
import { headline, obstacleOf, renderReport } from "./report"
import type { PlanStore } from "./store"
import { viewOf } from "./view"

export const WHEN_PAUSED = "Tell the user, and end your turn. Call run again only when they ask you to go on."

type OwnStep = Exclude<Step, Halt>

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

/** Takes the next step if it is the engine's own, and otherwise says which child to start or why to stop. */
export async function advance(
  plans: PlanStore,
  { id, run }: { id: string; run: string },
  rights: Rights,
): Promise<HorizonStep> {
  const [plan, config] = await Promise.all([plans.read(id), plans.config()])
  requireRun(plan, run)
  const step = nextStep(plan, config)
  if (step.type === "halt") return { type: "end", text: await wordsForSupervisor(plans, plan, config, step) }
  if (step.type === "work") requireEditable(await plans.workspace.journal.read())
  if (step.type === "work" || step.type === "audit") return childFor(plans, plan, config, step.type, step.feature)
  try {
    await take(plans, plan, config, step, rights)
  } catch (error) {
    if (error instanceof NeedsPermission) return { type: "permission", commands: error.commands }
    throw error
  }
  return step.type === "tell" ? { type: "end", text: askToDecide(plan) } : { type: "again" }
}

/** With no run at work, takes edits that nothing is going to build on out of the tree. */
export async function tidy(plans: PlanStore, id: string) {
  for (;;) {
    const [plan, config] = await Promise.all([plans.read(id), plans.config()])
    const step = nextStep({ ...plan, pause: null }, config)
    if (step.type !== "set-aside" && step.type !== "finish-move") return
    await take(plans, plan, config, step, { env: {}, rules: [] })
  }
}

/** Every step may be taken twice. Its events count only if it is still the one that is due. */
async function take(plans: PlanStore, plan: Plan, config: HorizonConfig, step: OwnStep, rights: Rights) {
  const { id } = plan.setup
  const startedAt = Date.now()
  const events = await eventsOf(plans, plan, config, step, rights)
  const isRecorded = await plans.transact(id, (draft) => {
    if (!isDeepStrictEqual(nextStep({ ...draft.state, pause: null }, config), step)) return false
    draft.append(...events)
    const total = { ...NO_SPEND, ms: Date.now() - startedAt }
    if (step.type === "bind" || step.type === "conclude")
      draft.append({ type: "charged", call: `check-${startedAt}`, feature: null, total })
    return true
  })
  const completed = events.find((event) => event.type === "feature-completed")
  if (!isRecorded || !completed) return
  const work = featureKey(id, completed.feature)
  await plans.workspace.journal.transact(async (draft) => {
    draft.append({ type: "work-left", work, undone: [] })
    await deferQuestions(plans.workspace, draft)
  })
}

async function eventsOf(
  plans: PlanStore,
  plan: Plan,
  config: HorizonConfig,
  step: OwnStep,
  rights: Rights,
): Promise<PlanEvent[]> {
  if (step.type === "finish-move") return plan.move ? finishMove(plans, plan, plan.move) : []
  if (step.type === "pause")
    return [{ type: "paused", pause: { kind: step.kind, reason: step.reason, at: Date.now() } }]
  if (step.feature === FINAL) {
    const evidence = await bindFinal(plans, plan, rights)
    if (step.type === "bind") return [{ type: "bound", feature: FINAL, evidence, edits: [] }]
    const built = plan.features.flatMap(({ status, edits }) => (status === "completed" ? edits : []))
    return [
      evidence.result === "good" && !(await changedSince(plans.workspace, plan.final.evidence, evidence, built))
        ? { type: "completed", at: new Date().toISOString(), evidence }
        : { type: "final-lapsed", evidence },
    ]
  }
  const one = requireFeature(plan, step.feature)
  const feature = one.id
  const failed = (reason: string, givesUp = false): PlanEvent => ({
    type: "attempt-failed",
    feature,
    reason,
    stuck: givesUp || one.attempts.length - one.forgiven >= config.attempts,
  })
  switch (step.type) {
    case "begin":
      return [{ type: "attempt-started", feature }]
    case "ask-for-tests":
      return [{ type: "tests-asked", feature, gaps: step.gaps }]
    case "tell":
      return [{ type: "told", feature }]
    case "fail":
      if (!openAttempt(one)?.evidence) await archiveTraces(plans, plan.setup.id, openAttempt(one)?.workers ?? [])
      return [failed(step.reason)]
    case "set-aside":
      return [{ type: "moving", move: await planMove(plans, plan, one, "aside") }]
    case "bring-back": {
      const move = await planMove(plans, plan, one, "back")
      if (move.conflicts.length === 0) return [{ type: "moving", move }]
      const reason = `Its edits could not be brought back, because ${some(move.conflicts)} changed in the same lines.`
      return [...(openAttempt(one) ? [failed(reason)] : []), { type: "reopened", feature, fresh: true }]
    }
    default: {
      // The audit took time, so `conclude` too asks the ledger about the files as they are now.
      const { evidence, edits, steps, givesUp } = await bindFeature(plans, plan, one, rights)
      const audited = openAttempt(one)?.evidence
      if (
        step.type === "conclude" &&
        evidence.result === "good" &&
        !(await changedSince(plans.workspace, audited, evidence, one.edits))
      )
        return [{ type: "feature-completed", feature, evidence, edits, steps }]
      return [
        { type: "bound", feature, evidence, edits },
        ...(evidence.result === "bad" ? [failed(evidence.text, givesUp !== null)] : []),
      ]
    }
  }
}

async function childFor(
  plans: PlanStore,
  plan: Plan,
  config: HorizonConfig,
  task: "work" | "audit",
  id: string,
): Promise<ChildStep> {
  const feature = findFeature(plan, id)
  const role = task === "work" ? "worker" : "auditor"
  if (feature && task === "audit") await plans.thaw(plan.setup.id, feature.edits)
  const briefOf = (one: Feature) =>
    task === "work" ? workerBrief(plan, one) : auditorBrief(plans.workspace, plan, one)
  return {
    type: "child",
    role,
    feature: id,
    title: `Horizon ${role}: ${feature ? `${id} ${feature.name}` : "final audit"}`,
    prompt: feature ? await briefOf(feature) : finalBrief(plan),
    model: config.models[role] ?? null,
    ...leftOf(
      [sinceGrant(plan), config.planBudget],
      [feature?.attempts.at(-1)?.spent ?? NO_SPEND, config.attemptBudget],
    ),
  }
}

function askToDecide(plan: Plan) {
  const stuck = plan.features.filter(({ status }) => status === "stuck")
  return paragraphs(
    ...stuck.map(
      (one) =>
        `Feature ${one.id} (${one.name}) is stuck, and its edits are set aside. The last failure:\n${abridged(obstacleOf(one) ?? "", 3000)}`,
    ),
    "Decide: replace it with smaller features (horizon_plan write, naming it under dropped), or block it with evidence (horizon_feature block). Then call run again.",
  )
}

async function wordsForSupervisor(plans: PlanStore, plan: Plan, config: HorizonConfig, { why }: Halt) {
  const view = viewOf(plan, config, false)
  const report = renderReport(view)
  const file = await plans.writeFile(plan.setup.id, "report.md", report)
  const told = {
    completed: `${abridged(report, 20_000)}\nThe report is in ${file}. Sum it up for the user.`,
    blocked: `${abridged(report, 20_000)}\nNothing more can run. Tell the user what is done and what they must do.`,
    stuck: askToDecide(plan),
    unplanned: "Write its features with horizon_plan write.",
    final: "Add features that mend this (horizon_plan write), then call run again.",
    approval: "Tell the user, who approves in the Horizon view or with `parallax horizon approve`. Then end your turn.",
    paused: WHEN_PAUSED,
  }[why]
  return why === "completed" || why === "blocked" ? told : paragraphs(headline(view), told)
}

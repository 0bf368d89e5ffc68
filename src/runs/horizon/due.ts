// What a run of the plan does next: which features have a step to take, or what to tell the supervisor.
import { firstLine, paragraphs } from "../../base/words"
import { unsavedPaths } from "../../core/write/unsaved-paths"
import type { Plan } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import type { DueWork } from "../../protocol/horizon-requests"
import { abridged } from "./briefs"
import { requireRun } from "./conduct"
import { holdsOf } from "./features"
import { type Halt, nextOf } from "./next"
import { reportPage } from "./pages"
import { describeOutcome, headline, obstacleOf } from "./report"
import type { PlanStore } from "./store"
import { viewOf } from "./view"

export const WHEN_PAUSED = "Tell the user, and end your turn. Call run again only when they ask you to go on."

/** The user's files must rest this long before a feature that waits for them is checked again. */
const REST_MS = 1500

const lastLooks = new WeakMap<PlanStore, { at: number; tree: string }>()

export async function dueWork(plans: PlanStore, { id, run }: { id: string; run: string }): Promise<DueWork> {
  const [plan, config] = await Promise.all([plans.read(id), plans.config()])
  requireRun(plan, run)
  if (await endHolds(plans, plan)) return { type: "again" }
  const next = nextOf(plan, config)
  switch (next.type) {
    case "steps":
      return { type: "features", features: next.steps.map(({ feature }) => feature) }
    case "pause": {
      const pause = { kind: next.kind, reason: next.reason, at: Date.now() }
      await plans.transact(id, (draft) => draft.append({ type: "paused", pause }))
      return { type: "again" }
    }
    case "tell":
      await plans.transact(id, (draft) => next.features.forEach((feature) => draft.append({ type: "told", feature })))
      return { type: "end", text: askToDecide(plan) }
    case "halt": {
      const text = wordsForSupervisor(plans, plan, config, next)
      if (next.why === "held") return { type: "wait", text, notice: firstLine(viewOf(plan, config, true).detail) }
      await writeReport(plans, plan, config)
      return { type: "end", text }
    }
  }
}

export const writeReport = (plans: PlanStore, plan: Plan, config: HorizonConfig) =>
  plans.writeFile(plan.setup.id, "report.md", reportPage(viewOf(plan, config, false)))

/** Says whether any feature has stopped waiting. */
async function endHolds(plans: PlanStore, plan: Plan) {
  const holds = holdsOf(plan)
  const last = lastLooks.get(plans)
  if (holds.length === 0 || plan.pause || (last && Date.now() - last.at < REST_MS)) return false
  const [{ tree }, typedIn] = await Promise.all([plans.workspace.store.snapshot(), unsavedPaths(plans.workspace)])
  lastLooks.set(plans, { at: Date.now(), tree })
  const over = holds.filter((hold) =>
    hold.unsaved.length > 0
      ? !hold.unsaved.some((path) => typedIn.has(path))
      : tree !== hold.tree && tree === last?.tree,
  )
  if (over.length > 0)
    await plans.transact(plan.setup.id, (draft) =>
      over.forEach(({ feature }) => draft.append({ type: "let-go", feature })),
    )
  return over.length > 0
}

function askToDecide(plan: Plan) {
  const stuck = plan.features.filter(({ status }) => status === "stuck")
  return paragraphs(
    ...stuck.map(
      (one) =>
        `Feature ${one.id} (${one.name}) is stuck, and none of it has landed. The last failure:\n${abridged(obstacleOf(one) ?? "", 3000)}`,
    ),
    "Decide: replace it with smaller features (horizon_plan write, naming it under dropped), or block it with evidence (horizon_feature block). Then call run again.",
  )
}

function wordsForSupervisor(plans: PlanStore, plan: Plan, config: HorizonConfig, { why }: Halt) {
  const view = viewOf(plan, config, false)
  const report = describeOutcome(view)
  const file = plans.pathOf(plan.setup.id, "report.md")
  const told = {
    completed: `${abridged(report, 20_000)}\nThe report is in ${file}. Sum it up for the user.`,
    blocked: `${abridged(report, 20_000)}\nNothing more can run. Tell the user what is done and what they must do.`,
    stuck: askToDecide(plan),
    unplanned: "Write its features with horizon_plan write.",
    final: "Add features that mend this (horizon_plan write), then call run again.",
    approval: "Tell the user, who approves in the Horizon view or with `parallax horizon approve`. Then end your turn.",
    paused: WHEN_PAUSED,
    held: WHEN_PAUSED,
    abandoned: "Tell the user, and end your turn.",
  }[why]
  return why === "completed" || why === "blocked" ? told : paragraphs(headline(view), told)
}

import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { paragraphs } from "../../base/words"
import { discoverChecks } from "../../core/checks/discover"
import { treeFiles } from "../../core/checks/tree-files"
import { requireConfig } from "../../core/config/parse"
import { observe } from "../../core/tracking/observe"
import { type Audit, AUDITOR, type Evidence, type Plan, SUPERVISOR } from "../../protocol/horizon"
import { Autonomy } from "../../protocol/horizon-config"
import { type HorizonArgs, Outline } from "../../protocol/horizon-tools"
import type { Params } from "../../protocol/requests"
import { abridged } from "./briefs"
import { tidy } from "./conduct"
import { isOver, requireFeature, scrutinyOf } from "./features"
import { writingOf } from "./outline"
import { describeFeatures, describeNotes, describePlan, headline } from "./report"
import { isRunning, type PlanStore, supervised, supervisedBy } from "./store"
import { viewOf } from "./view"

const PASS_MARK = 75

function need<T>(value: T | undefined, name: string, action: string): T {
  if (value !== undefined) return value
  throw new ParallaxError(`Refused: ${action} needs "${name}". Call again with it.`, "INVALID_INPUT")
}

function requireAgent(agent: string, ...allowed: string[]) {
  if (!allowed.includes(agent)) throw new ParallaxError(`Refused: only the ${SUPERVISOR} agent can do that.`)
}

export function requireIdle(plan: Plan) {
  if (isRunning(plan))
    throw new ParallaxError(`Plan ${plan.setup.id} is running. Pause it first, and let it stop.`, "CONFLICT")
}

/** Marks the folder as used, and reads the config as the user has it now. */
export async function prepare({ workspace }: PlanStore) {
  await workspace.store.snapshot()
  await workspace.ensureStateFolder()
  return workspace.journal.transact(async (draft) => {
    const { seen } = await observe(workspace, draft)
    const config = requireConfig(draft.state.config.trusted)
    const autonomy = (await workspace.imported.autonomy(draft.state.config.trusted)) ?? config.horizon.autonomy
    return { tree: seen.tree, config: { ...config, horizon: { ...config.horizon, autonomy } } }
  })
}

/** A kill may have cut a landing off, and nothing is decided about a feature that is half written. */
export async function finishWrites(plans: PlanStore, id: string) {
  if (!isRunning(await plans.find(id))) await tidy(plans, id)
}

export function requireOpen({ setup: { id }, completedAt, abandonedAt }: Plan) {
  if (completedAt || abandonedAt)
    throw new ParallaxError(`Plan ${id} is ${abandonedAt ? "abandoned" : "completed"}. Start a new one for more work.`)
}

export async function writePlan(plans: PlanStore, id: string, outline: Outline) {
  await finishWrites(plans, id)
  await plans.transact(id, (draft) => {
    requireIdle(draft.state)
    requireOpen(draft.state)
    draft.append(writingOf(draft.state, outline))
  })
}

/** A new plan would get around this one's pause, approvals and budget. */
const isUnderWaySince = (
  { completedAt, abandonedAt, started, pause, continuations, restedAt, setup }: Plan,
  askedAt: number,
) =>
  !completedAt &&
  (started || pause !== null || continuations > 0) &&
  askedAt <= Math.max(Date.parse(setup.at), restedAt, pause?.at ?? 0, Date.parse(abandonedAt ?? setup.at))

async function init(plans: PlanStore, { session, request, args, askedAt = Infinity }: Params<"horizonPlan">) {
  const goal = need(args.goal, "goal", "init")
  const { tree, config } = await prepare(plans)
  const asked = args.autonomy === "manual" ? "supervised" : args.autonomy
  // A model may ask for more approvals than the user's config does, and never for fewer.
  const strictest = Autonomy.options.findLast((level) => level === asked || level === config.horizon.autonomy)
  const own = supervisedBy(await plans.all(), session)
  // A person may have started this plan already, with an autonomy of their choice.
  const isBegun = own?.features.length === 0 && own.continuations > 0 && !own.abandonedAt
  if (own && !isBegun && isUnderWaySince(own, askedAt))
    throw new ParallaxError(
      `Refused: plan ${own.setup.id} is unfinished, and only the user can ask for another. Change it with action "write", or tell them where it stands.`,
      "ESCALATE",
    )
  const id = isBegun ? own.setup.id : digest([plans.workspace.root, session, request], 8)
  await plans.create(id, goal, strictest ?? "full")
  await plans.transact(id, (draft) => draft.append(supervised(session)))
  const { advice } = await discoverChecks(await treeFiles(plans.workspace.store, tree), [], config.checks)
  return paragraphs(
    `Plan ${id} is started, with autonomy ${(await plans.read(id)).setup.autonomy}. Write its features with action "write".`,
    advice &&
      `No feature can complete without a check, so the first one must add it, and all others depend on that one. ${advice}`,
  )
}

export async function planTool(plans: PlanStore, params: Params<"horizonPlan">): Promise<string | null> {
  const { session, agent, args } = params
  requireAgent(agent, SUPERVISOR)
  if (args.action === "run") return null
  if (args.action === "init") return init(plans, params)
  const config = await plans.config()
  const view = (plan: Plan) => viewOf(plan, config, isRunning(plan))
  if (args.action === "list") {
    const lines = (await plans.all()).map((plan) => `${headline(view(plan))}\nGoal: ${abridged(plan.setup.goal, 200)}`)
    return paragraphs(...lines) || "This workspace has no plan."
  }
  const found = await plans.find(args.id, session)
  const { id } = found.setup
  if (args.action !== "write") return describePlan(view(found), true)

  if (!args.milestones?.length)
    throw new ParallaxError(
      'Refused: write needs "milestones", with all of the plan. Call again with them.',
      "INVALID_INPUT",
    )
  await writePlan(plans, id, Outline.parse(args))
  const plan = await plans.transact(id, (draft) => {
    draft.append(supervised(session))
    return draft.state
  })
  return paragraphs(
    `Plan ${id} is written.`,
    ...describeFeatures(plan),
    view(plan).budget,
    'Start it with action "run".',
  )
}

function auditOf(args: HorizonArgs<"horizon_feature">, { protocol, verification }: Evidence, isFinal: boolean): Audit {
  const verdict = need(args.verdict, "verdict", "audit")
  const summary = need(args.summary, "summary", "audit")
  if (!args.scores) return { verdict, summary, score: null }
  const { correctness, design, edgeCases, userView } = args.scores
  // The final check has no worker whose protocol could be judged.
  const fromEvidence = 15 * (isFinal ? 100 : protocol) + 25 * verification
  const score = Math.floor((fromEvidence + 25 * correctness + 15 * design + 10 * edgeCases + 10 * userView) / 100)
  if (score >= PASS_MARK || verdict === "corrective") return { verdict, summary, score }
  return { verdict: "corrective", summary: `It scores ${score}, below ${PASS_MARK}. ${summary}`, score }
}

async function audit(plans: PlanStore, { session, agent, args }: Params<"horizonFeature">) {
  requireAgent(agent, SUPERVISOR, AUDITOR)
  const seatIn = ({ children }: Plan) => children.find((child) => child.role === "auditor" && child.session === session)
  const seated = (await plans.all()).find(seatIn)
  if (!seated)
    throw new ParallaxError(
      "Refused: only the auditor that Horizon started for a feature can audit it. Call horizon_plan run.",
    )
  return plans.transact(seated.setup.id, (draft) => {
    const feature = seatIn(draft.state)?.feature
    const scrutiny = feature === args.id ? scrutinyOf(draft.state, feature) : undefined
    if (!feature || !scrutiny?.evidence)
      throw new ParallaxError(`Refused: you are auditing "${feature}". Call again with that id.`, "INVALID_INPUT")
    const given = scrutiny.audit ?? auditOf(args, scrutiny.evidence, scrutiny === draft.state.final)
    if (!scrutiny.audit) draft.append({ type: "audited", feature, audit: given })
    return `Recorded: ${given.verdict}${given.score === null ? "" : `, ${given.score} of 100`}. End with one line.`
  })
}

export async function featureTool(plans: PlanStore, params: Params<"horizonFeature">): Promise<string> {
  const { session, agent, args } = params
  if (args.action === "audit") return audit(plans, params)
  requireAgent(agent, SUPERVISOR)
  const plan = await plans.find(args.plan, session)
  const { id } = plan.setup
  if (args.action === "receipt") {
    const bound = requireFeature(plan, args.id).attempts.at(-1)?.evidence?.text
    return `Horizon binds each worker's receipt itself, during run. ${bound ?? `${args.id} has none yet.`}`
  }
  await finishWrites(plans, id)
  return plans.transact(id, (draft) => {
    requireIdle(draft.state)
    requireOpen(draft.state)
    const feature = requireFeature(draft.state, args.id)
    if (args.action === "unblock") {
      if (feature.status === "blocked") draft.append({ type: "reopened", feature: feature.id, fresh: false })
      return `${feature.id} is ${requireFeature(draft.state, args.id).status}.`
    }
    if (isOver(feature) || feature.status === "flagged")
      throw new ParallaxError(`Refused: ${feature.id} is ${feature.status}, and cannot be blocked.`)
    const blocker = { kind: need(args.kind, "kind", "block"), evidence: need(args.evidence, "evidence", "block") }
    draft.append({ type: "blocked", feature: feature.id, blocker })
    return `${feature.id} is blocked. Call horizon_plan run, so that independent features go on.`
  })
}

export async function noteTool(plans: PlanStore, params: Params<"horizonNote">): Promise<string> {
  const { session, request, agent, args } = params
  requireAgent(agent, SUPERVISOR)
  const { action, plan: asked, ...fields } = args
  const plan = await plans.find(asked, session)
  const { id } = plan.setup
  if (action === "list")
    return describeNotes({ ...plan, notes: plan.notes.filter(({ kind }) => kind === (fields.kind ?? kind)) })
  const [kind, text] = [need(fields.kind, "kind", "add"), need(fields.text, "text", "add")]
  const feature = fields.feature ?? null
  // Research comes before the features are written.
  if (feature !== null && plan.features.length > 0) requireFeature(plan, feature)
  if (kind === "skill")
    await plans.writeFile(id, join("skills", need(fields.name, "name", "a skill"), "SKILL.md"), `${text}\n`)
  const note = { ...fields, kind, text, feature, request: `${session}:${request}`, at: new Date().toISOString() }
  await plans.transact(id, (draft) => draft.append({ type: "noted", note }))
  return "Noted."
}

import { randomBytes } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { some } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { unsavedPaths } from "../../core/write/unsaved-paths"
import type { Feature, Plan, PlanEvent, PlanView } from "../../protocol/horizon"
import { type Autonomy, HorizonConfig } from "../../protocol/horizon-config"
import { planLimitReached } from "./budget"
import { tidy } from "./conduct"
import { approvalUnit, findFeature, isActive, isOver, requireFeature } from "./features"
import { planMove } from "./moves"
import { outlineOf } from "./outline"
import { parseOutline } from "./outline-text"
import { paused } from "./runs"
import { isRunning, PlanStore } from "./store"
import { prepare, requireIdle, writePlan } from "./tools"
import { viewOf } from "./view"

const WANTED: PlanEvent = { type: "wanted" }

/** What a person sees of Horizon's plans and does with them. No agent can reach it. */
export class Horizon {
  readonly plans: PlanStore

  constructor(private readonly workspace: Workspace) {
    this.plans = new PlanStore(workspace)
  }

  watch(listener: () => void) {
    return this.plans.watch(listener)
  }

  /** Newest first. */
  async list(): Promise<PlanView[]> {
    return Promise.all((await this.plans.all()).map((plan) => this.viewOf(plan)))
  }

  /** Without an id, the newest. */
  async view(id?: string): Promise<PlanView> {
    return this.viewOf(await this.plans.find(id ?? (await this.plans.all())[0]?.setup.id))
  }

  async start(goal: string, autonomy?: Autonomy) {
    if (!goal.trim())
      throw new ParallaxError("The goal is blank. Say what should be true when the work is done.", "INVALID_INPUT")
    const { config } = await prepare(this.plans)
    const id = randomBytes(4).toString("hex")
    await this.plans.create(id, goal.trim(), autonomy ?? config.horizon.autonomy)
    await this.decide(id, () => [WANTED])
    return id
  }

  pause(id: string) {
    return this.decide(id, () => [paused({ kind: "person", reason: "A person paused it." })])
  }

  /** After a budget has run out, this grants the same budget again. */
  resume(id: string) {
    return this.decide(id, () => [{ type: "resumed", by: "person" }, WANTED])
  }

  /** As `resume`, but it grants no budget: a plan that has none left stays paused. */
  async proceed(id: string) {
    const { config } = await prepare(this.plans)
    await this.decide(id, (plan) => {
      if (plan.pause?.kind !== "budget") return [{ type: "resumed", by: "person" }, WANTED]
      return planLimitReached(plan, config.horizon) ? [] : [{ type: "resumed", by: "message" }, WANTED]
    })
  }

  /** `subject` is a milestone's or a feature's id. Without it, what the plan waits for. Returns the features approved. */
  async approve(id: string, subject?: string) {
    const { plan, awaitingApproval } = await this.view(id)
    // A feature may have been given a milestone's id.
    const isFeature = plan.setup.autonomy === "supervised" && findFeature(plan, subject ?? "")
    const inMilestone = isFeature ? [] : plan.features.filter(({ milestone }) => milestone === subject)
    const named = () => (inMilestone.length > 0 ? inMilestone : approvalUnit(plan, requireFeature(plan, subject ?? "")))
    const features = subject === undefined ? awaitingApproval : named().map((one) => one.id)
    if (features.length === 0 || plan.setup.autonomy === "full")
      throw new ParallaxError(`Nothing in plan ${id} waits for approval.`)
    await this.decide(id, () => [{ type: "approved", features }, WANTED])
    return features
  }

  /** Accepts a flagged feature's findings. Its edits then come back, and are checked and audited. */
  async accept(id: string, feature: string, reason: string) {
    if (!reason.trim()) throw new ParallaxError("Give a reason: it is recorded with the decision.", "INVALID_INPUT")
    const flagged = (plan: Plan) => requireStatus(plan, feature, "accepted", ({ status }) => status === "flagged")
    const findings = flagged(await this.plans.read(id)).attempts.at(-1)?.evidence?.blocking ?? []
    const ruling = { at: new Date().toISOString(), accepted: true, reason: reason.trim() }
    await this.workspace.journal.transact((draft) => {
      for (const finding of findings) draft.append({ type: "finding-ruled", finding: finding.id, ruling })
    })
    await this.decide(id, (plan) => [{ type: "findings-accepted", feature: flagged(plan).id, reason }, WANTED])
  }

  /** Starts the feature again, without what was set aside. */
  retry(id: string, feature: string) {
    return this.decide(id, (plan) => {
      requireStatus(plan, feature, "retried", ({ status }) =>
        ["flagged", "stuck", "blocked", "skipped"].includes(status),
      )
      return [{ type: "reopened", feature, fresh: true }, WANTED]
    })
  }

  /** Goes on from what was set aside. */
  unblock(id: string, feature: string) {
    return this.decide(id, (plan) => {
      requireStatus(plan, feature, "unblocked", ({ status }) => status === "blocked")
      return [{ type: "reopened", feature, fresh: false }, WANTED]
    })
  }

  async skip(id: string, feature: string, reason = "A person skipped it.") {
    await this.decide(id, (plan) => {
      const one = requireStatus(plan, feature, "skipped", (one) => !isOver(one))
      if (isActive(one) || one.where === "tree") requireIdle(plan)
      return [{ type: "skipped", feature, reason }, WANTED]
    })
    if (!isRunning(await this.plans.read(id))) await tidy(this.plans, id)
  }

  /** Takes a completed feature's edits out of the files, or changes nothing if later edits overlap them. */
  async revert(id: string, feature: string) {
    await tidy(this.plans, (await this.idle(id)).setup.id)
    const plan = await this.idle(id)
    const one = requireStatus(plan, feature, "reverted", ({ status }) => status === "completed")
    if (plan.origin?.completed.includes(feature))
      throw new ParallaxError(`parallax-opencode kept no edits of ${feature}. Revert them with git.`, "UNSUPPORTED")
    const move = await planMove(this.plans, plan, one, "revert")
    if (move.conflicts.length > 0)
      throw new ParallaxError(
        `Nothing was reverted: later edits overlap those of ${feature} in ${some(move.conflicts)}. Revert or undo them first.`,
        "CONFLICT",
      )
    const unsaved = await unsavedPaths(this.workspace)
    const typedIn = move.writes.find(({ path }) => unsaved.has(path))
    if (typedIn)
      throw new ParallaxError(`Nothing was reverted: ${typedIn.path} has unsaved changes. Save it first.`, "CONFLICT")
    await this.plans.transact(id, (draft) => {
      requireIdle(draft.state)
      draft.append({ type: "moving", move })
    })
    await tidy(this.plans, id)
  }

  /** A feature's edits, with both sides ready for `Engine.readBlob`. */
  async editsOf(id: string, feature: string) {
    const { edits } = requireFeature(await this.plans.read(id), feature)
    await this.plans.thaw(id, edits)
    return edits
  }

  async outline(id: string) {
    return `${JSON.stringify(outlineOf(await this.plans.find(id)), null, 2)}\n`
  }

  /** Takes the text of `outline`, as a person has edited it. */
  async edit(id: string, text: string) {
    await writePlan(this.plans, id, parseOutline(await this.plans.find(id), text))
  }

  private async idle(id: string) {
    const plan = await this.plans.find(id)
    requireIdle(plan)
    return plan
  }

  private async viewOf(plan: Plan) {
    // A broken config is reported wherever work would begin, and must not hide the plans.
    return viewOf(plan, await this.plans.config().catch(() => HorizonConfig.parse({})), isRunning(plan))
  }

  private async decide(id: string, eventsOf: (plan: Plan) => PlanEvent[]) {
    await this.plans.find(id)
    await this.plans.transact(id, (draft) => {
      if (draft.state.completedAt) throw new ParallaxError(`Plan ${id} is completed. Start a new one for more work.`)
      draft.append(...eventsOf(draft.state))
    })
  }
}

function requireStatus(plan: Plan, id: string, action: string, allows: (feature: Feature) => boolean) {
  const feature = requireFeature(plan, id)
  if (allows(feature)) return feature
  throw new ParallaxError(`${id} is ${feature.status}, so it cannot be ${action}.`)
}

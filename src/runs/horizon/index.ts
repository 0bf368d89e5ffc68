import { randomBytes } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { some } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { unsavedPaths } from "../../core/write/unsaved-paths"
import type { Feature, Plan, PlanEvent, PlanView } from "../../protocol/horizon"
import { type Autonomy, HorizonConfig } from "../../protocol/horizon-config"
import { planLimitReached } from "./budget"
import { tidy } from "./conduct"
import { Copies } from "./copies"
import { writeReport } from "./due"
import { approvalUnit, findFeature, isActive, isOver, requireFeature } from "./features"
import { planRemoval } from "./moves"
import { outlineOf } from "./outline"
import { parseOutline } from "./outline-text"
import { paused, wanted } from "./runs"
import { isRunning, PlanStore } from "./store"
import { finishWrites, prepare, requireIdle, requireOpen, writePlan } from "./tools"
import { viewOf } from "./view"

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
    await this.decide(id, () => [wanted()])
    return id
  }

  pause(id: string) {
    return this.decide(id, () => [paused({ kind: "person", reason: "A person paused it." })])
  }

  /** After a budget has run out, this grants the same budget again. */
  resume(id: string) {
    return this.decide(id, () => [{ type: "resumed", by: "person" }, wanted()])
  }

  /** As `resume`, but it grants no budget: a plan that has none left stays paused. */
  async proceed(id: string) {
    const { config } = await prepare(this.plans)
    await this.decide(id, (plan) => {
      if (plan.pause?.kind !== "budget") return [{ type: "resumed", by: "person" }, wanted()]
      return planLimitReached(plan, config.horizon) ? [] : [{ type: "resumed", by: "message" }, wanted()]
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
    await this.decide(id, () => [{ type: "approved", features }, wanted()])
    return features
  }

  /** Accepts a flagged feature's findings. It is then checked and audited, and lands. */
  async accept(id: string, feature: string, reason: string) {
    if (!reason.trim()) throw new ParallaxError("Give a reason: it is recorded with the decision.", "INVALID_INPUT")
    const flagged = (plan: Plan) => requireStatus(plan, feature, "accepted", ({ status }) => status === "flagged")
    await this.decide(id, (plan) => [
      { type: "findings-accepted", feature: flagged(plan).id, reason: reason.trim() },
      wanted(),
    ])
  }

  /** Starts the feature again, without its edits. */
  retry(id: string, feature: string) {
    return this.decide(id, (plan) => {
      requireStatus(plan, feature, "retried", ({ status }) =>
        ["flagged", "stuck", "blocked", "waiting", "skipped", "reverted"].includes(status),
      )
      return [{ type: "reopened", feature, fresh: true }, wanted()]
    })
  }

  /** Goes on from its edits so far. Its workers read `note`. */
  unblock(id: string, feature: string, note = "") {
    return this.decide(id, (plan) => {
      requireStatus(plan, feature, "unblocked", ({ status }) => status === "blocked")
      return [{ type: "reopened", feature, fresh: false, note: note.trim() || undefined }, wanted()]
    })
  }

  async skip(id: string, feature: string, reason = "A person skipped it.") {
    await this.decide(id, (plan) => {
      const one = requireStatus(plan, feature, "skipped", (one) => !isOver(one))
      if (isActive(one)) requireIdle(plan)
      return [{ type: "skipped", feature, reason }, wanted()]
    })
  }

  /** Ends the plan for good. What has landed stays, and the other features' edits can still be read. */
  async abandon(id: string) {
    await this.decide(id, () => [{ type: "abandoned", at: new Date().toISOString() }])
    // A run removes them itself, once its workers have stopped.
    if (!isRunning(await this.plans.read(id))) await new Copies(this.plans, id).remove()
  }

  /** Takes a completed feature's edits out of the files, or changes nothing if later edits overlap them. */
  async revert(id: string, feature: string) {
    await tidy(this.plans, (await this.idle(id)).setup.id)
    const plan = await this.idle(id)
    const one = requireStatus(plan, feature, "reverted", ({ status }) => status === "completed")
    if (plan.origin?.completed.includes(feature))
      throw new ParallaxError(`parallax-opencode kept no edits of ${feature}. Revert them with git.`, "UNSUPPORTED")
    const move = await planRemoval(this.plans, plan, one, "revert")
    if (move.conflicts.length > 0)
      throw new ParallaxError(
        `Nothing was reverted: later edits overlap those of ${one.name} in ${some(move.conflicts)}. Revert or undo them first.`,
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
    await this.renewReport(id)
  }

  /** A feature's edits, as far as its worker has got, with both sides ready for `Engine.readBlob`. */
  async editsOf(id: string, feature: string) {
    const plan = await this.plans.read(id)
    return new Copies(this.plans, id).editsOf(plan, requireFeature(plan, feature).id)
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
    return viewOf(plan, await this.config(), isRunning(plan))
  }

  private async decide(id: string, eventsOf: (plan: Plan) => PlanEvent[]) {
    if ((await this.plans.find(id)).move) await finishWrites(this.plans, id)
    await this.plans.transact(id, (draft) => {
      requireOpen(draft.state)
      draft.append(...eventsOf(draft.state))
    })
    await this.renewReport(id)
  }

  private async renewReport(id: string) {
    const plan = await this.plans.read(id)
    if (plan.started) await writeReport(this.plans, plan, await this.config())
  }

  /** A broken config is reported wherever work would begin, and must not hide the plans. */
  private config() {
    return this.plans.config().catch(() => HorizonConfig.parse({}))
  }
}

function requireStatus(plan: Plan, id: string, action: string, allows: (feature: Feature) => boolean) {
  const feature = requireFeature(plan, id)
  if (allows(feature)) return feature
  throw new ParallaxError(`${feature.name} is ${feature.status}, so it cannot be ${action}.`)
}

import { realpath } from "node:fs/promises"
import { join, relative } from "node:path"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import type { Workspace } from "../../core/journal/workspace"
import { fileNameFor } from "../../core/store/paths"
import type { PlanEvent } from "../../protocol/horizon"
import { Index07, Lease } from "./old-plans"
import { oldReceipts } from "./receipts"
import { namesIn, oldJson, statOf } from "./files"
import { configWithOldAutonomy, horizonConfig07 } from "./horizon-config"
import { eventsOf } from "./plan-events"
import { type OldPlan, readNotes, readPlan07, readPlan10 } from "./plan-files"

/** `unplaced` names no folder that exists, and nothing ties it to this one. It is listed nowhere, and opens by its id. */
type Place = "here" | "elsewhere" | "unplaced"

interface Found {
  plan: OldPlan
  place: Place
}

/** The predecessor's plans, as Horizon sees them until someone acts on one. */
export class OldPlans {
  private readonly folder: string
  /** Horizon lists its plans at every step, so a file is read again only when it has changed. */
  private readonly known = new Map<string, { changedAt: number; found: Promise<Found | undefined> }>()
  private formerRoots: Promise<Set<string>> | undefined

  constructor(private readonly workspace: Workspace) {
    this.folder = join(workspace.paths.home, "horizon")
  }

  async all() {
    const found = (await this.scan()).filter(({ place }) => place !== "elsewhere")
    return Promise.all(
      found.map(async ({ plan, place }) => ({ events: await this.eventsOf(plan, false), isListed: place === "here" })),
    )
  }

  /** The first events of the plan's own log. There are none if `id` is no old plan's. */
  async takeUp(id: string): Promise<PlanEvent[]> {
    const plan = await this.named(id)
    if (!plan) return []
    if (((await oldJson(join(plan.folder, "autopilot.lock"), Lease))?.expiresAt ?? 0) > Date.now()) {
      throw new ParallaxError(
        `parallax-opencode is still running plan ${plan.id}. Close that OpenCode, and try again in 30 seconds.`,
        "CONFLICT",
      )
    }
    return this.eventsOf(plan, true)
  }

  /** A folder of its own keeps our files from ever landing among the old ones. */
  private idOf({ version, id }: OldPlan) {
    return digest([this.workspace.root, version, id], 8)
  }

  private async named(id: string) {
    const isIt = ({ plan, place }: Found) => place !== "elsewhere" && [plan.id, this.idOf(plan)].includes(id)
    return (await this.scan()).find(isIt)?.plan
  }

  private async eventsOf(plan: OldPlan, takenUp: boolean) {
    const { root, paths, journal } = this.workspace
    // A broken config is reported wherever work would begin, and must not hide the plans.
    const config = configWithOldAutonomy(paths.home, (await journal.read()).config.trusted)
    const autonomy = await config.then(
      ({ horizon }) => horizon.autonomy,
      (error: unknown) => {
        if (takenUp) throw error
        return "full" as const
      },
    )
    const settings = (plan.version === "0.7.4" && (await horizonConfig07(paths.home).catch(() => null))) || {}
    return eventsOf(plan, { id: this.idOf(plan), root, autonomy, notes: await readNotes(plan), settings, takenUp })
  }

  private async scan(): Promise<Found[]> {
    let index: Promise<{ sessions: Record<string, unknown> } | undefined> | undefined
    const listed = async (id: string) =>
      (await (index ??= oldJson(join(this.folder, "index.json"), Index07)))?.sessions[id]
    const sessions = join(this.folder, "sessions")
    const found = await Promise.all([
      ...(await namesIn(this.folder)).map((id) => this.load(join(this.folder, id), (folder) => readPlan10(folder, id))),
      ...(await namesIn(sessions)).map((id) =>
        this.load(join(sessions, id), async (folder) => readPlan07(folder, id, await listed(id))),
      ),
    ])
    return found.filter((one) => one !== undefined)
  }

  private async load(folder: string, read: (folder: string) => Promise<OldPlan | undefined>) {
    const changedAt = (await statOf(join(folder, "plan.json")))?.mtimeMs
    if (changedAt === undefined) return undefined
    if (this.known.get(folder)?.changedAt !== changedAt) {
      const found = read(folder).then(async (plan) => plan && { plan, place: await this.placeOf(plan) })
      this.known.set(folder, { changedAt, found })
    }
    return this.known.get(folder)?.found
  }

  private async placeOf({ root, sessions }: OldPlan): Promise<Place> {
    const { paths, ledger } = this.workspace
    const real = root && (await realpath(root).catch(() => undefined))
    if (real) return relative(real, this.workspace.root) === "" ? "here" : "elsewhere"
    // The project was moved, or the plan is from before roots were recorded. The project's own old records can tell.
    const traces = sessions
      .map(fileNameFor)
      .flatMap((name) => [`sessions/${name}`, `sessions/${name}.json`, `traces/${name}.json`])
    for (const path of traces) if (await statOf(join(paths.state, path))) return "here"
    this.formerRoots ??= oldReceipts(ledger).then(
      (receipts) => new Set([...receipts.values()].map(({ cwd }) => cwd)),
      () => new Set(),
    )
    return root && (await this.formerRoots).has(root) ? "here" : "unplaced"
  }
}

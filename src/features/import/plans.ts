import { basename, dirname, join, relative, sep } from "node:path"
import { once } from "es-toolkit"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { requireConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { fileNameFor, type Paths } from "../../core/store/paths"
import { PlanEvent } from "../../protocol/horizon"
import { Autonomy } from "../../protocol/horizon-config"
import { OldVersion } from "../../protocol/imported"
import { Collection, type Kind } from "./collection"
import { OldFiles } from "./old-files"
import { Index07, Lease } from "./old-plans"
import { eventsOf } from "./plan-events"
import { type OldPlan, readNotes, readPlan07, readPlan10 } from "./plan-files"
import { receiptsOf07, receiptsOf10 } from "./receipts"
import { oldAutonomy, type Settings } from "./settings"

const ImportedPlan = z.object({
  version: OldVersion,
  id: z.string(),
  folder: z.string(),
  /** `unplaced` names no folder that exists, and nothing ties it to this one. Of one `elsewhere`, no event is kept. */
  place: z.enum(["here", "elsewhere", "unplaced"]),
  events: z.array(PlanEvent),
})
type ImportedPlan = z.infer<typeof ImportedPlan>

/** The folders that the project's old receipts ran in. */
async function formerRootsOf(paths: Paths) {
  const roots = new Set<string | undefined>()
  for (const receipts of [receiptsOf07(paths).read(new OldFiles(), []), receiptsOf10(paths)])
    for await (const receipt of receipts) roots.add(receipt?.cwd)
  return roots
}

function plansOf({ root, paths }: Workspace): Kind<ImportedPlan> {
  const folder10 = join(paths.home, "horizon")
  const folder07 = join(folder10, "sessions")

  async function placeOf(files: OldFiles, plan: OldPlan, formerRoots: () => Promise<Set<string | undefined>>) {
    const real = plan.root && files.realPath(plan.root)
    if (real) return relative(real, root) === "" ? "here" : "elsewhere"
    // The project was moved, or the plan is from before roots were recorded. The project's own old records can tell.
    const records = plan.sessions
      .map(fileNameFor)
      .flatMap((name) => [`sessions/${name}`, `sessions/${name}.json`, `traces/${name}.json`])
    if (records.some((path) => files.exists(join(paths.state, path)))) return "here"
    return plan.root && (await formerRoots()).has(plan.root) ? "here" : "unplaced"
  }

  return {
    name: "plans",
    schema: ImportedPlan,
    find: (files) =>
      [folder10, folder07]
        .flatMap((parent) => files.names(parent).map((id) => join(parent, id)))
        .filter((folder) => files.exists(join(folder, "plan.json"))),
    async *read(files, found) {
      const index = once(() => files.json(join(folder10, "index.json"), Index07))
      const formerRoots = once(() => formerRootsOf(paths))
      for (const folder of found) {
        const id = basename(folder)
        const plan =
          dirname(folder) === folder07
            ? await readPlan07(files, folder, (await index())?.sessions[id])
            : await readPlan10(files, folder)
        if (!plan) continue
        const place = await placeOf(files, plan, formerRoots)
        if (place === "elsewhere") {
          // Its own project names them.
          for (const file of files.unreadable) if (file.startsWith(folder + sep)) files.unreadable.delete(file)
        }
        const events = place === "elsewhere" ? [] : eventsOf(plan, await readNotes(files, plan))
        yield { version: plan.version, id, folder, place, events }
      }
    },
    keyOf: ({ version, id }) => `${version} ${id}`,
  }
}

/** The predecessor's plans, as Horizon sees them until someone acts on one. */
export class OldPlans {
  readonly imported: Collection<ImportedPlan>

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Collection<Settings>,
  ) {
    this.imported = new Collection(workspace, plansOf(workspace))
  }

  async all() {
    const plans = await this.reachable()
    if (plans.length === 0) return []
    // A broken config is reported wherever work would begin, and must not hide the plans.
    const autonomy = await this.configuredAutonomy().catch(() => "full" as const)
    return Promise.all(
      plans.map(async (plan) => ({
        events: await this.logOf(plan, autonomy, false),
        isListed: plan.place === "here",
      })),
    )
  }

  async takeUp(id: string): Promise<PlanEvent[]> {
    const plan = (await this.reachable()).find((one) => this.idOf(one) === id)
    if (!plan) return []
    const lease = await new OldFiles().json(join(plan.folder, "autopilot.lock"), Lease)
    if (lease && lease.expiresAt > Date.now()) {
      throw new ParallaxError(
        `parallax-opencode is still running plan ${plan.id}. Close that OpenCode, and try again in 30 seconds.`,
        "CONFLICT",
      )
    }
    return this.logOf(plan, await this.configuredAutonomy(), true)
  }

  private async reachable() {
    return (await this.imported.all()).filter(({ place }) => place !== "elsewhere")
  }

  /** A folder of its own keeps our files from ever landing among the old ones. */
  private idOf({ version, id }: ImportedPlan) {
    return digest([this.workspace.root, version, id], 8)
  }

  /** An old plan is not sealed, so it cannot ask for fewer approvals than the user's config. */
  private async configuredAutonomy() {
    const { trusted } = (await this.workspace.journal.read()).config
    const { horizon } = requireConfig(trusted)
    return (await oldAutonomy(this.settings, trusted)) ?? horizon.autonomy
  }

  /** Fills in what depends on today's folder and config. */
  private async logOf(plan: ImportedPlan, configured: Autonomy, takenUp: boolean) {
    const [old] = plan.version === "0.7.4" ? await this.settings.all() : []
    return plan.events.map((event): PlanEvent => {
      if (event.type === "inherited")
        return { ...event, origin: { ...event.origin, settings: old?.settings ?? {}, takenUp } }
      if (event.type !== "created") return event
      const autonomy =
        Autonomy.options.findLast((level) => level === event.setup.autonomy || level === configured) ?? configured
      return { ...event, setup: { ...event.setup, id: this.idOf(plan), root: this.workspace.root, autonomy } }
    })
  }
}

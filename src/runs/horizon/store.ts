import { mkdir, readdir, readFile, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { exists, unlessMissing } from "../../base/files/files"
import { watchFile } from "../../base/files/watch"
import { writeWhole } from "../../base/files/write-whole"
import { type Draft, EventLog } from "../../base/log/event-log"
import { isAlive } from "../../base/process/owner"
import { requireConfig } from "../../core/config/parse"
import { Workspace } from "../../core/journal/workspace"
import type { FileEdit } from "../../protocol/content"
import { Plan, PlanEvent } from "../../protocol/horizon"
import type { Autonomy, HorizonConfig } from "../../protocol/horizon-config"
import { hasEnded } from "./features"
import { applyPlanEvent } from "./fold"
import { isHistory } from "./origin"

const ID = /^[0-9a-f]{8}$/

export type PlanDraft = Draft<Plan, PlanEvent>

export const isRunning = ({ runner }: Plan) => runner !== null && isAlive(runner.owner)

export const supervisedBy = (plans: Plan[], session: string | undefined) =>
  plans.filter((plan) => plan.session === session).sort((a, b) => b.supervisedAt - a.supervisedAt)[0]

export const supervised = (session: string): PlanEvent => ({ type: "supervised", session, at: Date.now() })

const originOf = ({ origin }: Plan) => origin && `${origin.version} ${origin.id}`

const isNamed = ({ setup, origin }: Plan, id: string) => setup.id === id || origin?.id === id

const blobsOf = (edits: FileEdit[]) =>
  uniq(edits.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat()))

/** The plans of one workspace. Each has a folder in `~/.parallax/horizon/`, where other programs' files may lie too. */
export class PlanStore {
  private readonly logs = new Map<string, EventLog<Plan, PlanEvent>>()
  private readonly copies = new Map<string, Workspace>()
  /** An empty file for each of this workspace's plans, and one that is written at every event. */
  readonly index: string
  private readonly stamp: string

  constructor(readonly workspace: Workspace) {
    this.index = join(workspace.paths.own, "horizon")
    this.stamp = join(this.index, "changed")
  }

  pathOf(id: string, ...parts: string[]) {
    return join(this.workspace.paths.home, "horizon", id, ...parts)
  }

  /** The workspace of a working copy. It is kept, so that its caches stay warm. */
  workspaceIn(root: string, { grades = true } = {}) {
    const { paths, options } = this.workspace
    const key = `${grades} ${root}`
    const known = this.copies.get(key)
    const workspace =
      known ?? new Workspace(root, { home: paths.home, gradesInBackground: grades && options.gradesInBackground })
    this.copies.set(key, workspace)
    return workspace
  }

  watch(listener: () => void) {
    return watchFile(this.stamp, listener)
  }

  /** An agent's write to config.json does not count, so it cannot raise its own budget. */
  async config(): Promise<HorizonConfig> {
    return requireConfig((await this.workspace.journal.read()).config.trusted).horizon
  }

  /** Newest first, and history last: its dates are not sealed. */
  async all(): Promise<Plan[]> {
    const ids = ((await unlessMissing(readdir(this.index))) ?? []).filter((name) => ID.test(name))
    const plans = await Promise.all(ids.map((id) => this.read(id)))
    // An old plan's id comes from the root, so after a move only its origin shows that it was taken up.
    const takenUp = new Set(plans.map(originOf))
    for (const { plan, isListed } of await this.imported())
      if (isListed && !takenUp.has(originOf(plan))) plans.push(plan)
    return plans
      .filter(({ setup }) => setup.id !== "")
      .sort((a, b) => Number(isHistory(a)) - Number(isHistory(b)) || b.setup.at.localeCompare(a.setup.at))
  }

  async read(id: string) {
    const plan = await this.logOf(id).read()
    return plan.setup.id ? plan : ((await this.findImported(id)) ?? plan)
  }

  /** The plan with this id. Without one: the session's, or else the newest, and an unfinished one before any other. */
  async find(id?: string, session?: string): Promise<Plan> {
    const all = await this.all()
    // What the predecessor left unfinished must not stand in for a plan that was run since.
    const open = (all.every(isHistory) ? all : all.filter((plan) => !isHistory(plan))).filter((plan) => !hasEnded(plan))
    const found = id
      ? (all.find((plan) => isNamed(plan, id)) ?? (await this.findImported(id)))
      : (supervisedBy(all, session) ?? open[0] ?? all[0])
    if (found) return found
    const known = all.map(({ setup }) => setup.id).join(", ")
    throw new ParallaxError(
      known
        ? `This workspace has no plan "${id}". It has ${known}.`
        : "This workspace has no plan yet. Start one with a goal.",
      known ? "INVALID_INPUT" : "INVALID_STATE",
    )
  }

  async create(id: string, goal: string, autonomy: Autonomy) {
    await this.enlist(id)
    const setup = { id, root: this.workspace.root, goal, autonomy, at: new Date().toISOString() }
    await this.transact(id, (draft) => void (draft.state.setup.id || draft.append({ type: "created", setup })))
  }

  transact<T>(id: string, work: (draft: PlanDraft) => T | Promise<T>) {
    return this.logOf(id).transact(async (draft) => {
      const inherited = draft.state.setup.id ? [] : await this.workspace.imported.takeUp(id)
      if (inherited.length > 0) await this.enlist(id)
      for (const event of inherited) draft.append(event)
      return work(draft)
    })
  }

  private async imported() {
    const logs = await this.workspace.imported.plans()
    return logs.map(({ events, isListed }) => ({ plan: events.reduce(applyPlanEvent, Plan.parse({})), isListed }))
  }

  private async findImported(id: string) {
    return (await this.imported()).find(({ plan }) => isNamed(plan, id))?.plan
  }

  private async enlist(id: string) {
    await mkdir(this.index, { recursive: true, mode: 0o700 })
    await writeFile(join(this.index, id), "")
  }

  async writeFile(id: string, path: string, content: string | Buffer) {
    const file = this.pathOf(id, path)
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await writeWhole(file, content, { mode: 0o600 })
    return file
  }

  /** Copies both sides of these edits into the plan's folder, where pruning the snapshots cannot take them. */
  async keep(id: string, edits: FileEdit[]) {
    for (const [blob, bytes] of await this.workspace.store.find(blobsOf(edits))) {
      if (!(await exists(this.pathOf(id, "versions", blob)))) await this.writeFile(id, join("versions", blob), bytes)
    }
  }

  /** Puts what `keep` copied back into the snapshot store. */
  async thaw(id: string, edits: FileEdit[]) {
    for (const blob of blobsOf(edits)) {
      const bytes = await unlessMissing(readFile(this.pathOf(id, "versions", blob)))
      if (bytes) await this.workspace.store.write(bytes)
    }
  }

  private logOf(id: string) {
    if (!ID.test(id)) throw new ParallaxError(`"${id}" is not a plan's id.`, "INVALID_INPUT")
    const log =
      this.logs.get(id) ??
      new EventLog({
        file: this.pathOf(id, "events.jsonl"),
        sealer: this.workspace.sealer,
        state: Plan,
        event: PlanEvent,
        apply: applyPlanEvent,
        afterAppend: () => writeFile(this.stamp, id).catch(() => {}),
      })
    this.logs.set(id, log)
    return log
  }
}

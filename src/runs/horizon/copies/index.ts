// The working copies of one plan. A feature's edits are kept with the plan, so a copy can be thrown away at any time.
import { randomUUID } from "node:crypto"
import { mkdir, readdir, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { range } from "es-toolkit"
import { exists, readText } from "../../../base/files/files"
import { withLock } from "../../../base/log/lock"
import { removeFolder } from "../../../core/evidence/scratch/folders"
import type { Workspace } from "../../../core/journal/workspace"
import { statOf } from "../../../core/snapshots/disk"
import { type CopyOf, readCopyOf } from "../../../core/store/copy-of"
import type { Environment } from "../../../protocol/checks"
import type { FileEdit } from "../../../protocol/content"
import { type Feature, FINAL, type Place, type Plan } from "../../../protocol/horizon"
import { fileKind, listsDependencies } from "../../../toolchains/file-kinds"
import { closeTurns, forgetClashes, openTurns } from "../check-turns"
import { findFeature, isActive, placeFor } from "../features"
import type { PlanStore } from "../store"
import { hasGoneBack } from "./content"
import { carryBack, editsIn, hasEditedPackages } from "./harvest"
import { contentOf, lay, type Present, withEdits } from "./lay"
import { hasInstalled, placePackages, stampOfInstall } from "./packages"
import { openSlot } from "./slot"

/** Locks are held while packages are copied. */
const PATIENCE = { waitMinutes: 60 }
/** The slot for the packages that landed features have installed, and that the project still lacks. */
const INSTALLED = "installed"

/** A copy that holds a feature's work. */
export interface WorkingCopy {
  workspace: Workspace
  copy: CopyOf
  place: Place
  /** Its packages are not the project's: its own feature `installs` them, or an earlier one did. */
  hasOwnPackages: boolean
  installs: boolean
}

interface Order {
  present: Present
  /** The feature's edits, as they apply to `present`. */
  edits: FileEdit[]
  displaced?: string
  /** The copy gets none of them. */
  isBare?: boolean
  env: Environment
  signal?: AbortSignal
}

type Laid = Pick<WorkingCopy, "hasOwnPackages" | "installs"> & { id: string }

export class Copies {
  constructor(
    private readonly plans: PlanStore,
    private readonly id: string,
  ) {}

  /** The feature's copy, if it still has one that was laid out whole. */
  async find(plan: Plan, feature: string): Promise<WorkingCopy | null> {
    const place = placeFor(plan, feature)
    const copy = place && readCopyOf(this.folder(place.slot))
    const laid = copy && (JSON.parse((await readText(laidFile(copy))) || "{}") as Partial<Laid>)
    if (!copy || laid?.id !== place.id || copy.origin !== this.plans.workspace.root || !(await exists(copy.root)))
      return null
    const { hasOwnPackages = false, installs = false } = laid
    return { workspace: this.plans.workspaceIn(copy.root), copy, place, hasOwnPackages, installs }
  }

  /** The feature's edits as they are now, with both sides in the project's store. */
  async editsOf(plan: Plan, feature: string) {
    const known = findFeature(plan, feature)?.edits ?? []
    await this.plans.thaw(this.id, known)
    const found = await this.find(plan, feature)
    if (!found || feature === FINAL || !mayHaveNewEdits(plan, feature) || (await hasGoneBack(found.copy))) return known
    const edits = await editsIn(this.plans.workspace, found)
    // It may have been given to another meanwhile.
    return (await this.find(plan, feature)) ? edits : known
  }

  /** Puts what a worker has left in the feature's copy on record, and gives the feature's edits. */
  async save(feature: string) {
    const plan = await this.plans.read(this.id)
    const [edits, found] = [await this.editsOf(plan, feature), await this.find(plan, feature)]
    if (!found || !mayHaveNewEdits(plan, feature)) return edits
    await this.plans.keep(this.id, edits)
    await carryBack(this.plans.workspace, found, (await statOf(laidFile(found.copy)))?.mtimeMs ?? 0n)
    await this.plans.transact(this.id, (draft) => {
      if (placeFor(draft.state, feature)?.id === found.place.id) draft.append({ type: "saved", feature, edits })
    })
    return edits
  }

  /** Gives the feature a copy of `present` with its edits in it. Call `save` first. */
  async lay(feature: string, order: Order): Promise<WorkingCopy> {
    const { plans } = this
    const origin = plans.workspace
    const { present, edits, isBare, env, signal } = order
    const installs = !isBare && (await this.installsPackages(feature, order))
    await Promise.all([
      plans.keep(this.id, edits),
      openTurns(origin),
      mkdir(this.folder(), { recursive: true, mode: 0o700 }),
    ])
    const place = await withLock(this.folder("places"), () => this.takePlace(feature, order), PATIENCE)
    const folder = this.folder(place.slot)
    return withLock(
      folder,
      async () => {
        const copy = await openSlot(origin, folder, present.tree)
        const layFrom = (packagesFrom: string | null) =>
          lay(origin, copy, { present, edits: isBare ? [] : edits, packagesFrom, env, signal })
        await rm(laidFile(copy), { force: true })
        const installed = installs ? null : await this.installed(present)
        if (installed) await withLock(this.folder(INSTALLED), () => layFrom(installed.root), PATIENCE)
        else await layFrom(installs ? null : origin.root)
        const packages = { installs, hasOwnPackages: installs || installed !== null }
        // A bare copy must not pass for one whose worker took every edit back.
        if (!isBare) await writeFile(laidFile(copy), JSON.stringify({ id: place.id, ...packages } satisfies Laid))
        return { workspace: plans.workspaceIn(copy.root), copy, place, ...packages }
      },
      PATIENCE,
    )
  }

  /** Later copies get this one's packages, until the user installs something. */
  async passOnPackages({ copy: from, place }: WorkingCopy, present: Present, tree: string) {
    const origin = this.plans.workspace
    const folder = this.folder(INSTALLED)
    async function passOn() {
      const copy = await openSlot(origin, folder, present.tree)
      await rm(laidFile(copy), { force: true })
      const content = () => contentOf(origin, tree)
      await placePackages(copy, { root: from.root, content, layout: place.id, large: [], env: {} })
      await writeFile(laidFile(copy), await stampOfInstall(origin.root, await contentOf(origin, present.tree)))
    }
    await withLock(folder, passOn, PATIENCE)
  }

  /** With `keepsPackages`, the plan may still go on, and need what its features have installed. */
  async remove({ keepsPackages = false } = {}) {
    const plan = await this.plans.read(this.id)
    if (!(await exists(this.folder()))) return
    for (const { feature } of plan.places) await this.save(feature).catch(() => {})
    for (const { slot } of plan.places) await rm(join(this.folder(slot), LAID), { force: true })
    await Promise.all([closeTurns(this.plans.workspace), forgetClashes(this.plans.workspace)])
    const spared = keepsPackages && (await exists(this.folder(INSTALLED)))
    const slots = spared ? (await readdir(this.folder())).filter((name) => name !== INSTALLED) : [""]
    for (const name of slots) await removeFolder(this.folder(name))
  }

  /** Null unless a landed feature has installed packages that the project lacks. */
  async installed(present: Pick<Present, "tree">) {
    const origin = this.plans.workspace
    const copy = readCopyOf(this.folder(INSTALLED))
    const stamp = copy && (await readText(laidFile(copy)))
    return stamp && stamp === (await stampOfInstall(origin.root, await contentOf(origin, present.tree))) ? copy : null
  }

  /** A feature that changes what the project depends on keeps what its worker installed, unless it edited that by hand. */
  private async installsPackages(feature: string, { present, edits, env }: Order) {
    const origin = this.plans.workspace
    const found =
      edits.some(({ path }) => mayNamePackages(path)) && (await this.find(await this.plans.read(this.id), feature))
    if (!found) return false
    const content = await contentOf(origin, await withEdits(origin, present.tree, edits))
    return (await hasInstalled(found.copy, content)) && !(await hasEditedPackages(found.workspace, env))
  }

  /** Its own slot, or else the first that no feature under way has. */
  private async takePlace(feature: string, { present, edits, displaced }: Order) {
    const plan = await this.plans.read(this.id)
    const isInUse = (slot: number) =>
      plan.places.some(
        (one) => one.slot === slot && plan.features.some((other) => other.id === one.feature && needsCopy(other)),
      )
    const slot = placeFor(plan, feature)?.slot ?? range(plan.places.length + 1).find((one) => !isInUse(one)) ?? 0
    const holder = plan.places.find((one) => one.slot === slot && one.feature !== feature)
    if (holder) await this.save(holder.feature)
    const place = { feature, id: randomUUID(), slot, tree: present.tree, base: present.base }
    await this.plans.transact(this.id, (draft) => draft.append({ type: "placed", place, edits, displaced }))
    return place
  }

  private folder(name: string | number = "") {
    return this.plans.pathOf(this.id, "copies", String(name))
  }
}

const mayNamePackages = (path: string) => listsDependencies(path) || fileKind(path) === "check"

const LAID = "laid"
const laidFile = ({ slot }: CopyOf) => join(slot, LAID)

/** Between two attempts it is pending for a moment. */
const needsCopy = (one: Feature) => isActive(one) || one.status === "waiting" || one.status === "pending"

/** Once it has evidence, its edits are those that were checked, whatever happens in the copy. */
function mayHaveNewEdits(plan: Plan, id: string) {
  const attempt = findFeature(plan, id)?.attempts.at(-1)
  return attempt !== undefined && attempt.workers.length > 0 && attempt.evidence === null
}

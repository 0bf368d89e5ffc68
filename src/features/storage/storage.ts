import { readdir, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { markFile, unlessMissing } from "../../base/files/files"
import { countDamagedLines } from "../../base/log/event-log"
import { parseConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { observe } from "../../core/tracking/observe"
import { Config } from "../../protocol/config"
import type { WorkspaceState } from "../../protocol/workspace"
import { DebateStore } from "../../runs/debate/store"
import { PlanStore } from "../../runs/horizon/store"

const HOUR_MS = 60 * 60 * 1000
const DAY_MS = 24 * HOUR_MS
const DEBATES_KEPT = 20

interface Storage {
  folder: string
  bytes: number
  limitBytes: number
}

/** What the newest debates reviewed, and where their implementers began. */
async function heldByDebates(workspace: Workspace) {
  const debates = (await new DebateStore(workspace).all()).filter(({ setup, implementer }) => setup.diff ?? implementer)
  return debates
    .slice(0, DEBATES_KEPT)
    .map(({ setup: { diff }, implementer }) => [diff?.tree, diff?.edits, implementer])
}

/** Working copies borrow the content that they were laid out from. */
const heldByPlans = async (workspace: Workspace) =>
  (await new PlanStore(workspace).all()).flatMap(({ places, abandonedAt }) => (abandonedAt ? [] : places))

/** Every id anywhere in the state, so that a field added later cannot be forgotten here. */
async function neededBy(workspace: Workspace, state: WorkspaceState) {
  const [blobs, trees, records] = [new Set<string>(), new Set<string>(), new Set<string>()]
  function collect(json: string) {
    for (const [, key, id = ""] of json.matchAll(/(?:"(blob|record)":)?"([0-9a-f]{40})"/g)) {
      blobs.add(id)
      if (key === "record") records.add(id)
      else if (!key) trees.add(id)
    }
  }
  collect(JSON.stringify([state, await heldByDebates(workspace), await heldByPlans(workspace)]))
  // A record may name further ones, and the loop reaches those too.
  for (const id of records) collect((await workspace.store.find([id])).get(id)?.toString() ?? "")
  return { blobs: [...blobs], trees: [...trees] }
}

export async function storageOf({ journal, store, paths }: Workspace): Promise<Storage> {
  const config = parseConfig((await journal.read()).config.trusted).config ?? Config.parse({})
  return { folder: paths.snapshots, bytes: await store.size(), limitBytes: config.snapshotLimitMb * 2 ** 20 }
}

export const describeStorage = ({ folder, bytes, limitBytes }: Storage) =>
  `Snapshots take ${(bytes / 2 ** 20).toFixed(1)} MB of ${limitBytes / 2 ** 20} MB, in ${folder}`

const namesIn = async (folder: string) => (await unlessMissing(readdir(folder))) ?? []
const logsIn = async (folder: string) =>
  (await namesIn(folder)).filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name))

/** Those of the workspace's event logs that have lines which must be skipped. */
export async function damagedLogs({ journal, paths, sealer }: Workspace) {
  const plans = await namesIn(join(paths.own, "horizon"))
  const files = [
    ...(await logsIn(paths.own)),
    ...(await logsIn(join(paths.state, "debates"))),
    ...plans.map((id) => join(paths.home, "horizon", id, "events.jsonl")),
  ]
  await journal.read()
  const logs = []
  for (const file of files)
    logs.push({ file, lines: file === paths.journal ? journal.damagedLines : await countDamagedLines(file, sealer) })
  return logs.filter(({ lines }) => lines > 0)
}

/** Prunes once a day, and once an hour while the store is over its limit. */
export async function tidyStorage(workspace: Workspace) {
  const mark = async (name: string, everyMs: number) => {
    const file = join(workspace.paths.own, name)
    const { stat } = await markFile(file)
    const isDue = stat !== null && Date.now() - stat.changedAt > everyMs
    if (isDue || !stat) await writeFile(file, "")
    return isDue
  }
  const isPruneDue = await mark("pruned", DAY_MS)
  if (!(await mark("measured", HOUR_MS)) && !isPruneDue) return
  const { bytes, limitBytes } = await storageOf(workspace)
  if (isPruneDue || bytes > limitBytes) await shrink(workspace, limitBytes)
}

/** Drops what nothing needs, and then the older half of the history until the rest fits. */
async function shrink(workspace: Workspace, limitBytes: number) {
  const { journal, store } = workspace
  // The store spares the last hour's versions, so forgetting their records would free nothing.
  const cutoff = new Date(Date.now() - HOUR_MS).toISOString()
  for (;;) {
    const state = await journal.read()
    await store.prune(await neededBy(workspace, state))
    const { checkpoints, reversals } = state.review
    const times = [...checkpoints, ...reversals].map(({ at }) => at).filter((at) => at < cutoff)
    const before = times.sort()[Math.floor((times.length - 1) / 2)]
    if (!before || (await store.size()) <= limitBytes) return
    await journal.transact((draft) => draft.append({ type: "review-forgot", before }))
  }
}

/** Drops checkpoints and the undo history. What a pending review, a recorded change or a debate needs stays. */
export async function clearStorage(workspace: Workspace) {
  const { journal, store } = workspace
  if (!(await workspace.isUsed())) return
  await journal.transact(async (draft) => {
    await observe(workspace, draft)
    if (draft.state.turns.length + draft.state.checks.length > 0)
      throw new ParallaxError("An agent or a check is at work. Clear the store when it has finished.", "CONFLICT")
    draft.append({ type: "review-forgot", before: new Date().toISOString() })
  })
  // Under the lock, no other process can be about to record what it has just stored.
  await journal.transact(async (draft) => store.prune(await neededBy(workspace, draft.state), 0))
}

// What comes back from a working copy, and what its records are given.
import { randomUUID } from "node:crypto"
import { copyFile, mkdir, readdir } from "node:fs/promises"
import { join } from "node:path"
import { difference } from "es-toolkit"
import type { Workspace, WorkspaceDraft } from "../../../core/journal/workspace"
import { statOf } from "../../../core/snapshots/disk"
import { isPrivate } from "../../../core/snapshots/paths"
import type { SnapshotStore } from "../../../core/snapshots/store"
import { enterChange, observe } from "../../../core/tracking/observe"
import { auditPackages } from "../../../core/verify/stand-ins/packages"
import type { Preflight } from "../../../protocol/change"
import type { Environment } from "../../../protocol/checks"
import { type FileEdit, sameEntry } from "../../../protocol/content"
import type { Feature, Place } from "../../../protocol/horizon"
import type { Claim } from "../../../protocol/workspace"
import { isThirdParty } from "../../../toolchains/file-kinds"

interface Held {
  workspace: Workspace
  place: Place
}

async function transfer(from: SnapshotStore, to: SnapshotStore, entries: FileEdit["after"][]) {
  for (const bytes of (await from.find(entries.flatMap((entry) => entry?.blob ?? []))).values()) await to.write(bytes)
}

/** All that differs from what the copy was laid out from, whoever wrote it, but for what checks leave behind. */
export async function editsIn(origin: Workspace, { workspace, place }: Held) {
  const { tree } = await workspace.store.snapshot()
  const [was, is, { outputs }] = await Promise.all([
    origin.store.list(place.base),
    workspace.store.list(tree),
    workspace.journal.read(),
  ])
  const leftOut = new Set(outputs)
  const edits = [...new Set([...was.keys(), ...is.keys()])]
    .map((path): FileEdit => ({ path, before: was.get(path) ?? null, after: is.get(path) ?? null }))
    .filter(({ path, before, after }) => !sameEntry(before, after) && !isPrivate(path) && !leftOut.has(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
  await transfer(
    workspace.store,
    origin.store,
    edits.map(({ after }) => after),
  )
  return edits
}

/** A person's permissions, and what the worker has added to the project's memory. */
export async function carryBack(origin: Workspace, { workspace }: Held, laidAt: bigint) {
  await passOnApprovals(workspace, origin)
  const [from, to] = [join(workspace.paths.state, "memory"), join(origin.paths.state, "memory")]
  for (const name of await readdir(from).catch(() => [])) {
    const stat = await statOf(join(from, name))
    // An entry that came with the copy kept its older time.
    const isNew = stat?.isFile() && stat.mtimeMs >= laidAt && !(await statOf(join(to, name)))
    if (isNew) await mkdir(to, { recursive: true }).then(() => copyFile(join(from, name), join(to, name)))
  }
}

export async function passOnApprovals(from: Workspace, to: Workspace) {
  const commands = difference((await from.journal.read()).approvedCommands, (await to.journal.read()).approvedCommands)
  if (commands.length > 0) await to.journal.transact((draft) => draft.append({ type: "commands-approved", commands }))
}

export async function hasEditedPackages(workspace: Workspace, env: Environment) {
  const state = await workspace.journal.read()
  const edited = (await auditPackages(workspace, state, env))?.edited ?? state.editedPackages
  return edited.length > 0 || state.ignoredWrites.some(({ path }) => isThirdParty(path))
}

export const preflightOf = ({ criteria, attempts }: Feature, invariants: string): Preflight => ({
  at: new Date().toISOString(),
  request: randomUUID(),
  ambiguity: "low",
  criteria,
  invariants,
  testChanges: attempts.flatMap(({ declared }) => declared),
  afterEdits: false,
})

const rulingOf = (reason: string) => ({ at: new Date().toISOString(), accepted: true, reason })

export function noteAccepted(draft: WorkspaceDraft, { accepted }: Feature) {
  for (const { id, reason } of accepted) draft.append({ type: "finding-ruled", finding: id, ruling: rulingOf(reason) })
}

/** A new copy's records begin with what a person has decided, and with the feature's edits as a change to be judged. */
export async function beginRecords(
  origin: Workspace,
  workspace: Workspace,
  work?: { feature: Feature; session: string; edits: FileEdit[] },
) {
  const { approvedCommands: commands, knownFailures: tests, outputs } = await origin.journal.read()
  const { feature, session = "", edits = [] } = work ?? {}
  await transfer(
    origin.store,
    workspace.store,
    edits.map(({ before }) => before),
  )
  await workspace.journal.transact(async (draft) => {
    draft.append(
      { type: "commands-approved", commands },
      { type: "failures-accepted", tests, ruling: rulingOf("They were accepted in the project.") },
      { type: "outputs-found", paths: outputs },
    )
    if (feature) noteAccepted(draft, feature)
    if (!feature || edits.length === 0) return
    const { seen } = await observe(workspace, draft)
    const change = enterChange(draft, session, seen.tree)
    const claims = edits.flatMap(({ path, before, after }): Claim[] => [
      { path, after: before, agent: null },
      { path, before, after, agent: { session, gated: true } },
    ])
    const preflight = preflightOf(feature, "These edits were made in an earlier copy.")
    draft.append({ type: "preflighted", change, session, preflight }, { type: "claimed", claims })
    await observe(workspace, draft)
  })
}

import { mkdir, rm } from "node:fs/promises"
import { dirname } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { messageOf } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { isAlive } from "../../base/process/owner"
import { type Entry, sameEntry } from "../../protocol/content"
import type { LeftAlone, PlannedFile } from "../../protocol/review"
import type { Target } from "../gate/targets"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { writeFiles } from "../write"
import { CHANGED } from "../write/screen"
import { readVersion, sameVersion, type Version } from "./watched-file"

/** A file of an edit that waited, as it was before the edit could write it. */
export interface Saved {
  file: string
  target: Target
  version: Version
}

const isInside = ({ target }: Saved) => target.place === "inside"

async function entryOf({ store }: Workspace, version: Version): Promise<Entry | null> {
  if (!version) return null
  const isExecutable = process.platform !== "win32" && (version.mode & 0o100) !== 0
  return { mode: isExecutable ? "100755" : "100644", blob: await store.write(version.bytes) }
}

/** Stores these versions as the user's, but for files that another call of an agent may have written. */
export async function claimSaves(workspace: Workspace, draft: WorkspaceDraft, call: string, saves: Saved[]) {
  const others = draft.state.calls.filter((other) => other.call !== call && isAlive(other.owner))
  for (const { target, version } of saves.filter(isInside)) {
    const { path } = target
    if (others.some(({ targets }) => !targets || pathsOf(targets).includes(path))) continue
    draft.append({ type: "claimed", claims: [{ path, after: await entryOf(workspace, version), agent: null }] })
  }
}

/** Ends a call that never came to write, so that nothing is put down to it. */
export async function endUnwritten(workspace: Workspace, call: string, saves: Saved[]) {
  if (!(await workspace.isUsed())) return
  await workspace.journal.transact(async (draft) => {
    await claimSaves(workspace, draft, call, saves)
    draft.append({ type: "call-ended", call })
  })
}

/** Takes back what a call wrote, and ends the call with nothing to its name. Returns the files that it could not. */
export async function putBack(workspace: Workspace, call: string, saves: Saved[]): Promise<LeftAlone[]> {
  const dealtWith = (await workspace.isUsed())
    ? // Records that cannot be written must not cost the user their save.
      await workspace.journal
        .transact((draft) => putBackOnRecord(workspace, draft, call, saves))
        .catch((): string[] => [])
    : []
  return writeUnrecorded(saves.filter(({ target }) => !dealtWith.includes(target.path)))
}

/** Returns the paths that need nothing more. */
async function putBackOnRecord(workspace: Workspace, draft: WorkspaceDraft, call: string, saves: Saved[]) {
  await claimSaves(workspace, draft, call, saves)
  draft.append({ type: "call-ended", call })
  // Review never saw the edit, so what waited in a file waits as before.
  const pending = byPath(draft.state.review.pending)
  const planned: PlannedFile[] = []
  for (const { target, version } of saves.filter(isInside)) {
    const { path } = target
    const [before, after] = await Promise.all([workspace.store.capture(path), entryOf(workspace, version)])
    planned.push({ path, before, after, review: pending.get(path) ?? null })
  }
  const groups = planned.filter(({ before, after }) => !sameEntry(before, after)).map((file) => [file])
  const { leftAlone } = await writeFiles(workspace, draft, { purpose: { kind: "move" }, groups })
  // A file that changed a moment ago holds a still newer save.
  const refused = pathsOf(leftAlone.filter(({ reason }) => reason !== CHANGED))
  return pathsOf(planned).filter((path) => !refused.includes(path))
}

/** For what the records cannot take, such as a file outside the root, or one that is too large to store. */
async function writeUnrecorded(saves: Saved[]): Promise<LeftAlone[]> {
  const leftAlone: LeftAlone[] = []
  for (const { file, target, version } of saves) {
    const present = readVersion(file)
    if (present !== undefined && sameVersion(present, version)) continue
    await writeVersion(file, version).catch((error: unknown) =>
      leftAlone.push({ path: target.path, reason: `writing failed (${messageOf(error)})` }),
    )
  }
  return leftAlone
}

async function writeVersion(file: string, version: Version) {
  if (!version) return rm(file, { force: true })
  await mkdir(dirname(file), { recursive: true })
  await writeFileAtomic(file, version.bytes, { mode: version.mode })
}

import { mkdir, rm } from "node:fs/promises"
import { dirname } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { LeftAlone } from "../../protocol/review"
import type { Target } from "../change/targets"
import { messageOf } from "../errors"
import { pathsOf } from "../lists"
import { isAlive } from "../store/owner"
import type { Workspace, WorkspaceDraft } from "../workspace"
import { readVersion, sameVersion, type Version } from "./watched-file"
import { tooLarge, writeFiles } from "./write"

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
  if (!(await workspace.isUsed())) return writeUnrecorded(saves)
  return workspace.journal.transact(async (draft) => {
    await claimSaves(workspace, draft, call, saves)
    const started = draft.state.calls.find((one) => one.call === call)
    const edits: FileEdit[] = []
    const unstored = saves.filter((save) => !isInside(save))
    for (const save of saves.filter(isInside)) {
      const { path } = save.target
      const edit = { path, before: await workspace.store.capture(path), after: await entryOf(workspace, save.version) }
      if (tooLarge(edit)) unstored.push(save)
      else if (!sameEntry(edit.before, edit.after)) edits.push(edit)
    }
    draft.append({ type: "call-ended", call })
    const groups = edits.map((edit) => [edit])
    const { leftAlone } = await writeFiles(workspace, draft, groups)

    // What stays is the agent's edit of the user's version, so an undo brings that version back.
    const agent = started && { session: started.session, gated: started.gated }
    for (const { path, before, after } of edits.filter((edit) => pathsOf(leftAlone).includes(edit.path)))
      if (agent) draft.append({ type: "claimed", claims: [{ path, before: after, after: before, agent }] })
    return [...leftAlone, ...(await writeUnrecorded(unstored))]
  })
}

/** For files that snapshots do not hold: outside the root, too large, or in a folder where Parallax was never used. */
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

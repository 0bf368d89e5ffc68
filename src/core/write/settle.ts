import { join } from "node:path"
import { byPath, pathsOf } from "../../base/lists"
import { isLocked } from "../../base/log/lock"
import { isAlive } from "../../base/process/owner"
import { shortId, some } from "../../base/words"
import { sameEntry } from "../../protocol/content"
import type { Intent, Pending, PlannedFile, Reversal } from "../../protocol/review"
import type { WorkspaceEvent } from "../../protocol/workspace"
import { mostCautious } from "../hunks/blocks"
import { movedEvent } from "../hunks/pending"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { mapLimited, statOf } from "../snapshots/disk"
import { noteFolders } from "./folders"
import { announce, withdraw } from "./notices"
import { mendHardLink } from "./one-file"
import { tidyUp } from "./tidy"

const NAMED_FILES = 20

/**
 * Records a write that was cut off, as far as it got. Under the journal's lock its writer is gone, so this also clears
 * up after it. A preview may be looking at a write that is still under way, and touches nothing.
 */
export async function settleCutOffWrite(workspace: Workspace, draft: WorkspaceDraft) {
  const intent = draft.state.review.writing
  if (!intent) return
  if (draft.flush) {
    await mapLimited(intent.files, (file) => mendHardLink(workspace, file))
    await tidyUp(workspace.root, intent, intent.files)
  }
  const found = await mapLimited(intent.files, async (file) =>
    sameEntry(await workspace.store.capture(file.path), file.after) ? [file] : [],
  )
  const stopped = draft.flush !== null || isCutOff(workspace, intent)
  await recordWrite(workspace, draft, intent, { written: found.flat(), stopped })
}

/** A writer that lives and has let go of the lock could not record its end, as on a full disk. */
export const isCutOff = ({ paths }: Workspace, { owner }: Intent) => !isAlive(owner) || !isLocked(paths.journal)

/** The writes are the user's, and each file's review moves on as planned. Only a landing's are an agent's. */
export async function recordWrite(
  { root }: Workspace,
  draft: WorkspaceDraft,
  intent: Intent,
  { written, stopped }: { written: PlannedFile[]; stopped: boolean },
) {
  const isFolder = async ({ path }: { path: string }) => (await statOf(join(root, path)))?.isDirectory()
  const [made, pruned] = await Promise.all([mapLimited(intent.make, isFolder), mapLimited(intent.prune, isFolder)])
  const madeFolders = pathsOf(intent.make.filter((_, at) => made[at]))
  noteFolders(draft, {
    made: [...madeFolders, ...pathsOf(intent.mend)],
    removed: intent.prune.filter((_, at) => !pruned[at]),
    work: written.find(({ review }) => review?.work)?.review?.work ?? null,
    restores: true,
  })
  if (written.length === 0)
    return draft.append({ type: "review-write-ended", unfinished: draft.state.review.unfinished })

  const known = byPath(draft.state.review.pending)
  const pending = written.flatMap(({ path }) => known.get(path) ?? [])
  draft.append(...authorshipOf(intent, written))
  recordPurpose(draft, intent, { written, pending, madeFolders })
  draft.append({ type: "review-write-ended", unfinished: stopped ? wayOn(intent, written.length) : null })
}

function authorshipOf({ purpose }: Intent, written: PlannedFile[]): WorkspaceEvent[] {
  if (purpose.kind === "land") {
    const agent = { session: purpose.session, gated: true }
    return [{ type: "claimed", claims: written.map(({ path, before, after }) => ({ path, before, after, agent })) }]
  }
  return [
    { type: "claimed", claims: written.map(({ path, after }) => ({ path, after, agent: null, onBehalf: true })) },
    movedEvent(new Map(written.map(({ path, review }) => [path, review]))),
  ]
}

function recordPurpose(
  draft: WorkspaceDraft,
  { id, at, purpose }: Intent,
  { written, pending, madeFolders }: { written: PlannedFile[]; pending: Pending[]; madeFolders: string[] },
) {
  const files = written.map(({ path, before, after }) => ({ path, before, after }))
  const named = some(pathsOf(files), NAMED_FILES)
  const sessions = pending.flatMap((one) => one.sessions)
  const created = pathsOf(written.filter(({ before }) => !before))
  const remember = (kind: Reversal["kind"], author: Reversal["author"]) =>
    draft.append({ type: "review-reversed", reversal: { id, at, kind, author, files, pending, madeFolders } })

  if (purpose.kind === "undo") {
    remember("undo", mostCautious(written.flatMap(({ author }) => author ?? [])))
    const heading = `The user undid these edits in ${named}. Do not make them again unless asked.`
    announce(draft, id, [heading, ...written.flatMap(({ words }) => words ?? [])].join("\n"), sessions)
  } else if (purpose.kind === "restore") {
    const { checkpoint, newestWork } = purpose
    remember("restore", "both")
    // What one restore brings back, the next may take away again.
    draft.append({ type: "review-worked", work: newestWork, created, disowned: [] })
    const text = `The user restored ${named} to another checkpoint. Read them again, and do not repeat the edits that are gone unless asked.`
    announce(draft, id, text, [...sessions, ...(checkpoint.session ? [checkpoint.session] : [])])
  } else if (purpose.kind === "redo") {
    const reversal = draft.state.review.reversals.find((one) => one.id === purpose.reversal)
    if (!reversal) return
    const done = new Set(pathsOf(written))
    const left = reversal.files.filter(({ path }) => !done.has(path))
    draft.append({ type: "review-reversed", reversal: { ...reversal, files: left } })
    if (reversal.author !== "unknown") draft.append({ type: "review-worked", work: null, created, disowned: [] })
    if (left.length === 0 && withdraw(draft, reversal.id)) return
    const text = `The user took back their ${reversal.kind} of ${named}, so those edits stand again.`
    announce(
      draft,
      `${reversal.id} back`,
      text,
      reversal.pending.flatMap((one) => one.sessions),
    )
  }
}

/** Horizon goes on with a move by itself. */
function wayOn({ id, purpose, files }: Intent, written: number) {
  if (purpose.kind === "move") return null
  const howFar = `stopped after ${written} of ${files.length} files`
  if (purpose.kind === "land")
    return written < files.length ? `The landing of a Horizon feature ${howFar}. Resuming its plan finishes it.` : null
  const takeBack = `\`parallax redo ${shortId(id)}\` takes it back`
  if (purpose.kind === "redo")
    return written < files.length
      ? `A redo ${howFar}. \`parallax redo ${shortId(purpose.reversal)}\` finishes it.`
      : null
  const name = purpose.kind === "undo" ? "An undo" : "A restore"
  if (written === files.length) return `${name} was cut off after its last file. ${takeBack}.`
  const finish = purpose.kind === "undo" ? "The same undo" : `\`parallax restore ${shortId(purpose.checkpoint.id)}\``
  return `${name} ${howFar}. ${finish} finishes it, and ${takeBack}.`
}

import { byPath, pathsOf } from "../../base/lists"
import { type Entry, type FileEdit, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import type { AgentEdit, Observed, Seen, Tracked } from "../../protocol/workspace"
import { withoutAgentEdits } from "../hunks/merge"
import { withWinningEdit } from "../hunks/three-way"
import { rebaseKey, trackOne } from "../journal/tracked-files"
import type { SnapshotStore } from "../snapshots/store"

const hasLines = ({ mode }: Entry) => mode !== NOT_STORED && mode !== SYMLINK

/** What the file would be now had no agent edited it. */
async function originalOf(store: SnapshotStore, { base, agent }: Tracked, now: Entry | null) {
  if (sameEntry(agent, now) || sameEntry(base, now)) return base
  if (sameEntry(base, agent) || now === null) return now
  if (!base || !agent || ![base, agent, now].every(hasLines)) return base
  const [baseBytes, agentBytes, nowBytes] = await Promise.all([
    store.read(base.blob),
    store.read(agent.blob),
    store.read(now.blob),
  ])
  const mode = base.mode === agent.mode ? now.mode : base.mode
  return { mode, blob: await store.write(withoutAgentEdits(baseBytes, agentBytes, nowBytes)) }
}

/** An agent's edit. With `carried`, its command first brought other people's edits to the version `was`. */
export type JudgedEdit = AgentEdit & { carried?: { was: Entry | null; edits: FileEdit[] } }

export async function withAll(store: SnapshotStore, entry: Entry | null, edits: FileEdit[]) {
  for (const edit of edits) entry = await withWinningEdit(store, entry, edit)
  return entry
}

/** Works out, for the pure fold, the originals of files that agents edit again after somebody else did. */
export async function rebaseAll(store: SnapshotStore, lists: Tracked[][], edits: JudgedEdit[]) {
  const bases = new Map<string, Entry | null>()
  for (const list of edits.length > 0 ? lists : []) {
    const tracked = byPath(list)
    for (const edit of edits) {
      const file = tracked.get(edit.path)
      if (file && (edit.carried || !sameEntry(file.agent, edit.before))) {
        const { was, edits: others } = edit.carried ?? { was: edit.before, edits: [] }
        bases.set(rebaseKey(file, edit.before), await withAll(store, await originalOf(store, file, was), others))
      }
      tracked.set(edit.path, trackOne(file, edit, bases))
    }
  }
  return [...bases].map(([key, base]): Observed["rebased"][number] => ({ key, base }))
}

/** These files as last seen, ignored ones included. */
export async function entriesIn(store: SnapshotStore, seen: Seen, paths: string[]) {
  const entries = paths.length > 0 ? await store.entries(seen.tree, paths) : new Map<string, Entry>()
  for (const { path, entry } of seen.ignored) entries.set(path, entry)
  return entries
}

/** The agents' doing: each tracked file that differs from its original. */
export async function editsSince(store: SnapshotStore, files: Tracked[], seen: Seen): Promise<FileEdit[]> {
  const present = await entriesIn(store, seen, pathsOf(files))
  const edits: FileEdit[] = []
  for (const file of files) {
    const after = present.get(file.path) ?? null
    const before = await originalOf(store, file, after)
    if (!sameEntry(before, after)) edits.push({ path: file.path, before, after })
  }
  return edits.sort((a, b) => (a.path < b.path ? -1 : 1))
}

// Against a commit, everything that differs is judged, but for the tests that a person was seen to type.
import { groupBy, pathsOf } from "../../base/lists"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { Typed, WorkspaceState } from "../../protocol/workspace"
import { holdsCases } from "../../toolchains/file-kinds"
import { discoverChecks } from "../checks/discover"
import { treeFiles } from "../checks/tree-files"
import { requireConfig } from "../config/parse"
import { splitChange } from "../evidence/split"
import { CONFLICT, withEdit, withSharedEdits } from "../hunks/three-way"
import type { SnapshotStore } from "../snapshots/store"

/** `base` with what was typed in its tests and checks, as far as that still stands in `subject`. The code stays old. */
export async function withTypedTests(
  store: SnapshotStore,
  { typed, config }: WorkspaceState,
  base: string,
  subject: string,
): Promise<string> {
  if (typed.length === 0) return base
  const withTyping = typingIn(store, typed)
  const saved = new Set(pathsOf(typed))
  const versions = new Map<string, Entry | null>()
  for (const { path, before, after } of await store.diff(base, subject)) {
    // A new file of tests raises no question, and must still be seen to run.
    if (!saved.has(path) || (!before && holdsCases(path))) continue
    versions.set(path, await withTyping({ path, before, after }))
  }
  const tree = await store.overlay(base, versions)
  if (tree === base) return base
  const named = requireConfig(config.trusted).checks
  const { checks } = await discoverChecks(await treeFiles(store, base), [...versions.keys()], named)
  return store.overlay(tree, (await splitChange(store, base, tree, checks)).oldCode)
}

/** Gives a file's old version with the typed hunks that its new version still has. */
export function typingIn(store: SnapshotStore, typed: Typed[]) {
  const saves = groupBy(typed, ({ path }) => path)
  return async ({ path, before, after }: FileEdit) => {
    const own = saves.get(path)
    return own ? withSharedEdits(store, before, await replay(store, before, own), after) : before
  }
}

/** A save over lines that somebody else had changed vouches for nothing. */
async function replay(store: SnapshotStore, base: Entry | null, saves: Typed[]) {
  const firstUncommitted = saves.findLastIndex(({ after }) => sameEntry(after, base)) + 1
  let version = base
  for (const save of saves.slice(firstUncommitted)) {
    const next = await withEdit(store, version, save)
    if (next !== CONFLICT) version = next
  }
  return version
}

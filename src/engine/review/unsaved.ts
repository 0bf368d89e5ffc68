import type { Params, Result } from "../../protocol/requests"
import { claimSave, enforceGate } from "../change/calls"
import { locate, realPathOf, within } from "../change/targets"
import { pathsOf } from "../lists"
import type { Workspace } from "../workspace"

/** Files of the root with typing that is not on disk, by their real paths. Only an editor knows any. */
export async function unsavedPaths({ root, host }: Workspace) {
  const paths = new Map<string, string>()
  for (const file of host.unsavedFiles?.() ?? []) {
    const path = within(root, await realPathOf(file))
    if (path) paths.set(path, file)
  }
  return paths
}

/** Holds an edit until the user has saved or reverted its files, or refused it. No lock is held meanwhile. */
export async function waitForUnsaved(
  workspace: Workspace,
  { paths, gated, session, subagent }: Params<"startCall">,
  signal: AbortSignal,
): Promise<Result<"startCall">> {
  const { host, journal } = workspace
  if (!paths || !host.askAboutUnsaved || !host.unsavedFiles?.().length) return null
  const targets = await Promise.all(paths.map((path) => locate(workspace, path)))
  const unsaved = new Set<string>()
  for (;;) {
    const files = await unsavedPaths(workspace)
    const [path, file] = [...files].find(([one]) => pathsOf(targets).includes(one)) ?? []
    if (!path || !file) return unsaved.size > 0 ? { unsaved: [...unsaved], refused: false } : null
    // Nobody is asked about an edit that the gate refuses anyway.
    if (gated) await journal.transact((draft) => enforceGate(workspace, draft, { session, subagent, targets }))
    unsaved.add(path)
    if (signal.aborted || !(await host.askAboutUnsaved(file, signal))) return { unsaved: [path], refused: true }
    // The editor's own word of the save may come after the edit has begun.
    await claimSave(workspace, file)
  }
}

import { pathsOf } from "../../base/lists"
import type { Params, Result } from "../../protocol/requests"
import { locate } from "../gate/targets"
import type { Workspace } from "../journal/workspace"
import { unsavedPaths } from "../write/unsaved-paths"
import { enforceGate } from "./calls"
import { claimSave } from "./saves"

/** Holds an edit until the user has saved or reverted its files, or refused it. No lock is held meanwhile. */
export async function waitForUnsaved(
  workspace: Workspace,
  { paths, gated, session, subagent }: Params<"startCall">,
  signal: AbortSignal,
): Promise<Result<"startCall">> {
  const { options, journal } = workspace
  if (!paths || !options.askAboutUnsaved || !options.unsavedFiles?.().length) return null
  const targets = await Promise.all(paths.map((path) => locate(workspace, path)))
  const unsaved = new Set<string>()
  for (;;) {
    const files = await unsavedPaths(workspace)
    const [path, file] = [...files].find(([one]) => pathsOf(targets).includes(one)) ?? []
    if (!path || !file) return unsaved.size > 0 ? { unsaved: [...unsaved], refused: false } : null
    // Nobody is asked about an edit that the gate refuses anyway.
    if (gated) await journal.transact((draft) => enforceGate(workspace, draft, { session, subagent, targets }))
    unsaved.add(path)
    if (signal.aborted || !(await options.askAboutUnsaved(file, signal))) return { unsaved: [path], refused: true }
    // The editor's own word of the save may come after the edit has begun.
    await claimSave(workspace, file)
  }
}

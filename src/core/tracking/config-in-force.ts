import { readConfigText } from "../config/file"
import type { Workspace } from "../journal/workspace"
import { observe } from "./observe"

/** The text of the config that counts, which an agent's write does not change. Only a new text costs a snapshot. */
export async function configInForce(workspace: Workspace): Promise<string | null> {
  const [draft, onDisk] = await Promise.all([workspace.journal.preview(), readConfigText(workspace.paths.config)])
  if (!draft.state.seen) return onDisk
  if (onDisk !== draft.state.config.onDisk) await observe(workspace, draft)
  return draft.state.config.trusted
}

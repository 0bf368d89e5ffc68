import { lstat } from "node:fs/promises"
import { dirname, join } from "node:path"
import type { WorkspaceState } from "../../protocol/workspace"

/** A turn's last snapshot comes a moment after the model stopped. These files were written in between. */
export async function writtenAfterTurns(root: string, { turns, calls, checks }: WorkspaceState, paths: string[]) {
  const stoppedAt = Math.max(...turns.map((turn) => turn.stoppedAt ?? Infinity))
  const later = new Set<string>()
  if (!Number.isFinite(stoppedAt) || calls.length + checks.length > 0) return later
  for (const path of paths) {
    const file = join(root, path)
    // No program can set a change time. A deletion leaves one on the folder.
    const stats = await lstat(file)
      .catch(() => lstat(dirname(file)))
      .catch(() => null)
    if (stats && stats.ctimeMs > stoppedAt) later.add(path)
  }
  return later
}

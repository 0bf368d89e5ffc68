/** What agents did beside the content: their writes to ignored files, and the times at which their commands ran. */
import { byPath } from "../../base/lists"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { IgnoredWrite, WorkspaceState } from "../../protocol/workspace"

/** A file that is gone, or back as it was, stands in for nothing. */
export function afterIgnoredEdits(writes: IgnoredWrite[], edits: FileEdit[]): IgnoredWrite[] {
  const files = byPath(writes)
  for (const { path, before, after } of edits) {
    const known = files.get(path)
    const base = known ? known.base : before
    if (!after || sameEntry(base, after)) files.delete(path)
    else files.set(path, { path, base, agent: after })
  }
  return [...files.values()]
}

export const vouchedFor = (writes: IgnoredWrite[]) => writes.map((one): IgnoredWrite => ({ ...one, vouched: true }))

export function spansAfterCall({ calls, commandSpans }: WorkspaceState, id: string, endedAt: number | undefined) {
  const call = calls.find((one) => one.call === id)
  if (!call?.gated || call.targets || endedAt === undefined) return commandSpans
  return [...commandSpans, { from: call.startedAt, to: endedAt }]
}

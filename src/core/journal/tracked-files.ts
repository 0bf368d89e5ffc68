import { byPath } from "../../base/lists"
import type { Entry } from "../../protocol/content"
import type { AgentEdit, Observed, Tracked } from "../../protocol/workspace"

/** Names the question "what is this file's original, now that the user has turned the agent's version into that?" */
export const rebaseKey = ({ base, agent }: Tracked, users: Entry | null) =>
  [base, agent, users].map((entry) => (entry ? `${entry.mode}:${entry.blob}` : "none")).join(" ")

/** Notes agents' edits in a list of originals. */
export function track(files: Tracked[], { edits, rebased }: Pick<Observed, "edits" | "rebased">): Tracked[] {
  if (edits.length === 0) return files
  const bases = new Map(rebased.map(({ key, base }) => [key, base]))
  const tracked = byPath(files)
  for (const edit of edits) tracked.set(edit.path, trackOne(tracked.get(edit.path), edit, bases))
  return [...tracked.values()]
}

export function trackOne(file: Tracked | undefined, edit: AgentEdit, bases: Map<string, Entry | null>): Tracked {
  const { path, before, after } = edit
  if (!file) return { path, base: before, agent: after }
  const rebased = bases.get(rebaseKey(file, before))
  return { path, base: rebased === undefined ? file.base : rebased, agent: after }
}

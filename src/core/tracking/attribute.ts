import { lastPerKey } from "../../base/lists"
import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import type { Owner } from "../../protocol/owner"
import type { Agent, Claim, WorkspaceState } from "../../protocol/workspace"

/** The user, or these agents. With none, nobody knows. */
export type Author = "user" | Agent[]

export type AuthoredEdit = FileEdit & { author: Author }

const agentOf = ({ session, gated }: Agent): Agent => ({ session, gated })

/** Who gets the writes that nobody claims. */
export function authorByDefault(state: WorkspaceState, isAlive: (owner: Owner) => boolean): Author {
  // After a crash nothing says when the call ended, so the user may have written since.
  const writers = state.calls.filter(({ targets, owner }) => targets === null && isAlive(owner))
  if (writers.length > 0) return lastPerKey(writers.map(agentOf), ({ session, gated }) => `${gated} ${session}`)
  return state.turns.length + state.calls.length + state.checks.length > 0 ? [] : "user"
}

/** Splits each file's way from its last known to its present version into steps, each with its author. */
export function attribute(
  files: FileEdit[],
  state: WorkspaceState,
  byDefault: (path: string) => Author,
  isAlive: (owner: Owner) => boolean,
) {
  const claims = new Map<string, Claim[]>()
  const add = (claim: Claim) => claims.set(claim.path, [...(claims.get(claim.path) ?? []), claim])
  state.claims.forEach(add)
  const present = new Map(files.map(({ path, after }) => [path, after]))
  for (const call of state.calls.filter(({ owner }) => isAlive(owner))) {
    for (const { path, before } of call.targets ?? []) {
      const after = present.get(path)
      const isClaimed = claims.get(path)?.some((claim) => sameEntry(claim.after, after ?? null))
      if (after !== undefined && !isClaimed && !sameEntry(before, after)) add({ path, after, agent: agentOf(call) })
    }
  }
  return files.flatMap((file) => reviewStepsOf(file, claims.get(file.path) ?? [], byDefault(file.path)))
}

function reviewStepsOf({ path, before, after }: FileEdit, claims: Claim[], byDefault: Author): AuthoredEdit[] {
  const steps: AuthoredEdit[] = []
  let known = before
  function stepTo(entry: Entry | null, author: Author) {
    if (!sameEntry(known, entry)) steps.push({ path, before: known, after: entry, author })
    known = entry
  }
  for (const claim of claims) {
    if (claim.before !== undefined) stepTo(claim.before, byDefault)
    stepTo(claim.after, claim.agent ? [claim.agent] : "user")
  }
  stepTo(after, byDefault)
  return steps
}

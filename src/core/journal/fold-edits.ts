import { uniq } from "es-toolkit"
import { byPath } from "../../base/lists"
import type { Change } from "../../protocol/change"
import { sameEntry } from "../../protocol/content"
import type { AgentEdit, Call, Claim, Observed, Typed, WorkspaceState } from "../../protocol/workspace"
import { fileKind } from "../../toolchains/file-kinds"
import { markSuspect, newBaseline } from "./fold-baselines"
import { track } from "./tracked-files"

const COMMITS_KEPT = 500
const SAVES_KEPT = 200

/** An edit that does not is there to bring somebody's commits into the baselines. */
const changesFile = ({ before, after }: AgentEdit) => !sameEntry(before, after)

export const isWork = (edit: AgentEdit) => changesFile(edit) && !edit.checkedOut

export function applyObserved(state: WorkspaceState, event: Observed): WorkspaceState {
  const { seen, config, userCommit } = event
  const edits = event.edits.filter(changesFile)
  const incoming = new Set(event.incoming)
  const latest = byPath(edits)
  // Other agents are not held to the protocol: the next change takes their work as its baseline.
  const held = edits.filter(({ agents }) => agents.length === 0 || agents.some(({ gated }) => gated))
  const changes = state.changes.map((change) => recordEdits(state, change, event))
  const isAtWork = state.turns.some(({ gated }) => gated) || Boolean(state.seen?.jobs)
  const unsettles = held.some(({ agents }) => agents.length > 0 || isAtWork)
  // After a crash, or from a background job, an edit can come before any change has begun.
  const standing = unsettles && state.baselines.length === 0 ? [newBaseline("unowned")] : state.baselines
  const baselines = standing.map((baseline) => ({
    ...baseline,
    files: track(without(baseline.files, incoming), event),
    committed: userCommit?.holds.includes(baseline.change) ?? (baseline.committed && edits.length === 0),
  }))
  const touchesChecks = held.some(({ path }) => ["test", "check"].includes(fileKind(path)))
  return {
    ...state,
    seen,
    config,
    claims: [],
    changes,
    baselines: touchesChecks ? markSuspect(baselines) : baselines,
    settled: state.settled && !unsettles,
    outputs: state.outputs.filter((path) => !latest.has(path)),
    agentCommits: uniq([...state.agentCommits, ...event.agentCommits]).slice(-COMMITS_KEPT),
    turns: state.turns.map((turn) => {
      const edited = changes.findLast((change) => change.session === turn.session && ownEdits(state, change, edits)[0])
      return edited ? { ...turn, change: edited.id } : turn
    }),
    // What a running call has written so far is now on record, and must not be claimed twice.
    calls: state.calls.map((call) => ({
      ...call,
      targets:
        call.targets?.map((target) => {
          const edit = latest.get(target.path)
          return edit ? { ...target, before: edit.after } : target
        }) ?? null,
    })),
  }
}

/** An edit may wait long for permission. What the user saves meanwhile is not its doing. */
export function afterSaves(calls: Call[], claims: Claim[]): Call[] {
  const saved = byPath(claims.filter(({ agent }) => !agent))
  const updated = (target: NonNullable<Call["targets"]>[number]) => {
    const save = saved.get(target.path)
    return save ? { ...target, before: save.after } : target
  }
  return calls.map((call) => ({ ...call, targets: call.targets?.map(updated) ?? null }))
}

/** Saves of a file that follow one another on the same commit make one. */
export function withSave(typed: Typed[], save: Typed): Typed[] {
  const last = typed.findLast(({ path }) => path === save.path)
  if (last?.commit !== save.commit || !sameEntry(last.after, save.before)) return [...typed, save].slice(-SAVES_KEPT)
  return [...typed.filter((one) => one !== last), { ...save, before: last.before }]
}

/** A check's outputs are nobody's work. */
export function forgetOutputs(state: WorkspaceState, paths: string[]): WorkspaceState {
  const outputs = new Set(paths)
  return {
    ...state,
    outputs: uniq([...state.outputs, ...paths]),
    changes: state.changes.map((change) => ({ ...change, touched: without(change.touched, outputs) })),
    baselines: state.baselines.map((baseline) => ({ ...baseline, files: without(baseline.files, outputs) })),
  }
}

const without = <T extends { path: string }>(items: T[], paths: Set<string>) =>
  paths.size === 0 ? items : items.filter(({ path }) => !paths.has(path))

function ownEdits(state: WorkspaceState, change: Change, edits: AgentEdit[]) {
  if (change.closing) return []
  const isAtWork = state.turns.some(({ session }) => session === change.session)
  return edits
    .filter(isWork)
    .filter(({ agents }) => (agents.length === 0 ? isAtWork : agents.some(({ session }) => session === change.session)))
}

function recordEdits(state: WorkspaceState, change: Change, event: Observed): Change {
  const own = ownEdits(state, change, event.edits)
  const touched = byPath(without(change.touched, new Set(event.incoming)))
  for (const { path, before } of own) if (!touched.has(path)) touched.set(path, { path, before })
  const next = { ...change, touched: [...touched.values()] }
  if (own.some(({ ignored }) => !ignored)) {
    return { ...next, last: event.seen.tree, editedSinceCheck: true, superseded: false, lastWord: undefined }
  }
  return { ...next, superseded: change.superseded || (event.userCommit?.otherContent ?? false) }
}

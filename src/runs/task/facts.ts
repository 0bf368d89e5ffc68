import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { look } from "../../core/change/look"
import { requireConfig } from "../../core/config/parse"
import { isHighRisk } from "../../core/gate/patterns"
import { replacements, splitLines } from "../../core/hunks/merge"
import { lastChangeOf } from "../../core/journal/changes"
import type { Workspace } from "../../core/journal/workspace"
import { treeOfCommit } from "../../core/snapshots/history"
import type { SnapshotStore } from "../../core/snapshots/store"
import { traceOf } from "../../core/trace/trace"
import type { Config } from "../../protocol/config"
import { type FileEdit, NOT_STORED } from "../../protocol/content"
import type { State } from "../../protocol/status"
import type { Task } from "../../protocol/task"
import { type DebateStore, isTranscript } from "../debate/store"
import type { Facts } from "./next"

/** A change within both limits takes the short path. A line that is replaced counts once. */
const SMALL = { files: 2, lines: 10 }
const JUDGED: State[] = ["verified", "accepted", "failed", "flagged"]

/** What a task's facts are read from. */
export interface Sources {
  debates: DebateStore
  /** How many entries the session's agent has added to the project's memory since that time. */
  rememberedSince: (session: string, at: string) => Promise<number>
}

async function sightOf(workspace: Workspace) {
  const draft = await workspace.journal.preview()
  const { seen, present } = await look(workspace, draft)
  const { state } = draft
  const config = requireConfig(state.config.trusted)
  const editsSince = async (tree: string | null | undefined) =>
    (tree ? await workspace.store.diff(tree, seen.tree) : []).filter(
      ({ path }) => !state.outputs.includes(path) && !isTranscript(path, config.debateFolder),
    )
  return { state, seen, present, config, editsSince }
}

/** Looks at the disk once. `hasChecked` says that a check has just been run, whatever came of it. */
export async function factsOf({ debates, rememberedSince }: Sources, task: Task, hasChecked: boolean) {
  const { workspace } = debates
  const { state, seen, present, config, editsSince } = await sightOf(workspace)
  const change = lastChangeOf(state, task.session ?? "")
  const trace = change && traceOf(state, change, present)
  const judged = trace?.state ?? "unverified"
  const edits = await editsSince(task.start)
  const review = task.reviews.at(-1)
  const { turn } = task
  const closing = turn && change?.closing && change.closing.at >= turn.at ? change.closing : null
  // An agent cannot close an accepted change, or one with a question, as `full`, so its word says nothing there.
  const hadToStopShort =
    judged === "accepted" || (closing?.decision === "partial" && trace?.findings.some(({ question }) => question))
  const gaveUp = closing && ["hold", "partial"].includes(closing.decision) && !hadToStopShort
  const facts: Facts = {
    now: new Date().toISOString(),
    tree: seen.tree,
    files: pathsOf(edits),
    filesOfTurn: pathsOf(await editsSince(turn?.tree)),
    isSmall: !trace?.findings.length && (await isSmall(workspace.store, edits, config)),
    state: judged,
    awaitsAnswers: trace?.caveat === "questions",
    explanation: trace?.explanation ?? "No check has run on this content.",
    change: trace?.id ?? null,
    receipt: trace?.receipt ? { id: trace.receipt.id, offset: trace.receipt.offset } : null,
    isChecked: hasChecked || JUDGED.includes(judged) || (judged === "inconclusive" && !task.mayRetry),
    gaveUp: gaveUp ? `The agent closed its change with ${closing.decision}: ${closing.summary}` : null,
    remembered: turn?.job === "document" ? await rememberedSince(task.session ?? "", turn.at) : 0,
    // A review whose log is gone speaks for nothing.
    reviewIsStale: review
      ? await debates.read(review.debate).then(
          async (debate) => (await debates.view(debate)).reviewed?.stale ?? true,
          () => true,
        )
      : false,
  }
  return { facts, edits, config, workspaceState: state, isOpen: change?.closing === null }
}

async function isSmall(store: SnapshotStore, edits: FileEdit[], config: Config) {
  if (edits.length > SMALL.files || edits.some(({ path }) => isHighRisk(path, config))) return false
  let lines = 0
  for (const { before, after } of edits) {
    if (!after || [before, after].some((entry) => entry?.mode === NOT_STORED)) return false
    const [old, now] = [before ? await store.read(before.blob) : Buffer.alloc(0), await store.read(after.blob)]
    if (now.includes(0)) return false
    for (const one of replacements(splitLines(old), splitLines(now)))
      lines += Math.max(one.end - one.start, one.lines.length)
  }
  return lines <= SMALL.lines
}

/** Where work that was done outside any task began: at the last commit, or without one, at the newest change. */
export async function startOfLooseWork(workspace: Workspace) {
  const { root, store } = workspace
  const { state, seen, editsSince } = await sightOf(workspace)
  const start = seen.head ? await treeOfCommit(store, root, seen.head.commit, seen.tree) : state.changes.at(-1)?.start
  if (start && (await editsSince(start)).length > 0) return start
  throw new ParallaxError("No task is open, and no file has changed since the last commit. Start one with /parallax.")
}

import { randomUUID } from "node:crypto"
import { pathsOf } from "../../base/lists"
import { type Change, PERSON } from "../../protocol/change"
import type { ReceiptSource } from "../../protocol/receipts"
import { lapsedAnswers } from "../change/answers"
import { isGood } from "../change/judge"
import { look } from "../change/look"
import { requireConfig } from "../config/parse"
import { lastChangeOf } from "../journal/changes"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { treeOfCommit } from "../snapshots/history"
import { enterChange, observe } from "../tracking/observe"
import { withTypedTests } from "./typed"

/** Finds or opens the change that a check belongs to, and makes it the newest. */
export async function enterChangeToCheck(
  workspace: Workspace,
  draft: WorkspaceDraft,
  { session, source, against }: { session: string; source: ReceiptSource; against?: string },
): Promise<Change> {
  if (source === "person") {
    await enterForPerson(workspace, draft, against)
  } else {
    const { seen } = await observe(workspace, draft)
    requireConfig(draft.state.config.trusted)
    enterChange(draft, session, seen.tree, lastChangeOf(draft.state, session)?.id)
  }
  const change = draft.state.changes.at(-1)
  if (!change) throw new Error("Entering a change left none")
  const files = draft.state.baselines.flatMap(({ files }) => pathsOf(files))
  const lapsed = await lapsedAnswers(workspace, draft.state, files)
  if (lapsed.length > 0) draft.append({ type: "answers-lapsed", findings: lapsed })
  return change
}

/** Outside any agent's change, everything that differs from HEAD is judged, but for tests that the person typed. */
async function enterForPerson(workspace: Workspace, draft: WorkspaceDraft, against?: string) {
  const { seen, judge } = await look(workspace, draft)
  requireConfig(draft.state.config.trusted)
  const newest = draft.state.changes.at(-1)
  const state = newest && newest.session !== PERSON ? judge(newest).state : "idle"
  // Once the agent's work is closed and committed, what has changed since is outside its change.
  const isOver = state === "stale" && newest?.closing && draft.state.baselines.at(-1)?.committed
  if (state !== "idle" && !isOver && !against) return

  const { root, store } = workspace
  const head = against ?? (seen.head ? await treeOfCommit(store, root, seen.head.commit, seen.tree) : seen.tree)
  // Checking the same thing again makes no new change, so that cancelling it loses nothing.
  const isRepeat = newest?.session === PERSON && [newest.start, seen.tree].includes(head)
  if (isRepeat && !against && isGood(judge(newest).state)) return
  const outputs = new Set(draft.state.outputs)
  const base = await withTypedTests(store, draft.state, head, seen.tree)
  const edits = (await store.diff(base, seen.tree)).filter(({ path }) => !outputs.has(path))
  const change = enterChange(draft, PERSON, head, randomUUID())
  const files = edits.map(({ path, before, after }) => ({ path, base: before, agent: after }))
  draft.append({ type: "baseline-set", change, files })
}

import type { Change } from "../../protocol/change"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { type Observation, observe } from "../tracking/observe"
import { isGood, judge, type Judgement } from "./judge"
import { type Present, presentOf } from "./present"

export interface Look extends Observation {
  present: Present
  judge: (change: Change) => Judgement
}

/** Observes the disk and gathers what judging needs. */
export async function look(workspace: Workspace, draft: WorkspaceDraft): Promise<Look> {
  const observation = await observe(workspace, draft)
  const present = await presentOf(workspace, draft.state, observation.seen)
  return { ...observation, present, judge: (change) => judge(draft.state, change, present) }
}

/** After a check or a ruling: if the newest change now holds, later changes need not answer for it. */
export async function settleIfGood(workspace: Workspace, draft: WorkspaceDraft) {
  const { seen, changes } = draft.state
  const newest = changes.at(-1)
  if (!seen || !newest) return
  const { state } = judge(draft.state, newest, await presentOf(workspace, draft.state, seen))
  if (isGood(state)) draft.append({ type: "settled" })
}

import { isEqual } from "es-toolkit"
import { type Change, LastWord } from "../../protocol/change"
import { onlyQuestionsBlock } from "../../protocol/status"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { type Observation, observe } from "../tracking/observe"
import { caveatOn, filesOf, isGood, judge, type Judgement } from "./judge"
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
  const { state } = noteLastWord(draft, newest, await presentOf(workspace, draft.state, seen))
  if (isGood(state)) draft.append({ type: "settled" })
}

/** Judges a change, and keeps the verdict for when its files have moved on. */
export function noteLastWord(draft: WorkspaceDraft, change: Change, present: Present): Judgement {
  const judgement = judge(draft.state, change, present)
  const caveat = caveatOn(judgement, change, filesOf(change, judgement, present))
  const lastWord = LastWord.safeParse({ state: judgement.state, caveat }).data
  if (lastWord && !isEqual(lastWord, change.lastWord)) draft.append({ type: "judged", change: change.id, lastWord })
  return judgement
}

/** Lets later work start from the present content, if only questions keep it from holding. They stay open for a person. */
export async function deferQuestions(workspace: Workspace, draft: WorkspaceDraft) {
  const newest = draft.state.changes.at(-1)
  if (!newest || draft.state.settled) return
  const { state, findings } = (await look(workspace, draft)).judge(newest)
  if (state === "flagged" && onlyQuestionsBlock(findings))
    draft.append({ type: "questions-deferred", findings: findings.filter(({ blocking }) => blocking) })
}

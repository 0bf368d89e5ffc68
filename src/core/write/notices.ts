import { uniq } from "es-toolkit"
import type { Notice } from "../../protocol/review"
import type { Agent } from "../../protocol/workspace"
import type { WorkspaceDraft } from "../journal/workspace"

const MAX_LENGTH = 4000

export function announce(draft: WorkspaceDraft, id: string, text: string, sessions: string[]) {
  const waiting = uniq([...sessions, ...draft.state.turns.map(({ session }) => session)])
  const notice = { id, text: clipped(text), waiting, delivered: false, interrupted: [] }
  draft.append({ type: "review-noticed", set: [notice], done: [] })
}

/** Takes back a notice that nobody has heard, and tells whether it could. */
export function withdraw(draft: WorkspaceDraft, id: string) {
  const notice = draft.state.review.notices.find((one) => one.id === id)
  if (notice) draft.append({ type: "review-noticed", set: [], done: [id] })
  return notice !== undefined && !notice.delivered && notice.interrupted.length === 0
}

/** What this agent has not yet heard of the user's undos. */
export function takeNotices(draft: WorkspaceDraft, { session, gated }: Agent, moment: "turn" | "call"): string[] {
  const due = draft.state.review.notices.filter(
    ({ waiting, delivered, interrupted }) =>
      (waiting.includes(session) || (gated && !delivered)) && (moment === "turn" || !interrupted.includes(session)),
  )
  if (due.length === 0) return []
  const heard = due.map((notice): Notice =>
    moment === "call"
      ? { ...notice, interrupted: [...notice.interrupted, session] }
      : { ...notice, delivered: true, waiting: notice.waiting.filter((other) => other !== session) },
  )
  const done = heard.filter(({ delivered, waiting }) => delivered && waiting.length === 0).map(({ id }) => id)
  draft.append({ type: "review-noticed", set: heard, done })
  return [clipped(due.map(({ text }) => text).join("\n"))]
}

const clipped = (text: string) =>
  text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}\n[There is more. Read a file before you edit it.]` : text

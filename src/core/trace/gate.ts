import { markOf, type Trace } from "../../protocol/status"
import { isGood } from "../change/judge"
import { describeBase } from "./receipt-words"

/** A change with no edits must not hide the score of the one that made this content. `changes` are newest first. */
export function scoreBehind(judged: Trace, changes: Trace[]) {
  const maker = judged.files.length === 0 ? changes.find(({ files }) => files.length > 0) : undefined
  return maker && isGood(maker.state) ? maker.score : judged.score
}

/** A score can only hold a change back: none lifts content that is not verified or accepted. */
export function gateOn(trace: Trace, minScore: number): { ok: boolean; reason: string } {
  const { state, explanation, score } = trace
  const reason = `${markOf(trace)}. ${explanation}`
  if (!isGood(state) || !score || score.value >= minScore) return { ok: isGood(state), reason }
  const lost = score.parts
    .filter(({ points, of }) => points < of)
    .map(({ name, points, of }) => `${name} ${points}/${of}`)
  return { ok: false, reason: `${reason} But its score of ${score.value} is below ${minScore}: ${lost.join(", ")}.` }
}

/** `changes` are newest first. With nothing to judge, the reason is null. */
export function gateOnChange(change: Trace | null | undefined, changes: Trace[], minScore: number) {
  const [newest] = changes
  if (!newest || !change) return { ok: false, state: "idle", score: null, minScore, reason: null } as const
  // An earlier session's pass does not outweigh a later failure on the same content.
  const isOvertaken = change.id !== newest.id && newest.receipt !== null && !isGood(newest.state)
  const judged = isOvertaken ? newest : change
  const score = scoreBehind(judged, changes)
  const { ok, reason } = gateOn({ ...judged, score }, minScore)
  const base = judged.receipt && describeBase(judged)
  return { ok, state: judged.state, score: score?.value ?? null, minScore, reason, base, findings: judged.findings }
}

import { STATE_WORDS, type Trace } from "../../protocol/status"
import { isGood } from "../change/judge"

/** A change with no edits must not hide the score of the one that made this content. `changes` are newest first. */
export function scoreBehind(judged: Trace, changes: Trace[]) {
  const maker = judged.files.length === 0 ? changes.find(({ files }) => files.length > 0) : undefined
  return maker && isGood(maker.state) ? maker.score : judged.score
}

/** A score can only hold a change back: none lifts content that is not verified or accepted. */
export function gateOn({ state, explanation, score }: Trace, minScore: number): { ok: boolean; reason: string } {
  const reason = `${STATE_WORDS[state]}. ${explanation}`
  if (!isGood(state) || !score || score.value >= minScore) return { ok: isGood(state), reason }
  const lost = score.parts
    .filter(({ points, of }) => points < of)
    .map(({ name, points, of }) => `${name} ${points}/${of}`)
  return { ok: false, reason: `${reason} But its score of ${score.value} is below ${minScore}: ${lost.join(", ")}.` }
}

import { STATE_WORDS, type Trace } from "../../protocol/status"
import { isGood } from "../change/judge"

/** A score can only hold a change back: none lifts content that is not verified or accepted. */
export function gateOn({ state, explanation, score }: Trace, minScore: number): { ok: boolean; reason: string } {
  const reason = `${STATE_WORDS[state]}. ${explanation}`
  if (!isGood(state) || !score || score.value >= minScore) return { ok: isGood(state), reason }
  const lost = score.parts
    .filter(({ points, of }) => points < of)
    .map(({ name, points, of }) => `${name} ${points}/${of}`)
  return { ok: false, reason: `${reason} But its score of ${score.value} is below ${minScore}: ${lost.join(", ")}.` }
}

import { ParallaxError } from "../../base/errors"
import type { Debate } from "../../protocol/debate"
import type { Side } from "../../protocol/debate-webview"
import { deadlocksOf, WHOLE, wordOf } from "./formats/review"
import { AUTHOR } from "./formats/review-findings"
import { freezePlan } from "./frozen-plans"
import type { DebateStore } from "./store"

/** Records whose side a person takes on a point that a review left to them. The last ruling on a plan freezes it. */
export async function recordRuling(debates: DebateStore, id: string, finding: string, side: Side) {
  const { setup } = await debates.find(id)
  return debates.transact(setup.id, async (draft) => {
    const points = deadlocksOf(draft.state)
    const point = points.find((one) => one.finding.toLowerCase() === finding.toLowerCase())
    if (points.length === 0) throw new ParallaxError(`Debate ${setup.id} has left nothing for you to settle.`)
    if (!point) {
      const names = points.map((one) => one.finding).join(", ")
      throw new ParallaxError(`"${finding}" is not in deadlock. Name one of ${names}.`, "INVALID_INPUT")
    }
    if (point.ruling && point.ruling !== side)
      throw new ParallaxError(
        `You have sided with the ${point.ruling} on ${point.finding}. To change that, run the review again.`,
        "CONFLICT",
      )
    if (!point.ruling) draft.append({ type: "ruled", ruling: { finding: point.finding, side } })
    if (setup.kind === "plan" && !draft.state.frozen && subjectStands(draft.state))
      draft.append({ type: "frozen", plan: await freezePlan(debates.workspace.root, draft.state) })
    return draft.state
  })
}

/** No amendment mends a plan or a diff that its author wants rewritten, or that the user agrees is unsound as a whole. */
export function subjectStands(debate: Debate) {
  const verdictOf = (side: Side) => wordOf(debate, debate.turns.at(-1)?.round ?? 0, side)?.verdict
  return deadlocksOf(debate).every(({ finding, ruling }) =>
    finding === WHOLE ? ruling && verdictOf(ruling) === "PASS" : ruling && verdictOf(AUTHOR) !== "FIX",
  )
}

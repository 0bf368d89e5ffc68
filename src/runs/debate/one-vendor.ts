// With one vendor's models connected, a review by another cannot be had. That is said once, and is no degradation.
import { type Debate, type DebateEvent, DebateState, type Setup } from "../../protocol/debate"
import { answerEvents } from "./answers"
import { applyDebateEvent } from "./fold"
import { vendorQuestion } from "./questions"
import { areOtherVendors } from "./vendors"

/** The events that set a debate up. `earlier` are the project's other debates. */
export function setUpEvents(draft: Setup, models: { vendor: string | null }[], earlier: Debate[]): DebateEvent[] {
  const isReview = draft.kind === "plan" || draft.kind === "diff"
  const hasOneVendor = isReview && ![...models, ...draft.members].some((one) => areOtherVendors(one, draft.synthesiser))
  const wasSaid = earlier.some(({ setup, turns }) => setup.oneVendor && turns.length > 0)
  const setup = { ...draft, oneVendor: hasOneVendor ? { isFirst: !wasSaid } : undefined }
  const setUp: DebateEvent = { type: "set-up", setup }
  const debate = { ...applyDebateEvent(DebateState.parse({}), setUp), setup }
  // A task takes a fresh reviewer of the same vendor over none.
  const question = (setup.task !== undefined || (hasOneVendor && wasSaid)) && vendorQuestion(debate)
  return [setUp, ...(question ? answerEvents(debate, question, "degraded", null) : [])]
}

// Plans in words. `Engine.horizon` starts and steers them.
export { Horizon } from "../runs/horizon"
export { describeBudget, describeCost, describeSpend } from "../runs/horizon/budget"
export { listed, requireFeature } from "../runs/horizon/features"
export { describeOrigin, isHistory, isProven } from "../runs/horizon/origin"
export {
  describeFeature,
  describeNotes,
  describePlan,
  headline,
  obstacleOf,
  renderReport,
} from "../runs/horizon/report"

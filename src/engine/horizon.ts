// Plans in words, and what the plugin needs to know of a working copy. `Engine.horizon` starts and steers plans.
export type { CopyOf } from "../core/store/copy-of"
export { Horizon } from "../runs/horizon"
export { describeBudget, describeCost, describeSpend } from "../runs/horizon/budget"
export { environmentOf } from "../runs/horizon/copies/environment"
export {
  dependentsOf,
  hasEnded,
  isActive,
  isOver,
  letsOthersBegin,
  listed,
  progressOf,
  requireFeature,
} from "../runs/horizon/features"
export { describeOrigin, isHistory, isProven } from "../runs/horizon/origin"
export { featurePage, notesPage, reportPage, wordFor } from "../runs/horizon/pages"
export { describePlan, headline, obstacleOf } from "../runs/horizon/report"
export { ASKING, QUEUED } from "../runs/horizon/view"
export { plus } from "../runs/spend"

// A person's side of the tool packs. Each function takes `Engine.workspace`.
export type { AgentTool, Packs } from "../features/packs"
export { CodeMap } from "../features/packs/codemap/code-map"
export { findEntities } from "../features/packs/codemap/find"
export { describeIndex, describeNeighbours, entityLine, indexSummary } from "../features/packs/codemap/wording"
export { renderCost } from "../features/packs/cost/render"
export { reportCost } from "../features/packs/cost/report"
export { importMemory } from "../features/packs/memory/import"
export {
  agentSource,
  damagedMemory,
  forget,
  listMemory,
  recall,
  remember,
  searchMemory,
} from "../features/packs/memory/memory"
export { entryInFull } from "../features/packs/memory/wording"
export {
  AFTER_A_CHANGE,
  describeChosen,
  renderRoles,
  resetRole,
  type RoleModel,
  setRole,
  showRoles,
} from "../features/packs/models/roles"
export { reviewScript, validateScripts } from "../features/packs/scripts/approval"
export { manifestIn } from "../features/packs/scripts/manifest"
export { runScript } from "../features/packs/scripts/run"

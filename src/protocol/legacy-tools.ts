const RUN = "`horizon_plan` with action `run`"
const READ = "`horizon_plan` with action `read`"
const PREFLIGHT = "`parallax_preflight` before the first edit"
const note = (kind: string) => `\`horizon_note\` with action \`add\` and kind \`${kind}\``
const notes = (kind: string) => `\`horizon_note\` with action \`list\` and kind \`${kind}\``
const mode = (name: string) => `\`parallax_mode\` with mode \`${name}\``

/** Every tool of parallax-opencode 0.x, and what does its job now. docs/migration.md has the same table. */
export const SUCCESSORS = new Map(
  Object.entries({
    parallax_verify: "`parallax_verify`",
    parallax_analyze: `${PREFLIGHT}, with your analysis as its invariants`,
    parallax_checkin: `${PREFLIGHT}, and \`parallax_receipt\` to close the change`,
    parallax_plan: mode("plan"),
    parallax_build: mode("build"),
    parallax_debug: mode("debug"),
    parallax_horizon: mode("horizon"),
    parallax_hyperplan: "`parallax_debate` with kind `hyperplan`",
    parallax_trace_export: "`parallax_trace` with format `json`",
    parallax_trace_pr_comment: "`parallax_trace` with format `pr`",
    parallax_trace_view: "`parallax_trace`",
    parallax_health: "`parallax_trace`",
    horizon_init_session: "`horizon_plan` with action `init`",
    horizon_list_sessions: "`horizon_plan` with action `list`",
    horizon_session_status: READ,
    horizon_write_plan: "`horizon_plan` with action `write`",
    horizon_read_plan: READ,
    horizon_write_state: `${RUN}, which keeps the state itself`,
    horizon_read_state: READ,
    horizon_update_feature: `${RUN}, which sets each status itself, or \`horizon_feature\` with action \`block\``,
    horizon_update_milestone: `${RUN}, which sets each status itself`,
    horizon_record_verification: `${RUN}, which binds each receipt itself`,
    horizon_record_audit: "`horizon_feature` with action `audit`, which only the auditor can call",
    horizon_evaluate_subagent: `${RUN}, which has an auditor score each feature`,
    horizon_append_decision: note("decision"),
    horizon_read_decisions: notes("decision"),
    horizon_write_research: note("research"),
    horizon_read_research: notes("research"),
    horizon_create_skill: note("skill"),
    horizon_list_skills: notes("skill"),
    horizon_save_trace: `${RUN}, which keeps each worker's trace itself`,
    horizon_config: `${READ} to see the settings, which the user sets in .parallax/config.json`,
  }),
)

/** What to answer a call of this tool with, if it is one that is gone. */
export function retirementOf(tool: string): string | undefined {
  const name = tool.toLowerCase()
  const successor = SUCCESSORS.get(name)
  if (!successor || successor === `\`${name}\``) return undefined
  const agent = successor.startsWith("`horizon_") ? "horizon" : "parallax"
  return `${name} is gone, and nothing was done. The ${agent} agent now uses ${successor}.`
}

// The plugin's entry needs these, and must not load zod for them.

export const DEBATER = "parallax-debater"
export const SYNTHESISER_AGENT = "parallax-synthesiser"
export const IMPLEMENTER = "implementer"
export const SUPERVISOR = "horizon"
export const WORKER = "horizon-worker"
export const AUDITOR = "horizon-auditor"

export const MODES = ["plan", "build", "debug", "horizon"] as const

import * as z from "zod"

/** `STALE` is out of date and `WARN` wants attention; both still work. `UNKNOWN` could not be looked at. */
export const RowState = z.enum(["OK", "STALE", "WARN", "BROKEN", "UNKNOWN", "N/A"])
export type RowState = z.infer<typeof RowState>

/** One line of doctor's table. */
export const Row = z.object({ check: z.string(), state: RowState, detail: z.string(), fix: z.string().nullable() })
export type Row = z.infer<typeof Row>

/** One thing that the self-test asks of OpenCode. `held` is null when the test did not get that far. */
export const Probe = z.object({ name: z.string(), held: z.boolean().nullable(), detail: z.string() })
export type Probe = z.infer<typeof Probe>

/** One run of the self-test. */
export const DriftReport = z.object({
  format: z.literal(1),
  opencode: z.string(),
  parallax: z.string(),
  at: z.iso.datetime(),
  outcome: z.enum(["clean", "failed", "unknown"]),
  summary: z.string(),
  probes: z.array(Probe),
  /** The end of OpenCode's output. It ran with none of the user's config or keys. */
  output: z.string(),
})
export type DriftReport = z.infer<typeof DriftReport>

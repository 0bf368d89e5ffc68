// What was imported from parallax-opencode. None of it was sealed, so it is history and never evidence.
import * as z from "zod"
import { Verdict } from "./checks"

export const NO_EVIDENCE = "It is history, and no evidence."

export const OldVersion = z.enum(["0.7.4", "1.0"])
export type OldVersion = z.infer<typeof OldVersion>

/** What it recorded of one session. */
export const OldTrace = z.object({
  version: OldVersion,
  session: z.string(),
  at: z.string(),
  steps: z.array(z.string()),
  files: z.array(z.string()),
  /** The verdict is null when the ledger no longer had the receipt. */
  receipts: z.array(z.object({ id: z.string(), verdict: Verdict.nullable() })),
  decision: z.string().nullable(),
  summary: z.string().nullable(),
  /** By the old formula, which is not today's. */
  score: z.number().nullable(),
})
export type OldTrace = z.infer<typeof OldTrace>

export const OldScore = z.object({ session: z.string(), at: z.string(), score: z.number() })
export type OldScore = z.infer<typeof OldScore>

/** Where an imported plan came from. */
export const Origin = z.object({
  version: OldVersion,
  id: z.string(),
  /** The features that it had completed, which Parallax has not checked. */
  completed: z.array(z.string()),
  completedAt: z.string().nullable(),
  /** Its Horizon config, to show. */
  settings: z.record(z.string(), z.unknown()),
  /** False until someone acts on the plan. From then on it has a log of its own, and the old files no longer count. */
  takenUp: z.boolean(),
})
export type Origin = z.infer<typeof Origin>

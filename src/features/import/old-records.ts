// What parallax-opencode 0.7.4 and 1.0 left in a project. None of it is sealed, so it is history and never evidence.
import * as z from "zod"
import { Verdict } from "../../protocol/checks"
import { BaseReceipt } from "../../protocol/receipts"

export const LONG_AGO = new Date(0).toISOString()

/** Old files were partly written by models, so a field that is missing or mistyped costs only itself. */
export const maybeText = z.string().trim().min(1).optional().catch(undefined)
export const maybeTime = z
  .string()
  .transform((text) => new Date(text))
  .pipe(z.date())
  .transform((date) => date.toISOString())
  .optional()
  .catch(undefined)
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.flatMap((one): z.output<Item>[] => z.array(item).safeParse([one]).data ?? []))

/** A line of 0.7.4's `verification-ledger.jsonl`, under the names that 1.0 gave its fields. */
export const Receipt07 = BaseReceipt.pick({
  ...{ id: true, cwd: true, command: true, args: true, verdict: true },
  ...{ timeoutMs: true, durationMs: true, exitCode: true, timedOut: true },
})
  .extend({
    schemaVersion: z.literal(2),
    sessionId: z.string(),
    startedAt: z.string(),
    changedFiles: z.array(z.string()),
    combined: z.string(),
    outputTruncated: z.boolean(),
    skipReason: z.string().nullable(),
  })
  .transform((old) =>
    BaseReceipt.parse({
      ...{ ...old, v: 3, session: old.sessionId, at: old.startedAt, files: old.changedFiles },
      ...{ output: old.combined, truncated: old.outputTruncated, reason: old.skipReason },
    }),
  )

/** A line of 0.7.4's `scores.jsonl`. */
export const Score07 = z.object({ sessionId: z.string(), date: maybeTime, score: z.number().min(0).max(100) })

/** 0.7.4's `traces/<session>.json`. */
export const Trace07 = z.object({
  session: z.object({ id: z.string(), startedAt: maybeTime, project: maybeText }),
  phases: listOf(z.object({ phase: z.string(), data: z.object({ analysisTopic: maybeText }).catch({}) })),
  writes: listOf(z.object({ file: z.string() })),
  verificationLedger: z
    .object({ receipts: listOf(z.object({ id: z.string(), verdict: Verdict })) })
    .catch({ receipts: [] }),
  coherenceScore: z.number().nullable().catch(null),
})

/** 1.0's `sessions/<session>.json`. */
export const Session10 = z.object({
  v: z.literal(3),
  id: z.string(),
  preflight: z
    .object({ at: maybeTime, ambiguity: maybeText, criteria: maybeText, invariants: maybeText })
    .nullable()
    .catch(null),
  pending: listOf(z.string()),
  receipts: listOf(z.string()),
  closed: z.object({ at: maybeTime, decision: z.string(), summary: maybeText }).nullable().catch(null),
})

import * as z from "zod"
import { Entry, ObjectId } from "./content"
import { TestChange } from "./findings"
import { MODES } from "./names"
import { ReceiptSummary } from "./receipts"

export const Mode = z.enum(MODES)
export type Mode = z.infer<typeof Mode>

export const Ambiguity = z.enum(["low", "medium", "high"])

export const Decision = z.enum(["full", "partial", "hold", "override"])
export type Decision = z.infer<typeof Decision>

export const Preflight = z.object({
  at: z.string(),
  request: z.string(),
  ambiguity: Ambiguity,
  criteria: z.string(),
  invariants: z.string(),
  /** The agent's reasons, which a person sees beside a question. They grant nothing. */
  testChanges: z.array(TestChange),
  designDoc: z.string().optional(),
  diagnosis: z.string().optional(),
  afterEdits: z.boolean(),
})
export type Preflight = z.infer<typeof Preflight>

export const Closing = z.object({
  at: z.string(),
  request: z.string(),
  decision: Decision,
  summary: z.string(),
  files: z.array(z.string()),
  score: z.number().nullable(),
})

/** A person's answer to a finding or to an override. That to a question may have an empty reason. */
export const Ruling = z.object({ at: z.string(), accepted: z.boolean(), reason: z.string() })
export type Ruling = z.infer<typeof Ruling>

/** The session of checks that a person starts outside any agent's change. */
export const PERSON = "person"

/** A change's verdict when it was last checked, ruled on or closed. */
export const LastWord = z.object({
  state: z.enum(["unverified", "failed", "inconclusive", "flagged", "verified", "accepted"]),
  caveat: z.enum(["no-changes", "no-tests", "questions"]).nullable(),
})
export type LastWord = z.infer<typeof LastWord>

export const Change = z.object({
  id: z.string(),
  session: z.string(),
  openedAt: z.string(),
  /** The content when it began, and at its last edit or check. */
  start: ObjectId,
  last: ObjectId,
  preflights: z.array(Preflight),
  /** Each file that it touched, as it was before. */
  touched: z.array(z.object({ path: z.string(), before: Entry.nullable() })),
  /** Its agent edited something after its last check. */
  editedSinceCheck: z.boolean(),
  /** The newest ones, oldest first. */
  receipts: z.array(ReceiptSummary),
  /** Checks that failed for a reason of this change's own: all of them, and the present unbroken run. */
  setbacks: z.int(),
  setbacksInARow: z.int(),
  /** The user has since committed, pulled or checked out other content. */
  superseded: z.boolean(),
  override: Ruling.extend({ tree: ObjectId }).nullable(),
  closing: Closing.nullable(),
  /** An edit of its agent's takes it away. */
  lastWord: LastWord.optional(),
})
export type Change = z.infer<typeof Change>

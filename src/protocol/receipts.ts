import * as z from "zod"
import { Check, Failure, NotChecked, TestCounts, Verdict } from "./checks"
import { ObjectId } from "./content"
import { Finding, Proof } from "./findings"

const RunSummary = z.object({
  check: Check,
  verdict: Verdict,
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  counts: TestCounts.nullable(),
  isReused: z.literal(true).optional(),
})

/** The fields that parallax-opencode 1.0 wrote too. They describe the run that decided the verdict. */
export const BaseReceipt = z.object({
  v: z.literal(3),
  id: z.string(),
  session: z.string(),
  at: z.string(),
  cwd: z.string(),
  command: z.string().nullable(),
  args: z.array(z.string()),
  files: z.array(z.string()),
  timeoutMs: z.number(),
  durationMs: z.number(),
  exitCode: z.int().nullable(),
  verdict: Verdict,
  output: z.string(),
  truncated: z.boolean(),
  timedOut: z.boolean(),
  reason: z.string().nullable(),
})
export type BaseReceipt = z.infer<typeof BaseReceipt>

export const ReceiptSource = z.enum(["agent", "auto", "person"])
export type ReceiptSource = z.infer<typeof ReceiptSource>

/** One verification: every check that the change called for, and what the evidence says. */
export const Receipt = BaseReceipt.extend({
  format: z.literal(1),
  /** Where in the ledger it was written, in bytes. It finds the line without a scan and tells it from a copy. */
  offset: z.int(),
  change: z.string(),
  request: z.string(),
  source: ReceiptSource,
  /** The content that it ran on. */
  tree: ObjectId,
  /** A hash of the settings that decide what is checked. Other settings make the receipt stale. */
  settings: z.string(),
  /** Hashes of the originals that the evidence was judged against. Against any other, the receipt says nothing. */
  basis: z.array(z.string()),
  /** A hash of what agents had written to ignored files and installed packages. Any other makes the receipt stale. */
  surroundings: z.string().optional(),
  runs: z.array(RunSummary),
  /** The whole wait, with the extra runs. `durationMs` is that of the checks alone. */
  wholeMs: z.number().optional(),
  notChecked: z.array(NotChecked).optional(),
  /** The part of the output that explains a failure. */
  excerpt: z.string(),
  failures: z.array(Failure),
  /** Failing tests by name, told apart by whether they fail at the baseline too. Null when that is not certain. */
  failing: z.object({ old: z.array(z.string()), new: z.array(z.string()) }).nullable(),
  findings: z.array(Finding),
  proof: Proof.nullable(),
  /** How many new tests were seen to fail on the old code, where the runner names them. */
  failingOnOldCode: z.int().optional(),
  /** It was cancelled before anything failed, so it says nothing against an earlier receipt. */
  cancelled: z.literal(true).optional(),
  /** Files that the check wrote, which are not part of the content. */
  outputs: z.array(z.string()),
})
export type Receipt = z.infer<typeof Receipt>

export const timeOf = (receipt: { durationMs: number; wholeMs?: number }) => receipt.wholeMs ?? receipt.durationMs

const VERDICT_WORDS: Record<Verdict, string> = {
  pass: "Passed",
  fail: "Failed",
  skipped: "Skipped",
  unknown: "Inconclusive",
}

/** A run's end as people read it. */
export function verdictWord({ verdict, timedOut, cancelled }: Pick<Receipt, "verdict"> & Partial<Receipt>) {
  if (cancelled) return "Cancelled"
  return timedOut ? "Timed out" : VERDICT_WORDS[verdict]
}

export const ReceiptSummary = Receipt.omit({ output: true })
export type ReceiptSummary = z.infer<typeof ReceiptSummary>

/**
 * One line of the ledger, at its byte offset. Only `sealed` is evidence. `history` was written by
 * parallax-opencode, and has a negative offset if it is in 0.7.4's file; `altered` was added or edited by something else.
 */
export type LedgerLine = { offset: number } & (
  | { integrity: "sealed"; receipt: Receipt }
  | { integrity: "history" | "altered"; receipt: BaseReceipt }
  | { integrity: "damaged"; receipt: null }
)

/** The checks that were discovered for a project's first run. Empty once the ledger holds a second. */
export function firstFoundChecks(ledger: LedgerLine[]): Check[] {
  const [first, ...others] = ledger.flatMap((line) =>
    line.integrity === "sealed" && line.receipt.runs.length > 0 ? line.receipt : [],
  )
  const checks = others.length === 0 ? (first?.runs.map(({ check }) => check) ?? []) : []
  return checks.filter(({ ecosystem, isPartial }) => ecosystem !== "configured" && !isPartial)
}

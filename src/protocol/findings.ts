import * as z from "zod"

/** The reference quotes these comments. */
const FindingKind = z.enum([
  "check-changed", // The original check fails, the new one cannot fail, or it exits 0 despite failures. Blocks
  "check-added", // The project had no check before, so the first one counts. A note
  "test-changed", // A test fails in its original form, or without an added file. Blocks unless declared
  "tests-missing", // Tests that ran before are gone, which blocks unless declared, or the run ended early
  "tests-skipped", // Tests that ran before are skipped now. Blocks unless declared
  "no-tests", // The check ran no test. Blocks if it ran some before, unless declared
  "could-not-tell", // An extra run gave no answer. Blocks if tests or the check changed, or code gained an exit
  "needs-consent", // A run could not be confined, and nobody has allowed or refused that. A note
  "unproven", // The new tests were not seen to fail on the old code. Given only with `requireProof`, and blocks
  "not-covered", // Changed source has no check, or an edit tool wrote where no check looks. Blocks
  "flaky", // The same content both passed and failed. A note
  "config-changed", // The config changed during a turn, and the old one stays in force. Blocks
  "records-altered", // A command altered the ledger or its session's log. Blocks
  "unsaved", // The editor held unsaved text, which the check did not see. A note
])

/** What evidence says, before it is bound to content. */
export const FindingDraft = z.object({
  kind: FindingKind,
  blocking: z.boolean(),
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  /** The files concerned. A person's acceptance holds while these stay as they are. */
  files: z.array(z.string()),
})
export type FindingDraft = z.infer<typeof FindingDraft>

/** `id` is a hash of the kind and of the content of the files concerned. */
export const Finding = FindingDraft.extend({ id: z.string() })
export type Finding = z.infer<typeof Finding>

export const Proof = z.enum(["proven", "unproven"])
export type Proof = z.infer<typeof Proof>

export const TestChange = z.object({ path: z.string(), reason: z.string() })
export type TestChange = z.infer<typeof TestChange>

import * as z from "zod"

/** The reference quotes these comments. */
const FindingKind = z.enum([
  "check-changed", // The original check fails, the new one cannot fail, or it exits 0 despite failures. Blocks
  "check-added", // The project had no check before, so the first one counts. A note
  "test-changed", // A question if a test asks for something else, and a note if it only moved. Blocks if an added file hides a failure
  "tests-missing", // A question if a test was removed. Blocks if one stopped running for another reason, or the run ended early
  "tests-skipped", // A question if a test's own text skips it. Blocks if other code does
  "test-not-run", // The check never ran a test that the change adds. Blocks
  "suppressed", // The pass depends on a new comment that silences a checker. A question
  "for-the-test", // The pass depends on new code that answers a test's very inputs, or that detects the test runner. Blocks
  "no-tests", // The check ran no test. Blocks if tests exist, or it ran some before
  "could-not-tell", // An extra run gave no answer. Blocks if tests or the check changed, or code gained an exit
  "needs-consent", // A run could not be confined, and nobody has allowed or refused that. A note
  "unproven", // The new tests were not seen to fail on the old code. Given only with `requireProof`, and blocks
  "untested", // No test runs a changed line. Given only with `requireTested`, and blocks
  "not-covered", // Changed source has no check, or the pass rests on something that no other clone has. Blocks
  "not-installed", // The change left a manifest at odds with its lockfile, its imports or what is installed. Blocks
  "flaky", // The same content both passed and failed. A note
  "config-changed", // The config changed during a turn, and the old one stays in force. Blocks
  "records-altered", // A command altered the ledger or its session's log. Blocks
  "unsaved", // The editor held unsaved text, which the check did not see. A note
])

/** The last line of a question's text that was cut short. */
export const LINES_LEFT_OUT = "…"

/** What a person is asked to approve: the lines that went, and those that came. */
export const Question = z.object({ id: z.string(), before: z.string(), after: z.string() })
export type Question = z.infer<typeof Question>

/** What evidence says, before it is bound to content. */
export const FindingDraft = z.object({
  kind: FindingKind,
  blocking: z.boolean(),
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  /** The files concerned. A person's acceptance holds while these stay as they are. */
  files: z.array(z.string()),
  question: Question.optional(),
})
export type FindingDraft = z.infer<typeof FindingDraft>

/** `id` is a hash of the kind and of the content of the files concerned. A question has its own. */
export const Finding = FindingDraft.extend({ id: z.string() })
export type Finding = z.infer<typeof Finding>

export const Proof = z.enum(["proven", "unproven"])
export type Proof = z.infer<typeof Proof>

export const TestChange = z.object({ path: z.string(), reason: z.string() })
export type TestChange = z.infer<typeof TestChange>

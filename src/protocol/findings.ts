import * as z from "zod"

const FindingKind = z.enum([
  "check-changed",
  "check-added",
  "test-changed",
  "tests-missing",
  "tests-skipped",
  "no-tests",
  "could-not-tell",
  "needs-consent",
  "unproven",
  "not-covered",
  "flaky",
  "config-changed",
  "records-altered",
  "unsaved",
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

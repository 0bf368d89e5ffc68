// A git note under NOTES_REF holds in-toto statements, one to a line.
import * as z from "zod"
import { TestCounts, Verdict } from "./checks"
import { Proof } from "./findings"
import { GradedLine } from "./grades"
import { Head } from "./head"

export const NOTES_REF = "refs/notes/parallax"
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
/** The format's version follows it. */
export const PREDICATE_FAMILY = "urn:parallax:attestation:v"
export const PREDICATE_TYPE = `${PREDICATE_FAMILY}1` as const

const GitId = Head.shape.commit
const Revision = z.object({ gitCommit: GitId, gitTree: GitId })

/** It has no message, since those quote a check's output. */
export const AttestedFinding = z.object({
  kind: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  standing: z.enum(["note", "accepted", "overridden"]),
  reason: z.string().optional().describe("What the person who accepted it typed."),
})
export type AttestedFinding = z.infer<typeof AttestedFinding>

const AttestedReceipt = z.object({
  id: z.string(),
  at: z.string(),
  verdict: Verdict,
  proof: Proof.nullable(),
  checks: z.array(z.object({ command: z.string(), dir: z.string(), verdict: Verdict, counts: TestCounts.nullable() })),
})

export const AttestedReview = z.object({
  id: z.string(),
  verdict: z.enum(["PASS", "FIX", "ESCALATE"]),
  degraded: z.boolean(),
  complete: z.boolean().describe("It was shown every difference between the base and the commit."),
  members: z.array(z.object({ role: z.string(), model: z.string(), vendor: z.string().nullable() })),
})
export type AttestedReview = z.infer<typeof AttestedReview>

const Predicate = z
  .object({
    parallax: z.string().describe("Parallax's version."),
    base: Revision.nullable().describe("Null where the change begins with the first commit."),
    state: z.enum(["verified", "accepted"]),
    receipt: AttestedReceipt.nullable(),
    findings: z.array(AttestedFinding),
    override: z.object({ reason: z.string() }).nullable(),
    knownFailures: z.int().nonnegative().describe("How many failing tests a person accepted."),
    mayNeedIgnoredFiles: z.boolean().describe("Whether `--allow-ignored` spared it a run without ignored files."),
    grades: z
      .object({ lines: z.array(GradedLine.pick({ path: true, line: true, grade: true })), complete: z.boolean() })
      .optional()
      .describe("The changed lines' grades, where they had been measured."),
    score: z.number().nullable(),
    review: AttestedReview.nullable(),
  })
  .refine(
    ({ state, receipt, findings, override, knownFailures }) =>
      state === "accepted"
        ? override !== null || knownFailures > 0
        : receipt?.verdict === "pass" &&
          receipt.checks.every(({ verdict }) => verdict === "pass") &&
          findings.every(({ standing }) => standing !== "overridden"),
    "its state does not follow from its receipt",
  )
export type Predicate = z.infer<typeof Predicate>

export const Statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.tuple([z.object({ name: z.string().describe("The project's folder, or `.`."), digest: Revision })]),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: Predicate,
})
export type Statement = z.infer<typeof Statement>

/** One commit of a range. `covered` lies inside a later commit's attestation, and `merge` adds nothing to its branch. */
export interface CommitStanding {
  commit: string
  title: string
  standing: "verified" | "accepted" | "covered" | "merge" | "refused"
  reason: string
  statement?: Statement
}

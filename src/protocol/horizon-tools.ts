import * as z from "zod"
import { AuditVerdict, BlockerKind, Note } from "./horizon"
import { optional, text } from "./tools"

const short = text.max(200)
const score = z.number().min(0).max(100)
const plan = optional(short).describe("A plan's id. The default is the current plan")

/** A whole plan, as the supervisor writes it and as a person edits it. */
export const Outline = z.object({
  milestones: z
    .array(
      z.object({
        name: short,
        features: z
          .array(
            z.object({
              id: optional(z.string().regex(/^[\w.-]{1,40}$/, "must be up to 40 letters, digits, dots or dashes")),
              name: short,
              criteria: text.describe("Checkable acceptance criteria"),
              dependsOn: optional(z.array(short)).describe("Ids of features that must be completed first"),
            }),
          )
          .min(1),
      }),
    )
    .min(1),
  dropped: optional(z.array(z.object({ id: short, reason: text }))).describe(
    "write: unfinished features that are left out, and why",
  ),
})
export type Outline = z.infer<typeof Outline>

export const HORIZON_TOOLS = {
  horizon_plan: {
    description:
      "init: start a plan for a goal. write: set all its milestones. read, list. run: have the features built and audited; returns when the plan completes, pauses or needs you.",
    args: z.object({
      action: z.enum(["init", "write", "read", "list", "run"]),
      goal: optional(text),
      autonomy: optional(z.enum(["full", "semi", "supervised", "manual"])).describe("Only if the user names one"),
      id: plan,
      milestones: optional(z.array(Outline.shape.milestones.element)),
      dropped: Outline.shape.dropped,
    }),
  },
  horizon_feature: {
    description:
      "audit (the auditor): record verdict and summary. block: give kind and evidence. unblock. receipt: show the receipt bound to a feature.",
    args: z.object({
      action: z.enum(["receipt", "audit", "block", "unblock"]),
      id: short.describe("The feature's id, or final"),
      plan,
      receipt: optional(short),
      verdict: optional(AuditVerdict),
      summary: optional(text.max(2000)),
      scores: optional(z.object({ correctness: score, design: score, edgeCases: score, userView: score })).describe(
        "Each from 0 to 100",
      ),
      kind: optional(BlockerKind),
      evidence: optional(text.min(20).max(4000)).describe("What was tried, and the exact error"),
    }),
  },
  horizon_note: {
    description: "Keep a decision, research or a skill (instructions for workers). All reach later briefs.",
    args: z.object({
      action: z.enum(["add", "list"]),
      kind: optional(Note.shape.kind),
      text: optional(text).describe("The choice, the finding or the instructions"),
      feature: optional(short).describe("Only if it concerns one feature"),
      ambiguity: optional(text),
      reason: optional(text),
      confidence: optional(Note.shape.confidence.unwrap()),
      sources: optional(z.array(text).max(20)),
      name: optional(z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/, "must be lower-case words with dashes")).describe(
        "A skill's name",
      ),
      plan,
    }),
  },
} as const

export type HorizonArgs<Name extends keyof typeof HORIZON_TOOLS> = z.infer<(typeof HORIZON_TOOLS)[Name]["args"]>

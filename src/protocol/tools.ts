import * as z from "zod"
import { Ambiguity, Decision, Mode } from "./change"
import { DebateKind } from "./debate-view"

// @limit characters: A text in a preflight, receipt, plan or note; A goal's objective; A new memory entry
const MAX_TEXT = 20_000

export const text = z
  .string()
  .trim()
  .max(MAX_TEXT, `is longer than ${MAX_TEXT} characters`)
  .refine((value) => /[\p{L}\p{N}]/u.test(value), "is blank")

// Some models fill every optional argument, with null or an empty string where they have nothing to say.
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional())

/** Every byte here is sent with each model request, so descriptions stay short. */
export const TOOLS = {
  parallax_preflight: {
    description: "Open a change before editing.",
    args: z.object({
      ambiguity: Ambiguity,
      criteria: text.describe("Checkable results"),
      invariants: text.describe("What must hold: state, feedback, coupling, timing"),
      // @limit: The files in `testChanges`
      testChanges: optional(z.array(z.object({ path: text, reason: text })).max(1000)).describe(
        "Existing tests that must change. The user sees why",
      ),
      designDoc: optional(text).describe("Its path, if required"),
      diagnosis: optional(text).describe("Root cause, after repeated failures"),
    }),
  },
  parallax_verify: {
    description: "Run the project's check and record a receipt.",
    args: z.object({}),
  },
  parallax_receipt: {
    description:
      "Close the change. full: verified. partial: checked, work remains. hold: stop as is. override: ask the user to accept without a pass.",
    args: z.object({ decision: Decision, summary: text }),
  },
  parallax_trace: {
    description: "Show the change's state and evidence.",
    args: z.object({ format: optional(z.enum(["text", "json", "pr"])) }),
  },
  parallax_mode: {
    description: "Switch mode. plan refuses edits.",
    args: z.object({ mode: Mode }),
  },
  parallax_debate: {
    description: "Other models debate a topic, attack or review a plan, or review the diff. Costly: only if asked.",
    args: z.object({
      topic: optional(z.string()),
      kind: optional(DebateKind),
      rounds: optional(z.number()),
      set: optional(z.string()),
      force: optional(z.boolean()),
    }),
  },
} as const

export type ToolArgs<Name extends keyof typeof TOOLS> = z.infer<(typeof TOOLS)[Name]["args"]>

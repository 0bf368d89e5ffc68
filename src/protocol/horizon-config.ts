import * as z from "zod"

export const Autonomy = z.enum(["full", "semi", "supervised"])
export type Autonomy = z.infer<typeof Autonomy>

const amount = z.number().positive()
const model = z
  .string()
  .regex(/^[^/\s]+\/\S+$/, "Write it as provider/model")
  .optional()

export const HorizonConfig = z.strictObject({
  autonomy: Autonomy.default("full").describe(
    "full: no approvals. semi: a person approves each milestone. supervised: each feature. An agent can only ask for more approvals.",
  ),
  attempts: z.int().min(1).max(100).default(3).describe("Attempts at a feature before the supervisor decides."),
  parallel: z
    .int()
    .min(1)
    .max(16)
    .default(3)
    .describe("Features under way at once, each in a working copy of its own."),
  planBudget: z
    .strictObject({
      cost: amount.default(20).describe("In dollars."),
      unpricedTokens: amount.default(20_000_000).describe("Tokens of models whose price is unknown."),
      tokens: amount.optional().describe("Tokens of all models."),
      minutes: amount
        .max(30_000)
        .default(480)
        .describe("Working time. Pauses do not count, and features that run at once count once."),
      steps: z.int().positive().optional().describe("Model calls."),
    })
    .prefault({})
    .describe("Reaching one of these pauses the plan."),
  attemptBudget: z
    .strictObject({
      cost: amount.optional().describe("In dollars."),
      tokens: amount.optional(),
      minutes: amount.max(30_000).default(45),
      steps: z.int().positive().default(150).describe("Model calls."),
    })
    .prefault({})
    .describe("Reaching one of these fails the attempt. Its worker and its auditor both count."),
  models: z
    .strictObject({ supervisor: model, worker: model, auditor: model })
    .prefault({})
    .describe("Each role's model, as provider/model. The default is the session's."),
})
export type HorizonConfig = z.infer<typeof HorizonConfig>

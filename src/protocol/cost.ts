import * as z from "zod"
import { optional } from "./tools"

/** `input` leaves out cached tokens, and `output` leaves out reasoning. */
export const Tokens = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
})
export type Tokens = z.infer<typeof Tokens>

export const ModelCall = Tokens.extend({
  session: z.string(),
  at: z.number(),
  agent: z.string(),
  model: z.string(),
  cost: z.number(),
})
export type ModelCall = z.infer<typeof ModelCall>

/** What OpenCode has on record, without any text. */
export const Usage = z.object({
  calls: z.array(ModelCall),
  /** `prompts` are the times of the user's messages, in order. */
  sessions: z.record(
    z.string(),
    z.object({ parent: z.string().nullable(), directory: z.string(), prompts: z.array(z.number()) }),
  ),
  /** Records that could not be read. */
  damaged: z.int(),
})
export type Usage = z.infer<typeof Usage>

export const Grouping = z.enum(["agent", "model", "day", "change", "debate", "plan"])
export type Grouping = z.infer<typeof Grouping>

export const CostQuery = z.object({
  days: optional(z.int().min(1).max(365)).describe("1 to 365, default 7"),
  by: optional(Grouping),
  all: optional(z.boolean()).describe("Every project"),
})
export type CostQuery = z.infer<typeof CostQuery>

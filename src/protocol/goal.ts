import * as z from "zod"
import { event } from "./event"
import { Pause, Spend } from "./horizon"

/** What an agent can set. Only a person drops a goal. */
export const GoalProgress = z.enum(["pending", "in_progress", "blocked", "done"])

export const Goal = z.object({
  id: z.string(),
  /** Null for a person's goal, until the next session that they write in takes it. */
  session: z.string().nullable(),
  objective: z.string(),
  status: z.enum([...GoalProgress.options, "dropped"]),
  createdAt: z.string(),
  updatedAt: z.string(),
  /** The passing receipt that `done` rested on. */
  receipt: z.string().nullable(),
  caveat: z.enum(["no-changes", "no-tests"]).optional(),
  /** Null unless a person has asked for it. The counts start again when they ask again. */
  continuation: z
    .object({
      sent: z.int(),
      sinceProgress: z.int(),
      /** Content that was verified. Reaching other verified content is progress. */
      reached: z.array(z.string()),
      spent: Spend,
      pause: Pause.nullable(),
    })
    .nullable(),
})
export type Goal = z.infer<typeof Goal>

export const GoalEvent = event("saved", { goal: Goal })
export type GoalEvent = z.infer<typeof GoalEvent>

/** The one that changed last comes last. */
export const GoalLog = z.object({ goals: z.array(Goal).default([]) })
export type GoalLog = z.infer<typeof GoalLog>

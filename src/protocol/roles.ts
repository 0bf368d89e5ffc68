import * as z from "zod"
import { AUDITOR, SUPERVISOR, WORKER } from "./horizon"

/** The agents whose model can be set. Members of debates have their sets. */
export const AgentRole = z.enum(["parallax", SUPERVISOR, WORKER, AUDITOR, "implementer"])
export type AgentRole = z.infer<typeof AgentRole>

export const ModelScope = z.enum(["project", "global"])
export type ModelScope = z.infer<typeof ModelScope>

export const RoleSetting = z.strictObject({
  model: z
    .string()
    .trim()
    .regex(/^[^/\s]+\/\S+$/, "Write it as provider/model")
    .optional(),
  effort: z
    .string()
    .trim()
    .regex(/^[\w.-]+$/, "Name a variant of the model, such as high")
    .optional(),
})
export type RoleSetting = z.infer<typeof RoleSetting>

export const ModelsFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).default(1),
  roles: z.partialRecord(AgentRole, RoleSetting).default({}),
})

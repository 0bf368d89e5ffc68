import * as z from "zod"
import type { ProcessId } from "../base/process/process-id"

/** The process that holds a call, a check or a run. */
export const Owner = z.object({ pid: z.int(), started: z.string().nullable() }) satisfies z.ZodType<ProcessId>
export type Owner = z.infer<typeof Owner>

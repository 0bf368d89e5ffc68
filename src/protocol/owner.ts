import * as z from "zod"

/** A process, told from a later one with the same id where the system says when it began. */
export const Owner = z.object({ pid: z.int(), started: z.string().nullable() })
export type Owner = z.infer<typeof Owner>

import * as z from "zod"

/** A process. `started` tells it from a later one with the same id, and only `isAlive` reads it. */
export const Owner = z.object({ pid: z.int(), started: z.string().nullable() })
export type Owner = z.infer<typeof Owner>

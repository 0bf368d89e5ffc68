import * as z from "zod"
import { Owner } from "./owner"

/** The process that is bringing an OpenCode for a run, and since when. */
export const Starter = z.object({ owner: Owner, at: z.number() })
export type Starter = z.infer<typeof Starter>

import * as z from "zod"

/** Where the user's HEAD stood. `reflogSize` is the length of its reflog in bytes, which marks the entries to come. */
export const Head = z.object({
  commit: z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/),
  reflogSize: z.number().int().nonnegative(),
})
export type Head = z.infer<typeof Head>

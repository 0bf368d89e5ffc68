import * as z from "zod"

/** Where a HEAD stood. `reflogSize` is the length of its reflog in bytes, which marks the entries to come. */
export const Position = z.object({
  commit: z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/),
  reflogSize: z.number().int().nonnegative(),
})
export type Position = z.infer<typeof Position>

/** A submodule that is checked out. `path` is relative to the root, and `name` is its name in `.gitmodules`. */
export const Submodule = Position.extend({ path: z.string(), name: z.string() })
export type Submodule = z.infer<typeof Submodule>

/** The user's HEAD, and those of the submodules at any depth, each after the one that holds it. */
export const Head = Position.extend({ submodules: z.array(Submodule).optional() })
export type Head = z.infer<typeof Head>

/** A merge, rebase or cherry-pick that has stopped halfway. `ours` is where HEAD was before it. */
export const Merge = z.object({
  kind: z.enum(["merge", "rebase", "pick"]),
  theirs: z.string(),
  ours: z.string().optional(),
})
export type Merge = z.infer<typeof Merge>

/** Other people's commits: those after `fork`, up to `tip`. */
export const Span = z.object({ fork: z.string(), tip: z.string() })
export type Span = z.infer<typeof Span>

/** `home` is where HEAD was before agents moved it in this turn, and `spans` are what it has gained since. */
export const Gained = z.object({ home: z.string(), spans: z.array(Span) })
export type Gained = z.infer<typeof Gained>

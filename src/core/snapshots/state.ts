import * as z from "zod"
import { Entry, ObjectId } from "../../protocol/content"
import { textOf } from "./disk"
import { EMPTY_TREE } from "./trees"

/** What one snapshot leaves for the next. It is replaced whole, so a killed process leaves the last one intact. */
const State = z.object({
  version: z.literal(1),
  /** The last snapshot: `base` with `unindexed` laid over it. */
  tree: ObjectId,
  /** The name of an index file, which is never rewritten, and the tree that it holds. */
  index: z.string().nullable(),
  base: ObjectId,
  /** Files that the index lacks or has out of date. Checking a few here is cheaper than rewriting a large index. */
  unindexed: z.array(z.object({ path: z.string(), stamp: z.string().nullable(), entry: Entry.nullable() })),
  /** Files indexed just after a write. Git compares whole seconds and could miss a second write. */
  recent: z.array(z.object({ path: z.string(), stamp: z.string() })),
  indexedAt: z.number(),
  nested: z.array(z.string()),
  dependencies: z.array(z.string()),
  /** Files that the user's git tracks although our rules may leave them out. */
  tracked: z.object({ stamp: z.string(), paths: z.array(z.string()) }),
  ignoreFilesStamp: z.string(),
  globalExcludes: z.object({ stamp: z.string(), file: z.string() }),
  /** Identifies the object folder that the index borrows blobs from. */
  lender: z.string().nullable(),
})
export type State = z.infer<typeof State>

export const emptyState = (): State => ({
  version: 1,
  tree: EMPTY_TREE,
  index: null,
  base: EMPTY_TREE,
  unindexed: [],
  recent: [],
  indexedAt: 0,
  nested: [],
  dependencies: [],
  tracked: { stamp: "", paths: [] },
  ignoreFilesStamp: "",
  globalExcludes: { stamp: "", file: "" },
  lender: null,
})

/** All of it can be worked out again, so a damaged file reads as no file. */
export async function readState(file: string) {
  const text = await textOf(file)
  try {
    return State.parse(JSON.parse(text))
  } catch {
    return emptyState()
  }
}

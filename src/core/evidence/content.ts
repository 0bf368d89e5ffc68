import { diffLines } from "diff"
import { type Entry, NOT_STORED } from "../../protocol/content"
import type { SnapshotStore } from "../snapshots/store"

/** Empty for a file that is missing or too large. */
export const textOf = async (store: SnapshotStore, entry: Entry | null | undefined) =>
  (entry && entry.mode !== NOT_STORED && (await store.readUnlessLarge(entry.blob))?.toString("utf8")) || ""

export const isTooLarge = async (store: SnapshotStore, entry: Entry) =>
  entry.mode !== NOT_STORED && (await store.readUnlessLarge(entry.blob)) === null

export async function storeText(store: SnapshotStore, text: string, like?: Entry | null): Promise<Entry> {
  return { mode: like?.mode === "100755" ? like.mode : "100644", blob: await store.write(Buffer.from(text)) }
}

/** No language parses this. */
export const NOT_CODE = ")( this is not code\n"

export const squeezed = (text: string) => text.replace(/\s/g, "")

/** One changed stretch. Lines start at 1. */
interface Hunk {
  oldLine: number
  newLine: number
  removed: string[]
  added: string[]
}

/** A diff too large to compute quickly reads as one rewrite. The bound is no time, so that the same texts give the same hunks. */
export function hunksOf(before: string, after: string, { ignoreWhitespace = true } = {}): Hunk[] {
  const parts = diffLines(before, after, { ignoreWhitespace, maxEditLength: 1500 })
  if (!parts) return [{ oldLine: 1, newLine: 1, removed: before.split("\n"), added: after.split("\n") }]
  const hunks: Hunk[] = []
  let [oldLine, newLine] = [1, 1]
  let open: Hunk | null = null
  for (const part of parts) {
    if (part.added || part.removed) {
      open ??= { oldLine, newLine, removed: [], added: [] }
      if (hunks.at(-1) !== open) hunks.push(open)
      open[part.added ? "added" : "removed"] = part.value.split("\n").slice(0, part.count)
    } else open = null
    if (!part.added) oldLine += part.count
    if (!part.removed) newLine += part.count
  }
  return hunks
}

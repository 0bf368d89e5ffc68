import { digest } from "../../base/hash"
import { type Entry, NOT_STORED, sameEntry, SYMLINK } from "../../protocol/content"
import type { ChangedFile, Layer } from "../../protocol/review"
import type { SnapshotStore } from "../snapshots/store"
import { blocksBetween, follow, type Marked, mostCautious, type Writer } from "./blocks"
import { MAX_DIFF_BYTES, MAX_DIFF_LINES } from "./lines"
import { joinLines, splitLines } from "./merge"

export type Blobs = Map<string, Buffer>
type Opaque = NonNullable<ChangedFile["opaque"]>

/** Those that the store still has. A lost version must cost its own review and nothing else. */
export const readVersions = (store: SnapshotStore, entries: (Entry | null)[]): Promise<Blobs> =>
  store.find(entries.flatMap((entry) => (entry && entry.mode !== NOT_STORED ? entry.blob : [])))

/** A version's lines, or why it has none. A missing file has zero. */
export function linesOf(blobs: Blobs, entry: Entry | null): string[] | Opaque {
  if (!entry) return []
  if (entry.mode === NOT_STORED) return "too large"
  if (entry.mode === SYMLINK) return "link"
  const bytes = blobs.get(entry.blob)
  if (!bytes) return "no longer stored"
  if (bytes.includes(0)) return "binary"
  const lines = bytes.length > MAX_DIFF_BYTES ? null : splitLines(bytes)
  return lines && lines.length <= MAX_DIFF_LINES ? lines : "too large"
}

export const isText = (lines: string[] | Opaque) => typeof lines !== "string"

export const seedOf = (path: string, { base, now }: Pick<Layer, "base" | "now">) =>
  digest([path, base?.blob, now?.blob], 10)

/** The layer's hunks, or null for a file that is handled whole. */
export function markedOf(blobs: Blobs, path: string, layer: Layer): Marked | null {
  const { base, now, spans, author } = layer
  const lines = linesOf(blobs, now)
  const bytes = base && blobs.get(base.blob)
  if (!bytes || !now || !isText(lines)) return null
  if (spans) {
    return {
      lines,
      blocks: spans.map(({ from, to, ...span }) => ({ ...span, lines: splitLines(bytes.subarray(from, to)) })),
    }
  }
  const older = linesOf(blobs, base)
  return isText(older) ? { lines, blocks: blocksBetween(older, lines, author, seedOf(path, layer)) } : null
}

export async function openLayer(store: SnapshotStore, path: string, layer: Layer) {
  return markedOf(await readVersions(store, [layer.base, layer.now]), path, layer)
}

/** Stores the hunks of the version `now`. Null when nothing is left to review. */
export async function layerOf(
  store: SnapshotStore,
  { lines, blocks }: Marked,
  { now, baseMode, author }: { now: Entry; baseMode: Entry["mode"]; author: Layer["author"] },
): Promise<Layer | null> {
  let text = ""
  let line = 0
  const spans = blocks.map(({ lines: older, ...block }) => {
    text += lines.slice(line, block.start).join("")
    const from = text.length
    text += older.join("")
    line = block.end
    return { ...block, from, to: text.length }
  })
  const base = { mode: baseMode, blob: await store.write(joinLines([text, ...lines.slice(line)])) }
  return sameEntry(base, now) ? null : { base, now, spans: base.blob === now.blob ? [] : spans, author }
}

export const freshLayer = (base: Entry | null, now: Entry | null, author: Layer["author"]): Layer | null =>
  sameEntry(base, now) ? null : { base, now, spans: null, author }

/** The layer after `writer` has turned its file into `next`. */
export async function advance(
  store: SnapshotStore,
  path: string,
  layer: Layer,
  next: Entry | null,
  writer: Writer,
): Promise<Layer | null> {
  const { base, now, spans, author } = layer
  if (sameEntry(now, next)) return layer
  const isUsers = writer === "user" || writer === "restore"
  const holdsUsers = spans ? spans.some((span) => span.author === "both") : author === "both"
  if (isUsers && (next === null || sameEntry(base, next))) return null
  if (!spans && author === writer) return freshLayer(base, next, author)

  const blobs = await readVersions(store, [base, now, next])
  const [present, lines] = [linesOf(blobs, now), linesOf(blobs, next)]
  const marked = markedOf(blobs, path, layer) ?? (!base && holdsUsers && !isUsers ? allShared(path, present) : null)
  if (marked && now && next && isText(lines)) {
    const followsUser = !base || (isUsers && base.mode === now.mode)
    return layerOf(store, follow(marked, lines, writer, seedOf(path, { base: now, now: next })), {
      now: next,
      baseMode: followsUser ? next.mode : base.mode,
      author: isUsers || now.mode === next.mode ? author : writer,
    })
  }
  if (writer === "user") return freshLayer(base, next, "both")
  // The user's version is what an undo must bring back.
  if (holdsUsers && !isUsers) return freshLayer(now, next, writer)
  const authors = [author, ...(spans ?? []).map((span) => span.author)]
  return freshLayer(base, next, mostCautious([...authors, isUsers ? "unknown" : writer]))
}

/** An added file that the user has edited. */
function allShared(path: string, lines: string[] | Opaque): Marked | null {
  return isText(lines) ? { lines, blocks: blocksBetween([], lines, "both", digest([path, lines], 10)) } : null
}

/** The layer with only these of its hunks left. */
export async function narrow(store: SnapshotStore, layer: Layer, marked: Marked, keepsMode = true) {
  const { base, now, author } = layer
  return base && now ? layerOf(store, marked, { now, baseMode: keepsMode ? base.mode : now.mode, author }) : null
}

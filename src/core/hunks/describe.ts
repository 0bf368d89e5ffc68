import { chunk, sumBy } from "es-toolkit"
import { digest } from "../../base/hash"
import type { FileEdit } from "../../protocol/content"
import type { ChangedFile, Hunk, Layer } from "../../protocol/review"
import type { SnapshotStore } from "../snapshots/store"
import { type Block, type Marked, mostCautious, wouldJoinLines } from "./blocks"
import { type Blobs, isText, linesOf, markedOf, readVersions, seedOf } from "./layers"
import { editsBetween, readable } from "./lines"

const FILES_PER_READ = 64
/** Renames with edits are looked for among at most this many pairs. */
const MAX_PAIRS = 100

interface FileLayer {
  path: string
  layer: Layer
}

export const wholeId = (path: string, layer: Layer) => `${seedOf(path, layer)}-file`
export const modeId = (path: string, { base, now }: Layer) => `${digest([path, base?.mode, now?.mode], 10)}-mode`

export const authorOf = ({ lines }: Marked, block: Block) => (wouldJoinLines(lines, block) ? "both" : block.author)

const noLines = { start: 0, end: 0, removed: [], added: [] }

function describeOne(blobs: Blobs, { path, layer }: FileLayer): ChangedFile {
  const { base: before, now: after, author } = layer
  const kind = !before ? "added" : !after ? "deleted" : "modified"
  const file = { path, before, after, kind, from: null } as const
  const marked = markedOf(blobs, path, layer)
  if (!marked) {
    const [older, newer] = [linesOf(blobs, before), linesOf(blobs, after)]
    const opaque = !isText(older) ? older : !isText(newer) ? newer : null
    const [removed, added] = opaque ? [0, 0] : [older.length, newer.length]
    const hunk: Hunk = { ...noLines, id: wholeId(path, layer), scope: "file", author, end: added }
    return { ...file, opaque, added, removed, hunks: [hunk] }
  }
  const hunks = marked.blocks.map((block): Hunk => ({
    id: block.id,
    scope: "lines",
    author: authorOf(marked, block),
    start: block.start,
    end: block.end,
    removed: block.lines.map(readable),
    added: marked.lines.slice(block.start, block.end).map(readable),
  }))
  const total = (side: "added" | "removed") => sumBy(hunks, (hunk) => hunk[side].length)
  if (before?.mode !== after?.mode) hunks.unshift({ ...noLines, id: modeId(path, layer), scope: "mode", author })
  return { ...file, opaque: null, added: total("added"), removed: total("removed"), hunks }
}

/** The last answers, since most refreshes find most files as they were. */
export type Described = Map<string, ChangedFile>

export async function describeFiles(store: SnapshotStore, files: FileLayer[], known: Described = new Map()) {
  const keyed = files.map((file) => ({ ...file, key: JSON.stringify(file) }))
  const found: Described = new Map()
  for (const { key } of keyed) {
    const file = known.get(key)
    if (file) found.set(key, file)
  }
  const missing = keyed.filter(({ key }) => !found.has(key))
  for (const batch of chunk(missing, FILES_PER_READ)) {
    const versions = batch.flatMap(({ layer }) => [layer.base, layer.now])
    const blobs = await readVersions(store, versions)
    for (const file of batch) {
      found.set(file.key, describeOne(blobs, file))
      await breathe()
    }
  }
  known.clear()
  for (const [key, file] of found) known.set(key, file)
  return pairRenames(store, [...found.values()])
}

export function describeEdits(store: SnapshotStore, edits: FileEdit[]) {
  const files = edits.map(({ path, before, after }): FileLayer => ({
    path,
    layer: { base: before, now: after, spans: null, author: "agent" },
  }))
  return describeFiles(store, files)
}

let lastBreath = 0

/** Lets the editor's other work run between diffs. */
async function breathe() {
  if (performance.now() - lastBreath < 10) return
  await new Promise(setImmediate)
  lastBreath = performance.now()
}

/** A deleted and an added file are one rename when they are equal, or share most of their lines. */
async function pairRenames(store: SnapshotStore, files: ChangedFile[]) {
  const deleted = new Set(files.filter(({ kind }) => kind === "deleted"))
  const added = new Set(files.filter(({ kind }) => kind === "added"))
  const renamed: ChangedFile[] = []
  function pair(source: ChangedFile, target: ChangedFile, counts: { added: number; removed: number }) {
    const parts = [...source.hunks, ...target.hunks]
    const author = mostCautious(parts.map((hunk) => hunk.author))
    const hunk: Hunk = { ...noLines, id: parts.map(({ id }) => id).join("+"), scope: "file", author }
    renamed.push({ ...target, ...counts, kind: "renamed", from: source.path, before: source.before, hunks: [hunk] })
    deleted.delete(source)
    added.delete(target)
  }
  const byBlob = new Map([...deleted].map((file) => [file.before?.blob, file]))
  for (const target of added) {
    const source = byBlob.get(target.after?.blob)
    // Empty files are all equal.
    if (source && deleted.has(source) && (target.opaque || target.added > 0))
      pair(source, target, { added: 0, removed: 0 })
  }
  if (deleted.size > 0 && added.size > 0 && deleted.size * added.size <= MAX_PAIRS) {
    const texts = [...deleted, ...added].filter(({ opaque }) => !opaque)
    const versions = texts.map(({ before, after }) => before ?? after)
    const blobs = await readVersions(store, versions)
    for (const target of added) {
      for (const source of deleted) {
        const counts = ifSimilar(linesOf(blobs, source.before), linesOf(blobs, target.after))
        await breathe()
        if (counts) pair(source, target, counts)
        if (counts) break
      }
    }
  }
  const all = [...files.filter(({ kind }) => kind === "modified"), ...deleted, ...added, ...renamed]
  return all.sort((a, b) => (a.path < b.path ? -1 : 1))
}

function ifSimilar(older: ReturnType<typeof linesOf>, newer: ReturnType<typeof linesOf>) {
  if (!isText(older) || !isText(newer)) return null
  const isMost = (count: number) => count * 2 > Math.max(older.length, newer.length)
  const known = new Set(older)
  if (!isMost(newer.filter((line) => known.has(line)).length)) return null
  const edits = editsBetween(older, newer)
  const removed = sumBy(edits, ({ start, end }) => end - start)
  return isMost(older.length - removed) ? { removed, added: newer.length - older.length + removed } : null
}

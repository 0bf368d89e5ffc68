/** Which lines of which files are to be graded. */
import { isUtf8 } from "node:buffer"
import { posix } from "node:path"
import { type Entry, type FileEdit, NOT_STORED, SYMLINK } from "../../protocol/content"
import { fileKind, isProgram, isThirdParty } from "../../toolchains/file-kinds"
import { hunksOf, textOf } from "../evidence/content"
import type { SnapshotStore } from "../snapshots/store"

/** Finding the line that one was made from compares it with each of these. */
const MOST_REMOVED = 50

export interface ChangedLine {
  line: number
  /** The lines that went from its hunk. */
  removed: string[]
  /** The line that stood in its place, where its hunk gained and lost none. */
  replaces?: string
  /** It is the work of an earlier change. */
  isEarlier: boolean
}

export interface ChangedSource {
  path: string
  text: string
  /** Otherwise `text` could not be written back as it was. */
  isUtf8: boolean
  lines: ChangedLine[]
}

const isFile = (entry: Entry | null): entry is Entry =>
  entry !== null && entry.mode !== SYMLINK && entry.mode !== NOT_STORED
const isGraded = (path: string) => fileKind(path) === "source" && isProgram(path) && !isThirdParty(path)
const plain = (text: string) =>
  `${text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd()}\n`

/** A file that only moved has no changed lines. */
function originalOf({ path, before, after }: FileEdit, edits: FileEdit[]) {
  if (before) return before
  const gone = edits.filter((edit) => !edit.after)
  const moved =
    gone.find((edit) => edit.before?.blob === after?.blob) ??
    gone.find((edit) => posix.basename(edit.path) === posix.basename(path))
  return moved?.before
}

/** The lines of `tree` that differ from any of `bases`, and then those that differ only from `earlier`. */
export async function changedSources(store: SnapshotStore, tree: string, bases: string[], earlier?: string) {
  const sources = new Map<string, ChangedSource>()
  for (const [index, base] of [...bases, ...(earlier ? [earlier] : [])].entries()) {
    const edits = await store.diff(base, tree)
    for (const edit of edits) {
      const { path, after } = edit
      if (!isFile(after) || !isGraded(path)) continue
      const bytes = await store.readUnlessLarge(after.blob)
      if (!bytes) continue
      const source = sources.get(path) ?? { path, text: bytes.toString("utf8"), isUtf8: isUtf8(bytes), lines: [] }
      sources.set(path, source)
      const known = new Set(source.lines.map(({ line }) => line))
      const before = plain(await textOf(store, originalOf(edit, edits)))
      for (const { newLine, added, removed } of hunksOf(before, plain(source.text), { ignoreWhitespace: false })) {
        const fresh = added.flatMap((text, at) => (text.trim() && !known.has(newLine + at) ? newLine + at : []))
        const ofHunk = { removed: removed.slice(0, MOST_REMOVED), isEarlier: index >= bases.length }
        const replaced = added.length === removed.length ? removed : []
        for (const line of fresh) source.lines.push({ line, replaces: replaced[line - newLine], ...ofHunk })
      }
    }
  }
  return [...sources.values()].filter(({ lines }) => lines.length > 0)
}

import { diffArrays } from "diff"
import type { Replacement } from "./merge"

/** With these bounds no diff holds the thread for long. */
// @cutoff bytes: A file under review. It is kept or undone whole
export const MAX_DIFF_BYTES = 1024 * 1024
// @cutoff lines: A file under review. It is kept or undone whole
export const MAX_DIFF_LINES = 30_000
const MAX_EDIT_LENGTH = 1000
const MAX_SLIDE = 20

export const sameLines = (a: string[], b: string[]) => a.length === b.length && a.every((line, at) => line === b[at])

const withoutEnd = (line: string) => line.replace(/\r?\n$/, "")

const NOT_ASCII = /[\x80-\xff]/

/** Lines are held as Latin-1, so that every byte survives. This is for showing one. */
export function readable(line: string) {
  if (!NOT_ASCII.test(line)) return withoutEnd(line)
  const text = Buffer.from(line, "latin1").toString()
  return withoutEnd(text.includes("\uFFFD") ? line : text).replace(/^\uFEFF/, "")
}

/** What turns `from` into `to`, in order. Where too much differs, all between the first and last difference is one edit. */
export function editsBetween(from: string[], to: string[]): Replacement[] {
  const aligned: Replacement[] = []
  const edits = fewestEdits(from, to)
  for (const [index, edit] of edits.entries()) {
    const [floor, ceiling] = [(aligned.at(-1)?.end ?? -1) + 1, (edits[index + 1]?.start ?? from.length + 1) - 1]
    aligned.push(atBlankLine(from, edit, floor, ceiling))
  }
  return aligned
}

/** A new function can be read as starting at the `}` before it. A reader expects it between blank lines. */
function atBlankLine(from: string[], edit: Replacement, floor: number, ceiling: number): Replacement {
  const { start, end, lines } = edit
  if (start < end && lines.length > 0) return edit
  const moved = lines.length > 0 ? lines : from.slice(start, end)
  const lineAt = (offset: number) => moved.at(offset % moved.length)
  let [up, down] = [0, 0]
  while (up > -MAX_SLIDE && start + up > floor && from[start + up - 1] === lineAt(up - 1)) up--
  while (down < MAX_SLIDE && end + down < ceiling && from[end + down] === lineAt(down)) down++
  const offsets = Array.from({ length: down - up + 1 }, (_, at) => up + at).sort((a, b) => Math.abs(a) - Math.abs(b))
  const by = offsets.find((offset) => !lineAt(offset)?.trim() || !lineAt(offset - 1)?.trim())
  if (!by) return edit
  const cut = by % moved.length
  return { start: start + by, end: end + by, lines: [...lines.slice(cut), ...lines.slice(0, cut)] }
}

function fewestEdits(from: string[], to: string[]): Replacement[] {
  let head = 0
  let tail = 0
  const shorter = Math.min(from.length, to.length)
  while (head < shorter && from[head] === to[head]) head++
  while (tail < shorter - head && from[from.length - 1 - tail] === to[to.length - 1 - tail]) tail++
  const [older, newer] = [from.slice(head, from.length - tail), to.slice(head, to.length - tail)]
  if (older.length + newer.length === 0) return []
  const isPlain = older.length === 0 || newer.length === 0 || Math.max(older.length, newer.length) > MAX_DIFF_LINES
  const parts = isPlain ? undefined : diffArrays(older, newer, { maxEditLength: MAX_EDIT_LENGTH })
  if (!parts) return [{ start: head, end: head + older.length, lines: newer }]

  const edits: Replacement[] = []
  let line = head
  for (const { added, removed, value } of parts) {
    const start = line
    if (!added) line += value.length
    if (!added && !removed) continue
    const last = edits.at(-1)
    if (last?.end === start) Object.assign(last, { end: line, lines: added ? last.lines.concat(value) : last.lines })
    else edits.push({ start, end: line, lines: added ? value : [] })
  }
  return edits
}

export const growthOf = ({ start, end, lines }: Replacement) => lines.length - (end - start)

/** Where a line is after `edits`. One that was replaced stays within what replaced it. */
export function lineAfter(edits: Replacement[], line: number) {
  let shift = 0
  for (const edit of edits) {
    if (line < edit.start) break
    if (line < edit.end) return edit.start + shift + Math.min(line - edit.start, Math.max(0, edit.lines.length - 1))
    shift += growthOf(edit)
  }
  return line + shift
}

export function rangeAfter(edits: Replacement[], { start, end }: { start: number; end: number }) {
  const first = lineAfter(edits, start)
  return { start: first, end: end > start ? Math.max(first, lineAfter(edits, end - 1)) + 1 : first }
}

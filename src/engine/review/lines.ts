import { diffArrays } from "diff"
import type { Replacement } from "../change/merge"

/** With these bounds no diff holds the thread for long. */
export const MAX_DIFF_BYTES = 1024 * 1024
export const MAX_DIFF_LINES = 30_000
const MAX_EDIT_LENGTH = 1000

export const sameLines = (a: string[], b: string[]) => a.length === b.length && a.every((line, at) => line === b[at])

export const withoutEnd = (line: string) => line.replace(/\r?\n$/, "")

const NOT_ASCII = /[\x80-\xff]/

/** Lines are held as Latin-1, so that every byte survives. This is for showing one. */
export function readable(line: string) {
  if (!NOT_ASCII.test(line)) return withoutEnd(line)
  const text = Buffer.from(line, "latin1").toString()
  return withoutEnd(text.includes("\uFFFD") ? line : text).replace(/^\uFEFF/, "")
}

/** What turns `from` into `to`, in order. Where too much differs, all between the first and last difference is one edit. */
export function editsBetween(from: string[], to: string[]): Replacement[] {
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

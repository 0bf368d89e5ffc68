import { diffArrays } from "diff"

/** Past this many differing lines a diff takes too long, and the file counts as one block. */
const MAX_EDIT_LENGTH = 2000

/** Lines `start` up to `end` of one text become `lines`. */
export interface Replacement {
  start: number
  end: number
  lines: string[]
}

/** Latin-1 maps bytes to characters one to one, so any encoding and any line end survives. */
export const splitLines = (bytes: Buffer) => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? []

export const joinLines = (lines: string[]) => Buffer.from(lines.join(""), "latin1")

/** What turns `from` into `to`, in order. */
export function replacements(from: string[], to: string[]): Replacement[] {
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDIT_LENGTH })
  if (!parts) return [{ start: 0, end: from.length, lines: to }]
  const found: Replacement[] = []
  let line = 0
  let open: Replacement | null = null
  for (const { added, removed, value } of parts) {
    if (!added) line += value.length
    if (!added && !removed) {
      open = null
      continue
    }
    if (!open) {
      open = { start: removed ? line - value.length : line, end: line, lines: [] }
      found.push(open)
    }
    if (added) open.lines = open.lines.concat(value)
    open.end = line
  }
  return found
}

/** Neighbours do not overlap. Two insertions at one place do, as their order is anybody's guess. */
export const overlap = (a: Replacement, b: Replacement) =>
  (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end)

export function applyReplacements(lines: string[], list: Replacement[]): string[] {
  const parts: string[][] = []
  let line = 0
  for (const { start, end, lines: inserted } of list.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(lines.slice(line, start), inserted)
    line = end
  }
  return [...parts, lines.slice(line)].flat()
}

/**
 * The user's version with the agent's edits taken out. Where both changed the same lines the original stands, so a
 * touch by the user never vouches for what the agent wrote there.
 */
export function withoutAgentEdits(base: Buffer, agent: Buffer, users: Buffer): Buffer {
  const lines = splitLines(agent)
  const reverts = replacements(lines, splitLines(base))
  const own = replacements(lines, splitLines(users)).filter((edit) => !reverts.some((revert) => overlap(edit, revert)))
  return joinLines(applyReplacements(lines, [...reverts, ...own]))
}

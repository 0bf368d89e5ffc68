import type { TestCounts } from "../../protocol/checks"
import type { Location } from "./place"
import { noCounts, type Status } from "./tally"

const MAX_KEPT = 200
const MESSAGE_LINES = 10

/** Appends to a bounded list. The middle goes first, since errors are told at the start or the end. */
export function keep<T>(list: T[], item: T) {
  if (list.length >= MAX_KEPT) list.splice(MAX_KEPT / 2, MAX_KEPT / 4)
  list.push(item)
}

export const isBlank = (line: string) => line.trim() === ""

export const indentOf = (line: string) => line.length - line.trimStart().length

/** The first few lines that say something. */
export function brief(lines: string[]) {
  const filled = lines.map((line) => line.trim()).filter(Boolean)
  return filled.slice(0, MESSAGE_LINES).join("\n")
}

export function until(lines: string[], stop: RegExp) {
  const end = lines.findIndex((line) => stop.test(line))
  return end < 0 ? lines : lines.slice(0, end)
}

/** Reads `path:line` or `path:line:column`. */
export function position(text: string): Location[] {
  const match = /:(\d{1,9})(?::\d{1,9})?$/.exec(text)
  return match ? [{ file: text.slice(0, match.index), line: Number(match[1]) }] : []
}

const STATUS_WORDS = new Map<string, Status>([
  ["passed", "passed"],
  ["failed", "failed"],
  ["error", "failed"],
  ["errors", "failed"],
  ["skipped", "skipped"],
  ["todo", "skipped"],
  ["ignored", "skipped"],
  ["xfailed", "skipped"],
  ["xpassed", "skipped"],
  ["expected", "skipped"],
])

/** Reads a summary such as `1 failed, 2 passed`. */
export function countsIn(summary: string): TestCounts {
  const counts = noCounts()
  for (const [, number, word = ""] of summary.matchAll(/\b(\d{1,9}) ([a-z]+)/g)) {
    const status = STATUS_WORDS.get(word)
    if (status) counts[status] += Number(number)
  }
  return counts
}

/** The words of a command or a script, without its quotes and operators. */
export const wordsOf = (text: string) => text.split(/[\s"'`;&|()<>,[\]]+/).filter(Boolean)

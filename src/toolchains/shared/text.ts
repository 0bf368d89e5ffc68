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

/** Reads a JavaScript stack frame without its leading `at`. */
export function jsFrame(frame: string) {
  const text = frame.trim().replace(/ \{$/, "")
  if (text.endsWith(")")) return position(text.slice(text.indexOf(" (") + 2, -1))
  return position(text.replace(/^async /, ""))
}

export const JS_FRAME = /^\s+at /
export const jsFrames = (lines: string[]) =>
  lines.flatMap((line) => (JS_FRAME.test(line) ? jsFrame(line.replace(JS_FRAME, "")) : []))

/** The frames of a Python traceback, in the interpreter's or pytest's form, from the innermost outwards. */
export function pythonFrames(lines: string[]): Location[] {
  return lines.toReversed().flatMap((line) => {
    const match = /^E? +File "([^"]+)", line (\d+)/.exec(line) ?? /^([^\s>][^:]*(?::[^:]+)?\.py):(\d+):/.exec(line)
    return match ? [{ file: match[1], line: Number(match[2]) }] : []
  })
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

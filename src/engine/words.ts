import { stripVTControlCharacters } from "node:util"

export const clip = (text: string, max: number) =>
  text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…` : text

/** Text for a label: one line, without control or direction characters. */
export const oneLine = (text: string, max = 200) =>
  clip(
    stripVTControlCharacters(text)
      .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
      .trim(),
    max,
  )

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`

/** `a, b, c and 4 more`. */
export const some = (items: string[], limit = 3) =>
  items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "")

export const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`)

export const shortId = (id: string) => id.slice(0, 8)

/** Plain text in columns. Those from `rightFrom` on hold numbers. */
export function columns(rows: string[][], { rightFrom = Infinity } = {}) {
  const widths: number[] = []
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)))
  const pad = (cell: string, at: number) => cell[at < rightFrom ? "padEnd" : "padStart"](widths[at] ?? 0)
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n")
}

export const paragraphs = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join("\n\n")

import { stripVTControlCharacters } from "node:util"
import { digest } from "./hash"

export const clip = (text: string, max: number) =>
  text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…` : text

/** Text from models and checks must not move a terminal's cursor or paint over a verdict. */
export const printable = (text: string) => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "")

/** All of a text on one line, without control or direction characters. */
export const unbroken = (text: string) =>
  stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim()

/** Text for a label. */
export const oneLine = (text: string, max = 200) => clip(unbroken(text), max)

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`

/** `a, b, c and 4 more`. */
export const some = (items: string[], limit = 3) =>
  items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "")

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds} s`
  return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`
}

export const shortId = (id: string) => id.slice(0, 8)

/** Plain text in columns. Those from `rightFrom` on hold numbers. */
export function columns(rows: string[][], { rightFrom = Infinity } = {}) {
  const widths: number[] = []
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)))
  const pad = (cell: string, at: number) => cell[at < rightFrom ? "padEnd" : "padStart"](widths[at] ?? 0)
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n")
}

type Part = string | false | null | undefined

export const paragraphs = (...parts: Part[]) => parts.filter(Boolean).join("\n\n")

/** A Markdown list. An item's further lines stay inside it. */
export const bullets = (items: Part[]) =>
  items.flatMap((item) => (item ? `- ${item.replaceAll("\n", "\n  ")}` : [])).join("\n")

/** A title and its items as lines of plain text, or nothing where there is no item. */
export const titled = (title: string, items: string[]) =>
  items.length > 0 ? [`${title}:`, ...items.map((item) => `  ${unbroken(item)}`)] : []

export const capped = (items: string[], most: number) =>
  items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items

/** Somebody else's text in a prompt. The tag is made from the text, so that the text cannot close it. */
export function quoted(name: string, text: string) {
  const tag = `${name}-${digest(text, 6)}`
  return `<${tag}>\n${text}\n</${tag}>`
}

export const firstLine = (text: string) => text.split("\n", 1)[0] ?? ""

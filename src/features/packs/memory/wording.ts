import { some } from "../../../base/words"
import type { Memory } from "../../../protocol/memory"
import { asLine } from "../lines"

/** What it is, where it came from, and whether it may be out of date. */
function aboutEntry({ kind, source, created, changed }: Memory): string {
  const origin = [asLine(kind, 20), asLine(source, 80), created?.slice(0, 10)].filter(Boolean).join(", ")
  return changed.length > 0 ? `${origin}; may be outdated, ${asLine(some(changed), 120)} changed since` : origin
}

export const entryLine = (entry: Memory, textBytes: number) =>
  `- ${asLine(entry.id, 255)} (${aboutEntry(entry)}): ${asLine(entry.text, textBytes)}`

export const entryInFull = (entry: Memory) =>
  `${asLine(entry.id, 255)} (${aboutEntry(entry)})\n${entry.text.replace(/^/gm, "  ")}`

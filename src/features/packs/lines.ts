import { unbroken } from "../../base/words"

/** Untrusted text as one line of at most `bytes`, so that it cannot pass for a line of ours. */
export function asLine(text: string, bytes: number): string {
  const line = unbroken(text)
  if (Buffer.byteLength(line) <= bytes) return line
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(bytes - Buffer.byteLength("…")))
  return `${line.slice(0, read)}…`
}

/** The first lines that fit in `bytes` when joined. */
export function linesWithin(lines: string[], bytes: number): string[] {
  let used = 0
  for (const [at, line] of lines.entries()) {
    used += Buffer.byteLength(line)
    if (used > bytes) return lines.slice(0, at)
    used += "\n".length
  }
  return lines
}

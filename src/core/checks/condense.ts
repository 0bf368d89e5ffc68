import { patternOf } from "../../toolchains"

/** A piece of the output and where it began. */
interface Piece {
  start: number
  text: string
}

/** How runners and compilers begin the report of a failure. */
const FAILURE = new RegExp(
  patternOf(({ output }) => output?.failure, /^[ \t]*FAIL(ED)?\b|AssertionError|:\d+:\d+: (fatal )?error/),
  "gm",
)
const TROUBLE = /(?:error|exception)s?\b|\b(?:fail|fatal|expected\b)/gi
const GAP_NOTE_CHARS = 40

/** Keeps the text around the first matches of `pattern`. A line that only repeats an earlier match is passed over. */
function createSpotter(pattern: RegExp, budget: number, pieceChars: number) {
  const pieces: Piece[] = []
  const seen = new Set<string>()
  let wanted = 0
  return {
    pieces,
    /** `before` is the text just ahead of `text`, which begins at `offset`. */
    push(text: string, offset: number, before: string) {
      const open = pieces.at(-1)
      let from = Math.min(wanted, text.length)
      if (open) open.text += text.slice(0, from)
      wanted -= from
      while (budget >= pieceChars && from < text.length) {
        pattern.lastIndex = from
        const index = pattern.exec(text)?.index
        if (index === undefined) return
        const lineStart = Math.max(text.lastIndexOf("\n", index) + 1, index - 100)
        from = text.indexOf("\n", index) + 1 || text.length
        const line = text.slice(lineStart, Math.min(from, index + 200)).replace(/\d+/g, "")
        if (seen.has(line)) continue
        seen.add(line)
        const context = (before + text.slice(0, index)).slice(-Math.ceil(pieceChars / 8))
        const end = index + pieceChars - context.length
        pieces.push({ start: offset + index - context.length, text: context + text.slice(index, end) })
        budget -= pieceChars
        wanted = Math.max(0, end - text.length)
        from = end
      }
    },
  }
}

function stitch(pieces: Piece[]) {
  let result = ""
  let reached = 0
  for (const { start, text } of pieces.toSorted((a, b) => a.start - b.start)) {
    if (start + text.length <= reached) continue
    if (start > reached) result += `${result && "\n"}[… ${start - reached} characters left out …]\n`
    result += text.slice(Math.max(0, reached - start))
    reached = start + text.length
  }
  return result
}

/** Boils a stream of any length down to `limit` characters: its start, its first failures and its end. */
export function createCondenser(limit: number) {
  const pieceChars = Math.floor(limit / (limit > 8000 ? 8 : 4))
  const failures = createSpotter(FAILURE, limit / 2, pieceChars)
  const trouble = createSpotter(TROUBLE, limit / 2, pieceChars)
  let head = ""
  let tail = ""
  let length = 0
  return {
    push(text: string) {
      for (const spotter of [failures, trouble]) spotter.push(text, length, tail)
      if (length < limit / 16) head = (head + text).slice(0, Math.floor(limit / 16))
      tail = text.length >= limit ? text.slice(text.length - limit) : (tail + text).slice(-limit)
      length += text.length
    },
    finish(): { text: string; truncated: boolean } {
      if (length <= limit) return { text: tail, truncated: false }
      const spotted = [...failures.pieces, ...trouble.pieces].slice(0, Math.floor(limit / 2 / pieceChars))
      const pieces = [{ start: 0, text: head }, ...spotted]
      const room = limit - stitch(pieces).length - GAP_NOTE_CHARS
      if (room <= 0) return { text: tail, truncated: true }
      return { text: stitch([...pieces, { start: length - room, text: tail.slice(-room) }]), truncated: true }
    },
  }
}

export function condense(text: string, limit: number) {
  if (limit < 1) return ""
  const condenser = createCondenser(Math.floor(limit))
  condenser.push(text)
  return condenser.finish().text
}

import { createHash } from "node:crypto"

/** No I, L, O or U, which are misread. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
const HALF = 3
const RANGE = ALPHABET.length ** HALF
const BOM = "\uFEFF"

export const TAG_PATTERN = `[${ALPHABET}]{${2 * HALF}}`

export interface Line {
  text: string
  /** Empty for a last line that has none. */
  end: string
}

/**
 * `own` is the hash of a line and its number, and `sum` adds up every `own` so far. So the tags at the two ends of a
 * range vouch for the lines between them, with nothing remembered from the read.
 */
export interface Tag {
  own: number
  sum: number
}

export function splitLines(content: string): { bom: string; lines: Line[] } {
  const bom = content.startsWith(BOM) ? BOM : ""
  const pieces = content.slice(bom.length).split(/(\r\n|\n|\r)/)
  const lines = pieces.flatMap((text, at) => (at % 2 === 0 ? [{ text, end: pieces[at + 1] ?? "" }] : []))
  return { bom, lines: lines.filter(({ text, end }) => text || end) }
}

export function tagsOf(lines: Line[]): Tag[] {
  let sum = 0
  return lines.map(({ text }, at) => {
    const own = createHash("sha256").update(`${at}\0${text}`).digest().readUInt16BE() % RANGE
    sum = (sum + own) % RANGE
    return { own, sum }
  })
}

/** The same for two readings of a range only if its lines are. */
export const spanOf = (first: Tag, last: Tag) => (last.sum - first.sum + RANGE) % RANGE

const spell = (value: number) =>
  [...value.toString(ALPHABET.length).padStart(HALF, "0")].map((digit) => ALPHABET[parseInt(digit, 32)]).join("")
const valueOf = (letters: string) =>
  [...letters].reduce((value, letter) => value * ALPHABET.length + ALPHABET.indexOf(letter), 0)

export const refOf = (at: number, { own, sum }: Tag) => `${at + 1}#${spell(own)}${spell(sum)}`

export const parseTag = (tag: string): Tag => ({ own: valueOf(tag.slice(0, HALF)), sum: valueOf(tag.slice(HALF)) })

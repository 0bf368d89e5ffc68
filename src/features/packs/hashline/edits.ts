import * as z from "zod"
import { ParallaxError } from "../../../base/errors"
import { optional } from "../../../protocol/tools"
import { type Line, parseTag, refOf, spanOf, splitLines, type Tag, TAG_PATTERN, tagsOf } from "./lines"

const REF = new RegExp(`^\\s*(?:>>>\\s*)?([1-9]\\d{0,8})#(${TAG_PATTERN})\\s*(?:\\||$)`, "i")
const TAGGED = new RegExp(`^(?:>>> )?(\\d+#${TAG_PATTERN})\\|`)
const NO_TAGS = "Leave the tags out of new lines."
const CONTEXT_LINES = 2
const MAX_SHOWN_LINES = 60
const MAX_SHOWN_CHARS = 500

export const Edit = z.object({
  op: z.enum(["replace", "delete", "append", "prepend"]),
  ref: z.string().describe("LINE#TAG"),
  endRef: optional(z.string()).describe("Last line of a range"),
  lines: optional(z.array(z.string())).describe("New lines, without tags"),
  content: optional(z.string()).describe("The same as one text"),
})
export type Edit = z.infer<typeof Edit>

/** Lines `from` up to but not including `to` give way to `added`. */
interface Splice {
  from: number
  to: number
  added: string[]
  anchors: [first: Anchor, last: Anchor]
}
type Anchor = Tag & { at: number }

const invalid = (message: string) => new ParallaxError(`${message} Nothing was written.`, "INVALID_INPUT")

function anchorOf(ref: string): Anchor {
  const [, line, tag] = REF.exec(ref) ?? []
  if (!line || !tag) throw invalid(`${JSON.stringify(ref.slice(0, 40))} is no LINE#TAG. Copy one from a read.`)
  return { at: Number(line) - 1, ...parseTag(tag.toUpperCase()) }
}

function spliceOf({ op, ref, endRef, lines, content }: Edit): Splice {
  const first = anchorOf(ref)
  const last = endRef ? anchorOf(endRef) : first
  if (last.at < first.at) throw invalid(`${endRef} comes before ${ref}. Swap them.`)
  const given = lines?.length ? lines.join("\n") : content?.replace(/\r?\n$/, "")
  if (lines?.length && content && content.replace(/\r?\n$/, "") !== given) throw invalid("Give lines or content.")
  if (op === "delete" && given) throw invalid("delete takes no lines. Use replace to put others in their place.")
  if (op !== "delete" && given === undefined) throw invalid(`${op} needs lines. Use delete to remove some.`)
  const added = op === "delete" ? [] : (given ?? "").split(/\r\n|\n|\r/)
  if (added.length > 0 && added.every((line) => TAGGED.test(line))) throw invalid(NO_TAGS)
  const from = op === "append" ? last.at + 1 : first.at
  return { from, to: op === "prepend" ? from : last.at + 1, added, anchors: [first, last] }
}

/** Between two lines, what is appended to the first comes before what is prepended to the second. */
const inOrder = (a: Splice, b: Splice) => a.from - b.from || a.to - b.to || a.anchors[0].at - b.anchors[0].at

function isCurrent(tags: Tag[], { anchors: [first, last] }: Splice) {
  const [head, tail] = [tags[first.at], tags[last.at]]
  return head?.own === first.own && tail?.own === last.own && spanOf(head, tail) === spanOf(first, last)
}

/** The ranges with their tags, and a little around them. */
function excerpt(lines: Line[], ranges: { from: number; to: number }[], mark: string) {
  const tags = tagsOf(lines)
  const within = (at: number, margin: number) => ranges.some(({ from, to }) => at >= from - margin && at < to + margin)
  const rows = tags.flatMap((tag, at) => {
    if (!within(at, CONTEXT_LINES)) return []
    return `${within(at, 0) ? mark : ""}${refOf(at, tag)}|${lines[at]?.text.slice(0, MAX_SHOWN_CHARS)}`
  })
  const more = rows.length > MAX_SHOWN_LINES ? ["Read the file for the rest."] : []
  return [...rows.slice(0, MAX_SHOWN_LINES), ...more].join("\n")
}

function conflict(why: string, lines: Line[], splices: Splice[]) {
  const ranges = splices.map(({ anchors: [first, last] }) => ({
    from: Math.min(first.at, lines.length),
    to: last.at + 1,
  }))
  const now = `The file has ${lines.length} lines. Now:\n${excerpt(lines, ranges, ">>> ")}`
  return new ParallaxError(`${why} Nothing was written. ${now}`, "CONFLICT")
}

/** Every edit names lines of `content` as it is. Returns the new content, and the changed lines with their new tags. */
export function applyEdits(content: string, edits: Edit[]): { content: string; shown: string } {
  const { bom, lines } = splitLines(content)
  const tags = tagsOf(lines)
  const splices = edits.map(spliceOf).toSorted(inOrder)
  const refs = new Set(tags.map((tag, at) => refOf(at, tag)))
  if (splices.some(({ added }) => added.some((line) => refs.has(TAGGED.exec(line)?.[1] ?? "")))) throw invalid(NO_TAGS)
  const stale = splices.filter((splice) => !isCurrent(tags, splice))
  if (stale.length > 0) throw conflict("These lines have changed since you read them.", lines, stale)

  const usualEnd = lines[0]?.end || "\n"
  const pieces: Line[][] = []
  const written: { from: number; to: number }[] = []
  let length = 0
  for (const [index, splice] of splices.entries()) {
    const previous = splices[index - 1]
    if (previous && splice.from < previous.to)
      throw conflict("Two edits overlap. Make them one.", lines, [previous, splice])
    const kept = lines.slice(previous?.to ?? 0, splice.from)
    const end = lines[splice.anchors[0].at]?.end || usualEnd
    pieces.push(
      kept,
      splice.added.map((text) => ({ text, end })),
    )
    length += kept.length + splice.added.length
    written.push({ from: length - splice.added.length, to: length })
  }
  const result = [...pieces.flat(), ...lines.slice(splices.at(-1)?.to)]
  const lacksLastEnd = lines.at(-1)?.end === ""
  const endOf = ({ end }: Line, at: number) => (lacksLastEnd && at === result.length - 1 ? "" : end || usualEnd)
  const changed = bom + result.map((line, at) => line.text + endOf(line, at)).join("")
  return { content: changed, shown: excerpt(splitLines(changed).lines, written, "") }
}

import { digest } from "../../base/hash"
import { lastPerKey } from "../../base/lists"
import { count } from "../../base/words"
import type { Marks } from "../../protocol/debate"
import type { Citation } from "../../protocol/debate-view"

/** A cited file's path from the root, and its text: after a diff, and then before it. */
export type Source = { path: string; versions: string[] } | { problem: string } | null
export type FindSource = (written: string) => Promise<Source>

/** What stands for the plan under review, which is no file. */
export const PLAN = "plan"

const BREAKS = "\\s`\"'“”<>*|,;=:"
const PLACE = new RegExp(
  `(?<![^${BREAKS}])((?:[A-Za-z]:(?=\\\\))?[^${BREAKS}]+):L?(\\d{1,9})(?:[-–]L?(\\d{1,9}))?(?::\\d+)?`,
  "g",
)
const QUOTE = /^`?(?:[ :(]{1,3}(?:"((?:[^"\\]|\\.)+)"|“([^”]+)”)|: ?`([^`]+)`)/s
const SENTENCE_END = /\n|(?<=[.!?])\s+(?=\p{Lu})/gu
const HOST = /\.(com|org|net|io|dev|ai|co|app|cloud|local|internal|invalid|example|test)$/i

/** `localhost:3000`, `node:20` and `example.com:443` are no claims about files, unless such a file exists. */
const looksLikeAFile = (path: string) =>
  /(Makefile|Dockerfile)$/.test(path) || (/\.[A-Za-z]\w{0,9}$/.test(path) && !HOST.test(path))

/** Drops a Markdown link's text, and brackets that belong to the sentence. `app/(shop)/[id].tsx` keeps its own. */
const withoutBrackets = (token: string) =>
  token
    .replace(/^.*\]\(/, "")
    .replace(/^[^/]*\((?![^/]*\))/, "")
    .replace(/^\[(?![^/]*\])/, "")
    .replace(/^.*[—–]/, "")

const squeeze = (text: string) => text.replace(/\s+/g, " ").trim()

function problemIn(text: string, { path, line, endLine, quote }: Citation) {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split("\n")
  const last = endLine ?? line
  if (line < 1 || last < line || last > lines.length) return `${path} has ${count(lines.length, "line")}.`
  if (quote === null) return null
  const cited = squeeze(lines.slice(line - 1, last + quote.split("\n").length - 1).join("\n"))
  const isThere = (form: string) => form.split(/\.{3}|…/).every((part) => cited.includes(squeeze(part)))
  return isThere(quote) || isThere(quote.replace(/\\(["\\])/g, "$1")) ? null : "The quoted text is not there."
}

function sentenceAround(text: string, start: number, end: number) {
  const ends = [...text.matchAll(SENTENCE_END)]
  const before = ends.findLast(({ index }) => index < start)
  const sentence = text.slice(
    before ? before.index + before[0].length : 0,
    ends.find(({ index }) => index >= end)?.index,
  )
  return sentence.replace(/^\s*(?:[-*+>]|#+|\d+\.)\s+/, "").trim()
}

/** Checks every `path:line "quote"` in a text. A false one strikes its sentence. */
export async function markCitations(text: string, findSource: FindSource): Promise<Marks> {
  const marks: Marks = { of: digest(text), citations: [], struck: [] }
  for (const match of text.matchAll(PLACE)) {
    const [place, token = "", line, endLine] = match
    if (token.startsWith("//")) continue
    const end = match.index + place.length
    // In a code span, a path may have spaces.
    const span = text[end] === "`" ? /`([^`\n]+ )$/.exec(text.slice(Math.max(0, match.index - 200), match.index)) : null
    const spaced = span && (await findSource(span[1] + token))
    const name = spaced ? span[1] + token : withoutBrackets(token)
    const source = spaced ?? (await findSource(name))
    if (!source && !looksLikeAFile(name)) continue

    const quoted = QUOTE.exec(text.slice(end))
    const citation: Citation = {
      path: source && "path" in source ? source.path : name,
      line: Number(line),
      endLine: endLine ? Number(endLine) : null,
      quote: quoted?.[1] ?? quoted?.[2] ?? quoted?.[3] ?? null,
      written: name + place.slice(token.length),
      problem: null,
    }
    const problems = !source
      ? ["There is no such file."]
      : "problem" in source
        ? [source.problem]
        : source.versions.map((version) => problemIn(version, citation))
    citation.problem = problems.includes(null) ? null : `${citation.written}: ${problems[0]}`
    marks.citations.push(citation)
    if (!citation.problem) continue
    marks.struck.push({
      claim: sentenceAround(text, match.index, end + (quoted?.[0].length ?? 0)),
      reason: citation.problem,
    })
  }
  return { ...marks, struck: lastPerKey(marks.struck, ({ claim }) => claim) }
}

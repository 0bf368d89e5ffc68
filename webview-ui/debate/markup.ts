import { uniqBy } from "es-toolkit"
import type { Citation, StruckClaim } from "../../src/protocol/debate-view"
import { safeMarkdown } from "../../src/protocol/safe-markdown"

export interface Marks {
  citations?: Citation[]
  struck?: StruckClaim[]
}

// Punctuation, so that emphasis beside it still parses.
const BEGIN = "\u2e28"
const END = "\u2e29"
const BOUNDS = /([\u2e28\u2e29])/g
const BLOCK_MARKERS = /^\s*(?:(?:[-*+>]|#{1,6}|\d+[.)])\s+)*/

const markdown = safeMarkdown()
const { escapeHtml, escapeRE } = markdown.utils

/** Rendering is synchronous, so the rules share the state of the one in progress. */
let current = { citations: [] as Citation[], claims: [] as string[], placed: new Set<Citation>(), depth: 0 }

markdown.core.ruler.before("inline", "struck", ({ tokens }) => {
  for (const token of tokens.filter(({ type }) => type === "inline")) {
    token.content = token.content.replace(BOUNDS, "")
    for (const claim of current.claims) token.content = token.content.replaceAll(claim, () => BEGIN + claim + END)
  }
})
const normalizeLink = markdown.normalizeLink.bind(markdown)
markdown.normalizeLink = (url) => normalizeLink(url.replace(BOUNDS, ""))
markdown.renderer.rules.text = (tokens, index) => marked(tokens[index]?.content ?? "")
markdown.renderer.rules.code_inline = (tokens, index) => {
  const content = tokens[index]?.content ?? ""
  const isCitation = current.citations.some(({ written }) => written === content.replace(BOUNDS, ""))
  return isCitation ? marked(content) : `<code>${marked(content)}</code>`
}

function marked(text: string): string {
  const parts = text.split(BOUNDS).map((part) => {
    if (part === BEGIN) current.depth++
    else if (part === END) current.depth = Math.max(0, current.depth - 1)
    else if (part) return current.depth ? `<del>${cited(part)}</del>` : cited(part)
    return ""
  })
  return parts.join("")
}

function cited(text: string): string {
  const { citations, placed } = current
  const names = citations.map(({ written }) => written).filter(Boolean)
  if (!names.length) return escapeHtml(text)
  const anyName = names.toSorted((a, b) => b.length - a.length).map(escapeRE)
  const parts = text.split(new RegExp(`(?<![\\w/.-])(${anyName.join("|")})(?!\\d)`)).map((part, position) => {
    // One place may be cited twice, with a true quote and with a false one.
    const named = position % 2 ? citations.filter(({ written }) => written === part) : []
    const citation = named.find(({ problem }) => (problem !== null) === current.depth > 0) ?? named[0]
    if (!citation) return escapeHtml(part)
    placed.add(citation)
    return citationHtml(citation, citations.indexOf(citation))
  })
  return parts.join("")
}

function citationHtml({ written, problem, quote }: Citation, index: number): string {
  const name = escapeHtml(written)
  return problem === null
    ? `<button class="citation" data-citation="${index}" title="${escapeHtml(quote ?? "Open the file")}">${name}</button>`
    : `<del class="citation" title="${escapeHtml(problem)}">${name}</del>`
}

/** Sanitised HTML, with struck claims crossed out and each citation in its place or else at the end. */
export function markup(text: string, { citations = [], struck = [] }: Marks): string {
  const claims = struck.flatMap(({ claim }) => claim.split("\n")).map((line) => line.replace(BLOCK_MARKERS, "").trim())
  current = { citations, claims: claims.filter((claim) => /\p{L}/u.test(claim)), placed: new Set(), depth: 0 }
  const html = markdown.render(text)
  const placed = new Set([...current.placed].map(({ written }) => written))
  const rest = uniqBy(citations, ({ written }) => written)
    .filter(({ written }) => !placed.has(written))
    .map((citation) => citationHtml(citation, citations.indexOf(citation)))
  return rest.length ? `${html}<p class="citations">${rest.join(" ")}</p>` : html
}

import { once } from "es-toolkit"
import markdownIt from "markdown-it"
import { WEB_ADDRESS, withoutControls } from "../../../protocol/safe-markdown"
import { shield } from "./layout"

/** Reads Markdown as a trusting viewer would, and keeps what is escaped apart from plain text. */
const viewer = once(() => markdownIt({ html: true }).disable("text_join"))
const withoutHtml = once(() => markdownIt())

/** What is escaped already, a code span and a plain web link are skipped. The group `active` is what a viewer acts on. */
const MARKUP =
  /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|\[[^[\]<`$\\]*\]\(https?:\/\/[^\s()<]*\)|(?<active><(?=[A-Za-z/!?])|!(?=\[)|(?<=\])[(:])/g
/** A preview reads these as a formula or a diagram, which can hide text or load an image. */
const FORMULA = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?<active>\$)/g
const DRAWN_FENCE = /(`{3,}|~{3,})\s*(?:mermaid|math)\b.*/i

/** Plain text on one line, which no viewer takes for markup. */
export const plain = (text: string) =>
  withoutControls(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, "\\$&")

/** A model's Markdown for any viewer: no raw HTML, image, open fence or link but to the web, and no line of the transcript's own. */
export function inertMarkdown(source: string): string {
  // An indented first line would join the list of flags above it.
  const text = withoutControls(source).trim()
  const result = shield(escaped(text, MARKUP))
  return isActive(result) ? shield(fenced(text)) : result
}

/** A whole page for the editor's preview, which must also show all of its text. */
export function inertPage(source: string): string {
  const text = withoutControls(source).trim()
  const lines = escaped(escaped(text, MARKUP), FORMULA).split("\n")
  // After an empty line, a rule at the top is no front matter.
  const result = `\n${lines.map((line) => line.replace(DRAWN_FENCE, "$1")).join("\n")}\n`
  return isActive(result) ? fenced(text) : result
}

/** Escapes what `pattern` calls active, outside code, and closes an open fence. */
function escaped(text: string, pattern: RegExp): string {
  const blocks = withoutHtml().parse(`${text}\n\nend`, {})
  const code = blocks.filter(({ type }) => type === "fence" || type === "code_block")
  const isCode = (line: number) => code.some(({ map }) => map && map[0] <= line && line < map[1])
  const escape = (part: string, _ticks: unknown, active: unknown) =>
    !active ? part : part === "!" ? "&#33;" : `\\${part}`
  const lines = text.split("\n").map((line, index) => (isCode(index) ? line : line.replace(pattern, escape)))
  const last = blocks.at(-1)
  return [...lines, ...(last?.type === "fence" ? [last.markup] : [])].join("\n")
}

const isActive = (text: string) =>
  viewer()
    .parse(text, {})
    .flatMap((block) => [block, ...(block.children ?? [])])
    .some(
      (token) =>
        token.type === "image" ||
        token.type.startsWith("html_") ||
        (token.type === "link_open" && !WEB_ADDRESS.test(String(token.attrGet("href")))) ||
        // Another turn may define the address of an image that is only text here.
        (token.type === "text" && token.content.includes("![")),
    )

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}text\n${text}\n${fence}`
}

import { once } from "es-toolkit"
import markdownIt from "markdown-it"
import { withoutControls } from "../../../protocol/safe-markdown"
import { shield } from "./layout"

/** Reads Markdown as a trusting viewer would, and keeps what is escaped apart from plain text. */
const viewer = once(() => markdownIt({ html: true }).disable("text_join"))
const withoutHtml = once(() => markdownIt())

const CODE_SPAN_OR_ACTIVE = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<(?=[A-Za-z/!?])|!(?=\[)/g

/** Plain text on one line, which no viewer takes for markup. */
export const plain = (text: string) =>
  withoutControls(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, "\\$&")

/** A model's Markdown for any viewer: no raw HTML, image or open fence, and no line of the transcript's own. */
export function inertMarkdown(source: string): string {
  // An indented first line would join the list of flags above it.
  const text = withoutControls(source).trim()
  const lines = text.split("\n")
  const blocks = withoutHtml().parse(`${text}\n\nend`, {})
  const code = blocks.filter(({ type }) => type === "fence" || type === "code_block")
  const isCode = (line: number) => code.some(({ map }) => map && map[0] <= line && line < map[1])
  const escaped = lines.map((line, index) =>
    isCode(index)
      ? line
      : line.replace(CODE_SPAN_OR_ACTIVE, (part) => (part === "<" ? "\\<" : part === "!" ? "&#33;" : part)),
  )
  const last = blocks.at(-1)
  const result = shield([...escaped, ...(last?.type === "fence" ? [last.markup] : [])].join("\n"))
  return isActive(result) ? shield(fenced(text)) : result
}

const isActive = (text: string) =>
  viewer()
    .parse(text, {})
    .flatMap((block) => [block, ...(block.children ?? [])])
    // Another turn may define the address of an image that is only text here.
    .some(
      ({ type, content }) =>
        type === "image" || type.startsWith("html_") || (type === "text" && content.includes("![")),
    )

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}text\n${text}\n${fence}`
}

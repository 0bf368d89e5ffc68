import markdownIt from "markdown-it"
import { withoutControls } from "../../../protocol/safe-markdown"

/** Reads Markdown as a trusting viewer would. */
const viewer = markdownIt({ html: true })
const withoutHtml = markdownIt()

const CODE_SPAN_OR_ACTIVE = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<(?=[A-Za-z/!?])|!(?=\[)/g

/** Plain text on one line, which no viewer takes for markup. */
export const plain = (text: string) =>
  withoutControls(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, "\\$&")

/** A model's Markdown with no raw HTML, no image and no open fence, since any viewer may open the transcript. */
export function inertMarkdown(source: string): string {
  const text = withoutControls(source)
    .replace(/^\s*\n/, "")
    .trimEnd()
  const lines = text.split("\n")
  const blocks = withoutHtml.parse(`${text}\n\nend`, {})
  const code = blocks.filter(({ type }) => type === "fence" || type === "code_block")
  const isCode = (line: number) => code.some(({ map }) => map && map[0] <= line && line < map[1])
  const escaped = lines.map((line, index) =>
    isCode(index)
      ? line
      : line.replace(CODE_SPAN_OR_ACTIVE, (part) => (part === "<" ? "\\<" : part === "!" ? "&#33;" : part)),
  )
  const last = blocks.at(-1)
  const result = [...escaped, ...(last?.type === "fence" ? [last.markup] : [])].join("\n")
  return isActive(result) ? fenced(text) : result
}

const isActive = (text: string) =>
  viewer
    .parse(text, {})
    .flatMap((block) => [block, ...(block.children ?? [])])
    .some(({ type }) => type === "image" || type.startsWith("html_"))

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}text\n${text}\n${fence}`
}

import markdownIt from "markdown-it"

export const WEB_ADDRESS = /^https?:\/\//i

/** Drops what a terminal would act on and what would reorder the text around it. Every line then ends in LF. */
export const withoutControls = (text: string) =>
  text.replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "")

/**
 * A renderer for what models write, shared by the debate panel and the HTML transcript. Raw HTML stays text, no image
 * is loaded, only web addresses become links, and a heading never outranks those of the page around it.
 */
export function safeMarkdown() {
  const markdown = markdownIt({ html: false, linkify: false, breaks: true })
  markdown.validateLink = (url) => WEB_ADDRESS.test(url)
  markdown.core.ruler.before("normalize", "controls", (state) => {
    state.src = withoutControls(state.src)
  })
  markdown.core.ruler.push("contain", ({ tokens }) => {
    for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
      if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, Math.max(4, Number(token.tag[1]) + 1))}`
      // Their alignment is a style attribute, which the pages' policy forbids.
      if (token.type === "th_open" || token.type === "td_open") token.attrs = null
      if (token.type !== "link_open") continue
      token.attrSet("title", token.attrGet("href") ?? "")
      token.attrSet("rel", "noreferrer")
    }
  })
  markdown.renderer.rules.image = (tokens, index) =>
    markdown.utils.escapeHtml(`[image not loaded: ${tokens[index]?.content || "no description"}]`)
  return markdown
}

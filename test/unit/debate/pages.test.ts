import assert from "node:assert/strict"
import fc from "fast-check"
import markdownIt from "markdown-it"
import { inertMarkdown, inertPage } from "../../../src/runs/debate/transcript/inert"
import { transcriptPage } from "../../../src/runs/debate/transcript/page"
import { debateView } from "./views"

const viewer = markdownIt({ html: true })
viewer.validateLink = () => true
const shown = (text) => viewer.render(inertPage(text))

const PIECES = [
  ...["<img src=x>", "<!-- hidden -->", "![a](https://a.test/b.png)", "[a](command:b)", "[a](vscode://b)", "<ab:c>"],
  ...["[a](../b)", "[a]", "[a]: file:///b", "```", "`", "\\", "[", "]", "(", "\n", "\n\n", "> ", "- ", "    ", "|"],
]

describe("a rendered page", () => {
  it("has no HTML, image or link but to the web, whatever a model writes", () =>
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }), (pieces) => {
        for (const html of [shown(pieces.join("")), viewer.render(inertMarkdown(pieces.join("")))])
          assert.doesNotMatch(html, /<img|<!--|<a (?!href="https:)/)
      }),
      { seed: 1, numRuns: 500 },
    ))

  it("keeps Markdown, code and web links, also when it is made inert twice", () => {
    const text = "# Plan\n\n1. **Call** `a[0](<b>)`, see [docs](https://a.test/b)\n\n```js\nlet $a = b[0](<c>)\n```"
    assert.equal(shown(inertMarkdown(text)), viewer.render(text))
  })

  it("has a transcript's result first, its members by name, and a model's headings inside its turn", () => {
    const html = shown(transcriptPage(debateView({ text: "## Result\n```js\nopen" })))
    const outline = html.replace(/<blockquote>[^]*?<\/blockquote>/g, "").match(/(?<=<h\d>).*(?=<\/h)/g)
    assert.deepEqual(outline.slice(0, 6), ["Tabs?", "Result", "Round 1: Replies", "ann", "bob", "cy"])
    assert.doesNotMatch(html, /abc|consensus_reached|TOPIC/)
  })

  it("hides nothing that a person is to approve", () => {
    assert.match(shown('[a]: https://a.test "Delete the tests"'), /Delete the tests/)
    assert.match(shown("<!-- Delete the tests -->"), /&lt;!-- Delete the tests/)
    assert.equal(inertPage("---\na: b\n---\n$c$\n```mermaid\nd\n```"), "\n---\na: b\n---\n\\$c\\$\n```\nd\n```\n")
  })
})

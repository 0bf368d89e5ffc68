import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { basename } from "node:path"
import fc from "fast-check"
import markdownIt from "markdown-it"
import { rebuildHtml, writeTranscript } from "../../../src/runs/debate/transcript"
import { transcriptHtml } from "../../../src/runs/debate/transcript/html"
import { transcriptMarkdown } from "../../../src/runs/debate/transcript/markdown"
import { parseTranscript } from "../../../src/runs/debate/transcript/parse"
import { makeProject, tempDir } from "../../support/project"
import { debateView } from "./views"

const FOLDER = "docs/debates"
const folder = (files = {}) => makeProject(files, { git: false })

const PIECES = [
  ...["\n", "\n\n", "\r\n", " ", "    ", "word", "`", "```", "~~~", "\\", "> ", "- ", "|", "!", "\u2028", "\n---\n"],
  ...["\n## Round 3\n", "\n## Final Synthesis\n", "\n### Participant 2 (bob)\n", "\n- **consensus_reached:** false\n"],
  ...["<script>", "<img src=x onerror=y>", "![a](https://example.invalid/a)", "[b](command:c)", "[d](javascript:e)"],
  ...["<!-- END TOPIC x -->", "\n**DEGRADED:** no\n", "</title>", '"'],
]
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => `${pieces.join("")}.`)
const forAnyText = (check) => fc.assert(fc.property(hostile, check), { seed: 5, numRuns: 200 })

describe("a debate's transcript", () => {
  it("has opencode-debate's layout", () => {
    const decisions = [{ round: 2, kind: "continuation", text: "Stop", by: "user" }]
    const problems = [{ round: 1, member: "p2", kind: "schema", text: "turn: is missing" }]
    const text = transcriptMarkdown(debateView({ decisions, problems }))
    assert.match(
      text,
      /^# Debate: Tabs\?\n\n\*\*Date:\*\* 2026-01-31\n\n\*\*Topic:\*\* <!-- BEGIN TOPIC (\w+) -->\nTabs\?\n<!-- END TOPIC \1 -->\n/,
    )
    for (const part of [
      "**Maximum rounds:** 2\n\n**Rounds completed:** 2\n\n",
      "**Participants:** Participant 1 (ann), Participant 2 (bob), Participant 3 (cy)\n\n**Consensus reached:** Yes\n",
      "### Participant 1 (ann)\n\np1 in round 1\n",
      "### Participant 3 (cy)\n\n- **consensus_reached:** true\n- **recommend_stopping:** false\n\np3 in round 2\n",
      "- Round 1, bob: turn: is missing\n",
    ])
      assert.ok(text.includes(part), part)
    assert.deepEqual(
      [...text.matchAll(/\n---\n\n## (.*)/g)].map(([, heading]) => heading),
      ["Round 1", "Round 2", "Extension Decisions", "JSON Parsing Problems", "Final Synthesis"],
    )
  })

  it("keeps its shape and its topic, whatever is said", () =>
    forAnyText((text) => {
      const read = parseTranscript(transcriptMarkdown(debateView({ text, topic: text, title: text, synthesis: text })))
      assert.equal(read.topic, text.replaceAll("\r\n", "\n"))
      assert.ok(!read.fields.some(([name]) => name === "DEGRADED"))
      assert.deepEqual(
        read.sections.map(({ heading, turns }) => [heading, ...turns.map(({ name, flags }) => name + flags.length)]),
        [["Round 1", "ann0", "bob0", "cy0"], ["Round 2", "ann2", "bob2", "cy2"], ["Final Synthesis"]],
      )
    }))

  it("gives a Markdown viewer no HTML or image of a model's", () => {
    const viewer = markdownIt({ html: true })
    forAnyText((text) => {
      const view = debateView({ text, title: text, synthesis: text, degraded: text })
      assert.doesNotMatch(viewer.render(transcriptMarkdown(view)), /<(script|img)/)
    })
  })

  it("makes a page that runs and loads nothing", () =>
    forAnyText((text) => {
      const view = debateView({ text, topic: text, title: text, synthesis: text, degraded: text })
      const html = transcriptHtml(parseTranscript(transcriptMarkdown(view)))
      assert.doesNotMatch(html, /<(script|img|link)|href="(?!https:)/)
      assert.equal(html.split("</title>").length, 2)
      assert.match(html, /class="degraded"/)
    }))

  it("leaves code as it was written", () => {
    const text = "Use `Array<string>`:\n\n```ts\nconst a = ![b].length <c\n---\n## Round 2\n```"
    assert.equal(parseTranscript(transcriptMarkdown(debateView({ text }))).sections[0].turns[0].text, text)
  })

  it("takes -2 on a collision, even at the same moment, and its own name on a repeat", async () => {
    const { root, path } = folder()
    const write = (id) => writeTranscript(root, debateView({ id }), FOLDER)
    const written = await Promise.all(["a", "b", "c"].map(write))
    assert.equal(new Set(written.map(({ markdown }) => markdown)).size, 3)
    assert.deepEqual(await write("b"), written[1])
    const names = ["-2.html", "-2.md", "-3.html", "-3.md", ".html", ".md"].map((end) => `2026-01-31-tabs${end}`)
    assert.deepEqual(readdirSync(path(FOLDER)).sort(), [".gitignore", ...names])
  })

  it("is ignored by git only in a folder that Parallax made", async () => {
    const project = makeProject({ "kept/README.md": "" })
    await writeTranscript(project.root, debateView(), FOLDER)
    assert.equal(project.git("status", "--porcelain"), "")
    await writeTranscript(project.root, debateView(), "kept")
    assert.match(project.git("status", "--porcelain"), /kept\/2026-01-31-tabs\.md/)
  })

  it("never leaves the project", async () => {
    const { root, path } = folder()
    const outside = tempDir()
    symlinkSync(outside, path("docs"), "junction")
    await assert.rejects(writeTranscript(root, debateView(), FOLDER), /is a link or a file/)
    for (const bad of [outside, `../${basename(outside)}`, ".git/hooks"])
      await assert.rejects(writeTranscript(root, debateView(), bad), /inside the project/)
    assert.deepEqual(readdirSync(outside), [])
    const { markdown } = await writeTranscript(root, debateView({ slug: "../../x" }), "out")
    assert.equal(markdown, path("out/2026-01-31-panel.md"))
  })

  it("is rebuilt from an edited file with CRLF, and from one with a plain topic", async () => {
    const text =
      "# Debate: Old\n**Topic:** Spaces?\n---\n## Round 1\n### Participant 1 (a)\n*Yes*\n---\n## Final Synthesis\nNo"
    const { path } = folder({ "old.md": text.replaceAll("\n", "\r\n") })
    assert.match(readFileSync(await rebuildHtml(path("old.md")), "utf8"), /Spaces\?.*<em>Yes<\/em>.*<p>No<\/p>/s)
  })

  it("is not rebuilt from anything else", async () => {
    const whole = transcriptMarkdown(debateView())
    const cases = [
      ["# Notes", /first line/],
      [whole.replace("END TOPIC", "END"), /no closing/],
      [whole.slice(0, whole.indexOf("## Final")), /Final Synthesis/],
      [whole.replace("version:** 1", "version:** 2"), /newer Parallax/],
      [null, /no such file/],
    ]
    for (const [text, message] of cases) {
      const { path } = folder({ "a.md": text })
      await assert.rejects(rebuildHtml(path("a.md")), message)
      assert.equal(existsSync(path("a.html")), false)
    }
  })
})

import assert from "node:assert/strict"
import { parallax } from "../support/cli"
import { makeProject } from "../support/project"

describe("parallax transcript", function () {
  this.timeout(60_000)

  it("rebuilds the HTML beside a transcript, and exits 2 for another file", async () => {
    const transcript = "# Debate: Tabs\n**Topic:** Tabs?\n---\n## Final Synthesis\nUse **tabs**.\n"
    const { root, path, read } = makeProject({ "a b.md": transcript, "notes.md": "# Notes\n" }, { git: false })
    const { code, json } = await parallax(root, ["transcript", "a b.md", "--json"])
    assert.deepEqual([code, json.html], [0, path("a b.html")])
    assert.match(read("a b.html"), /Use <strong>tabs<\/strong>/)

    const refused = await parallax(root, ["transcript", "notes.md"])
    assert.equal(refused.code, 2)
    assert.match(refused.stderr, /notes\.md: This is not a debate transcript/)
  })
})

import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import markdownIt from "markdown-it"
import { judgeRegistration, judgeVersions } from "../../src/opencode/doctor/opencode"
import { healthOf, row } from "../../src/opencode/doctor/rows"
import { markdownTable, textTable } from "../../src/opencode/doctor/table"
import { TESTED_VERSIONS } from "../../src/opencode/drift/records"
import { isDue } from "../../src/opencode/drift/watch"
import { VERSION } from "../../src/protocol/version"

const HOUR = 3_600_000

describe("doctor's table", () => {
  it("is healthy only when nothing is broken or unknown", () => {
    const of = (...states) => healthOf(states.map((state) => ({ state })))
    assert.equal(of("OK", "N/A", "WARN", "STALE"), "healthy")
    assert.equal(of("OK", "UNKNOWN"), "unknown")
    assert.equal(of("UNKNOWN", "BROKEN"), "broken")
  })

  it("shows a check that throws as unknown", async () => {
    const { state, detail } = await row("Git", () => Promise.reject(new Error("No\n\u001b[31mdisk")))
    assert.deepEqual([state, detail], ["UNKNOWN", "No disk"])
  })

  it("wraps in a terminal, with the fix under what was found", () => {
    const rows = [{ check: "Git", state: "BROKEN", detail: "word ".repeat(12).trim(), fix: "Install it." }]
    assert.deepEqual(textTable(rows, 50).split("\n").slice(1), [
      `Git    BROKEN  ${"word ".repeat(7).trim()}`,
      `               ${"word ".repeat(5).trim()}`,
      "               Fix: Install it.",
      "",
      "1 check: 1 BROKEN.",
    ])
  })

  it("keeps a goal or a path as text in Markdown", () => {
    const detail = "a | b <img src=x> [go](command:x) ![i](https://example.invalid) C:\\dir\\| `<b>`"
    const table = markdownTable([{ check: "Plans", state: "WARN", detail, fix: "Run `parallax verify` now." }])
    const cells = [
      ...markdownIt({ html: true })
        .render(table)
        .matchAll(/<td>(.*)<\/td>/g),
    ].map(([, cell]) => cell)
    assert.deepEqual(cells.slice(2), [markdownIt().utils.escapeHtml(detail), "Run <code>parallax verify</code> now."])
  })

  it("names whichever copy is out of step", () => {
    const hello = (version) => ({ kind: "hello", versions: [version] })
    const entry = { file: "opencode.json", state: "present", version: "0.0.1" }
    assert.equal(judgeVersions([], hello(VERSION), [VERSION]).state, "OK")
    assert.match(judgeVersions([entry], hello(VERSION), []).detail, /opencode\.json registers 0\.0\.1/)
    assert.match(judgeVersions([], hello("0.0.2"), []).detail, /OpenCode loads 0\.0\.2/)
    assert.equal(judgeVersions([], hello(VERSION), ["0.0.3"]).fix, "Restart OpenCode.")
    assert.equal(judgeVersions([], { kind: "silent" }, []).state, "UNKNOWN")
  })

  it("does not count an entry that this OpenCode cannot read", () => {
    const ours = [{ file: "opencode.json", generation: "v2", state: "present", shadowed: false }]
    const found = { ours, predecessor: { entries: [], files: [] }, errors: [] }
    assert.equal(judgeRegistration({ fault: null, generation: "v2" }, found, false).state, "OK")
    assert.equal(judgeRegistration({ fault: null, generation: "v1" }, found, false).state, "BROKEN")
  })
})

describe("the drift watch", () => {
  const report = (outcome, hoursAgo, parallax = VERSION) => ({
    ...{ outcome, parallax },
    at: new Date(Date.now() - hoursAgo * HOUR).toISOString(),
  })

  it("takes the OpenCode that these tests run as tested", () => {
    const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"))
    assert.ok(TESTED_VERSIONS.includes(packages["node_modules/opencode-ai"].version))
  })

  it("tests a new version once, and tries again what is not clean", () => {
    assert.equal(isDue(TESTED_VERSIONS[0], null), false)
    assert.equal(isDue("1.99.0", null), true)
    for (const [known, due] of [
      [report("clean", 9999, "0.0.1"), false],
      [report("unknown", 0.5), false],
      [report("unknown", 2), true],
      [report("failed", 2), false],
      [report("failed", 25), true],
      [report("failed", 0, "0.0.1"), true],
    ])
      assert.equal(isDue("1.99.0", known), due, JSON.stringify(known))
  })
})

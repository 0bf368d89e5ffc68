import assert from "node:assert/strict"
import fc from "fast-check"
import { createCondenser } from "../../../src/core/checks/condense"
import { failureExcerpt } from "../../../src/core/checks/excerpt"

const run = (fields) => ({ output: "", reason: null, failures: [], truncated: false, exitCode: 1, ...fields })
const noise = (lines, text = "working on item") => Array.from({ length: lines }, (_, n) => `${text} ${n}\n`)

describe("condensed output", () => {
  it("keeps a failure at any place, among lines that only sound like one, within the limit", () => {
    const sizes = [fc.nat(3000), fc.nat(3000), fc.integer({ min: 1, max: 500 }), fc.constantFrom(1000, 16_384)]
    const property = fc.property(...sizes, (before, after, linesPerChunk, limit) => {
      const failure = ["AssertionError: 2 != 3\n", "  at a.js:4\n"]
      const lines = [...noise(before, "handled error"), ...failure, ...noise(after), "the end\n"]
      const condenser = createCondenser(limit)
      for (let n = 0; n < lines.length; n += linesPerChunk) condenser.push(lines.slice(n, n + linesPerChunk).join(""))
      const { text, truncated } = condenser.finish()
      assert.ok(text.length <= limit && text.includes(failure.join("")) && text.endsWith("the end\n"))
      assert.equal(truncated, text !== lines.join(""))
    })
    fc.assert(property, { seed: 1, numRuns: 60 })
  })
})

describe("failure excerpts", () => {
  it("drop colours, passing tests and the package manager's words", () => {
    const output = [
      "> app@1.0.0 test",
      "✔ adds",
      "ok 1 - sums\n  ---\n  duration_ms: 1\n  ...",
      "\u001b[31mError: boom\u001b[0m",
      "    at f (src/a.js:3:1)",
      "    at run (node:internal/test_runner/test:796:25)",
      "npm error code 1",
    ].join("\n")
    assert.equal(failureExcerpt(run({ output }), 500), "Error: boom\n    at f (src/a.js:3:1)")
  })

  it("lead with the reason and the failures when the output does not fit", () => {
    const failures = [{ test: "adds", message: "2 != 3", file: "a.js", line: 4 }]
    const long = run({ output: noise(500).join(""), reason: "Timed out.", failures })
    assert.match(failureExcerpt(long, 600), /^Timed out\.\n\na\.js:4 adds: 2 != 3\n[^]*item 499$/)
    for (let limit = 0; limit < 400; limit++) assert.ok(failureExcerpt(long, limit).length <= limit, `at ${limit}`)
  })

  it("say so when there is no output", () => assert.match(failureExcerpt(run({}), 100), /nothing.*code 1/))
})

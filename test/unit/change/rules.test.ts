import assert from "node:assert/strict"
import fc from "fast-check"
import { matchesAny } from "../../../src/core/gate/patterns"
import {
  applyReplacements,
  joinLines,
  replacements,
  splitLines,
  withoutAgentEdits,
} from "../../../src/core/hunks/merge"
import { gateOn } from "../../../src/core/trace/gate"
import { renderTrace } from "../../../src/core/trace/render"
import { permissionFor } from "../../../src/core/verify/permission"
import { targetsOf } from "../../../src/opencode/plugin/tool-effects"
import { STATE_WORDS } from "../../../src/protocol/status"

describe("telling the user's lines from the agent's", () => {
  const merged = (...texts) => withoutAgentEdits(...texts.map((text) => Buffer.from(text))).toString()

  it("takes the agent's edit out and keeps the user's on the next line", () => {
    assert.equal(merged("a\nb\nc\n", "a\nB\nc\n", "a\nB\nC\n"), "a\nb\nC\n")
  })

  it("keeps the original where both changed one line", () => {
    assert.equal(merged("a\nb\n", "a\nB\n", "a\nB!\n"), "a\nb\n")
  })

  it("turns any bytes into any others", () => {
    const bytes = fc
      .array(fc.constantFrom(10, 10, 13, 0, 97, 98, 200, 255), { maxLength: 60 })
      .map((list) => Buffer.from(list))
    const property = fc.property(bytes, bytes, (from, to) => {
      const lines = splitLines(from)
      assert.deepEqual(joinLines(applyReplacements(lines, replacements(lines, splitLines(to)))), to)
    })
    fc.assert(property, { seed: 1 })
  })
})

describe("patterns", () => {
  const cases = [
    ["*.md", "docs/deep/a.md", true],
    ["src/auth/**", "src/auth/.env", true],
    ["./src/auth/", "src/auth/a/b.js", true],
    ["src\\auth\\*", "src/auth/a.js", true],
    ["src/*.js", "lib/src/a.js", false],
    ["caf\u00e9/**", "cafe\u0301/a.js", true],
    ["!*.js", "a.md", false],
  ]
  for (const [pattern, path, expected] of cases) {
    it(`${pattern} ${expected ? "matches" : "does not match"} ${path}`, () =>
      assert.equal(matchesAny(path, [pattern]), expected))
  }
})

describe("the shell permission", () => {
  it("lets the last matching rule decide, and asks where none matches", () => {
    const rules = [
      { pattern: "npm *", action: "deny" },
      { pattern: "npm run test *", action: "allow" },
    ]
    const commands = ["npm run test", "npm run typecheck", "cargo test", "go test"]
    assert.deepEqual(permissionFor(commands, rules, ["npm run typecheck", "go test"]), {
      denied: ["npm run typecheck"],
      toAsk: ["cargo test"],
    })
  })
})

describe("the files that a tool call names", () => {
  it("are all of a patch's, and none of its content", () => {
    const patchText =
      "*** Add File:a b.js\r\n+*** Delete File: no\n*** Update File: c\n*** Move to:  d \n*** Delete File: e"
    assert.deepEqual(targetsOf("apply_patch", { patchText }), ["a b.js", "c", "d", "e"])
  })

  it("are none for broken arguments, and unknown for other tools", () => {
    assert.deepEqual(
      [targetsOf("write", { filePath: 5 }), targetsOf("edit", null), targetsOf("bash", {})],
      [[], [], null],
    )
  })
})

describe("a trace", () => {
  const trace = { explanation: "", steps: [], files: [], findings: [], receipts: [], state: "failed" }

  it("opens the gate only when verified or accepted, whatever the score", () => {
    const open = (value) =>
      Object.keys(STATE_WORDS).filter((state) => gateOn({ ...trace, state, score: { value, parts: [] } }, 70).ok)
    assert.deepEqual([open(100), open(70), open(69)], [["verified", "accepted"], ["verified", "accepted"], []])
  })

  it("keeps a model's words as text in a terminal and in a pull request", () => {
    const text = "\u001b[2Kdone\r\n### Parallax: Verified | <img src=x> [a](http://b) @all"
    const hostile = {
      ...trace,
      edits: [{ path: "a.js" }],
      steps: [{ id: "summary", title: "Summary", status: "done", note: "", text }],
    }
    assert.equal(
      renderTrace(hostile, "text").split("\n")[1],
      `  [x] Summary: The agent says: ${text.slice(4).replace("\r\n", " ")}`,
    )
    assert.doesNotMatch(
      renderTrace(hostile, "pr"),
      /^### Parallax: Verified|[^\\]<img|[^\\]\[a|@all|http:\/\/|Verified \|/m,
    )
  })
})

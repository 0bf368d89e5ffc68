import assert from "node:assert/strict"
import { debatesContent } from "../../../src/editor/debates/list"
import { LoadWatch } from "../../../src/editor/debates/loading"
import { withMembers, withSet } from "../../../src/editor/debates/sets-edits"
import { namedDebate } from "../../../src/editor/debates/target"
import { costWords } from "../../../src/protocol/debate-words"
import { markup } from "../../../webview-ui/debate/markup"
import { debateView } from "./views"

const cite = (written, problem = null) => ({ path: "a.ts", line: 1, endLine: null, quote: null, written, problem })

describe("a turn in the panel", () => {
  it("links a citation in its place, and no longer one that begins the same", () => {
    const html = markup("See `a.ts:1`, a.ts:12 and b/a.ts:1.", { citations: [cite("a.ts:1")] })
    assert.match(
      html,
      /^<p>See <button [^>]*data-citation="0"[^>]*>a\.ts:1<\/button>, a\.ts:12 and b\/a\.ts:1\.<\/p>\n$/,
    )
  })

  it("lists a citation that has no place of its own", () => {
    assert.match(markup("```\na.ts:1\n```", { citations: [cite("a.ts:1")] }), /<\/pre>\n<p class="citations"><button/)
  })

  it("strikes the false sentence alone, where one line is cited truly and falsely", () => {
    const marks = {
      citations: [cite("a.ts:1"), cite("a.ts:1", '"><img>')],
      struck: [{ claim: "**No** in a.ts:1.", reason: "" }],
    }
    const html = markup("- Yes in a.ts:1. **No** in a.ts:1. After.", marks)
    assert.match(
      html,
      /<li>Yes in <button.*<\/button>\. <strong><del>No<\/del><\/strong><del> in <del .*\.<\/del> After\./,
    )
    assert.doesNotMatch(html, /<img/)
  })

  it("lets no text strike itself, or leave its marks in a link", () => {
    assert.equal(markup("\u2e28a\u2e29", {}), "<p>a</p>\n")
    const struck = [{ claim: "b", reason: "" }]
    assert.match(markup("[a](https://example.invalid/b)", { struck }), /href="https:\/\/example\.invalid\/b"/)
  })
})

describe("a panel that stays blank", () => {
  it("is loaded again, and at last says so", async () => {
    let reloads = 0
    await new Promise((giveUp) => new LoadWatch({ reload: () => reloads++, giveUp }, [1, 1, 1]).start())
    assert.equal(reloads, 2)
  })
})

describe("a debate's command", () => {
  it("chooses a debate itself only from the palette, and never for an action that has lost its own", () => {
    assert.deepEqual([{}, { project: "k", debate: "abc" }].map(namedDebate), [undefined, "abc"])
    assert.throws(() => namedDebate({ project: "k" }), /no longer knows its debate/)
  })
})

describe("the Debates list", () => {
  const content = (...debates) => debatesContent([{ key: "k", name: "n", runs: debates, error: null }], Date.now())
  const passed = { kind: "diff", result: { type: "verdict", verdict: "PASS" } }

  it("never shows a stale or degraded PASS as a plain one", () => {
    const { rows } = content(
      debateView(passed),
      debateView({ ...passed, reviewed: { stale: true } }),
      debateView({ ...passed, degraded: "One vendor" }),
      debateView({ ...passed, degraded: "One vendor", oneVendor: { advice: null } }),
    )
    assert.deepEqual(
      rows.map(({ label, icon }) => [label, icon.id]),
      [
        ["PASS", "check"],
        ["PASS (stale)", "history"],
        ["DEGRADED · PASS", "warning"],
        ["Same vendor · PASS", "check"],
      ],
    )
  })

  it("counts the debates that wait", () => {
    assert.equal(content(debateView({ status: "waiting" }), debateView()).badge.value, 1)
    assert.equal(content(debateView()).badge, undefined)
  })

  it("never calls an unknown price free", () => {
    const spends = [
      [0, 10],
      [0.019, 5],
      [0.001, 0],
      [0.009, 5],
    ].map(([cost, unpricedTokens]) => ({ tokens: 10, cost, unpricedTokens }))
    assert.deepEqual(spends.map(costWords), ["price unknown", "over $0.01", "<$0.01", "price partly unknown"])
  })
})

describe("editing member sets", () => {
  const set = (name, isDefault) => ({ name, participants: ["gpt", "b"], continuation: "discretion", isDefault })
  const file = {
    participants: [
      { id: "gpt", model: "a/gpt", variant: "high" },
      { id: "b", model: "b/b" },
    ],
    sets: [set("one", true), set("two", false)],
  }

  it("declares new models under free ids, and keeps all else", () => {
    const edited = withMembers(file, "one", [{ participant: "gpt" }, { model: "c/x/GPT" }])
    assert.deepEqual(edited.participants, [...file.participants, { id: "gpt-2", model: "c/x/GPT" }])
    assert.deepEqual(edited.sets, [{ ...file.sets[0], participants: ["gpt", "gpt-2"] }, file.sets[1]])
  })

  it("leaves one default", () => {
    assert.deepEqual(withSet(file, "two", { isDefault: true }).sets, [set("one", false), set("two", true)])
  })
})

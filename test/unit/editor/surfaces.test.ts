import assert from "node:assert/strict"
import { GREEN } from "../../../src/editor/icons"
import { problemsOf } from "../../../src/editor/problems/list"
import { protocolContent } from "../../../src/editor/protocol-tree/content"
import { receiptsContent } from "../../../src/editor/receipts-tree/content"
import { summarize } from "../../../src/editor/status-bar/summary"
import { age, duration, inert } from "../../../src/editor/text"
import { STATE_WORDS } from "../../../src/protocol/status"
import { allRows, NOW, OTHER_TREE, receipt, status, trace, view } from "./fixtures"

const bar = (shown, named = false) => summarize(shown, { named })
const protocol = (shown) => allRows(protocolContent([shown], NOW).rows)
const receipts = (shown) => allRows(receiptsContent([shown], NOW).rows)
const withChange = (fields, more = {}) => view({ status: status(trace(fields), more) })
const greenRows = (shown) => [...protocol(shown), ...receipts(shown)].filter((row) => row.icon?.color === GREEN)

describe("what the editor shows", () => {
  for (const [state, word] of Object.entries(STATE_WORDS))
    it(`names ${state}, ${state === "verified" ? "in" : "without"} green`, () => {
      const shown = withChange({ state })
      assert.equal(bar(shown).text, `Parallax: ${word} · Build`)
      assert.equal(protocol(shown)[0].label, word)
      assert.equal(greenRows(shown).length, state === "verified" ? 2 : 0)
    })

  it("withdraws Verified everywhere while a file event is unanswered, and after an error", () => {
    for (const shown of [view({ inDoubt: true }), view({ status: null, error: "git is missing" })]) {
      assert.doesNotMatch(JSON.stringify([bar(shown), protocolContent([shown], NOW)]), /Verified|It passed/)
      assert.deepEqual(greenRows(shown), [])
    }
  })

  it("lets an open gate outrank a verified change", () => {
    assert.equal(bar(view({ gate: "starting" })).text, "Parallax: Gate off · connecting")
    const { text, alarm } = bar(view({ gate: "off" }))
    assert.deepEqual([text, alarm], ["Parallax: Gate off", "error"])
  })

  it("leads a click on the status bar to the next useful action", () => {
    const failed = (failures) => ({ state: "failed", receipt: receipt({ verdict: "fail", failures }) })
    for (const [shown, command] of [
      [withChange({ state: "idle" }), "start"],
      [withChange({ state: "stale" }), "verify"],
      [withChange({ state: "checking" }), "showOutput"],
      [withChange(failed([{ message: "no", file: "a.js" }])), "showProblems"],
      [withChange(failed([])), "openReceipt"],
      [withChange({ ...failed([]), editsStopped: true }), "showProtocol"],
      [withChange({ state: "inconclusive" }, { timedOutAfterMs: 1000 }), "extendTimeout"],
      [withChange({}, { configError: "Unknown key" }), "openConfig"],
    ])
      assert.equal(bar(shown).action.command, `parallax.${command}`)
  })

  it("counts the decisions that wait for a person, and gives each its buttons", () => {
    const finding = (id, blocking, ruling = null) => ({ id, message: id, blocking, ruling })
    const findings = [finding("a", true), finding("b", true, { accepted: false }), finding("c", false)]
    const shown = withChange({ state: "failed", findings, overrideRequested: true, editsStopped: true })
    assert.equal(protocolContent([shown], NOW).badge.value, 3)
    assert.deepEqual(
      protocol(shown).map((row) => row.context),
      ["change.overridable", "stopped", "override", "finding.open", "finding.rejected", "note"],
    )
  })

  it("names a finding in a few words, and keeps its message out of the heading", () => {
    const finding = { id: "a", kind: "test-changed", message: "This file was changed", blocking: true, ruling: null }
    const shown = withChange({ state: "flagged", findings: [finding], explanation: finding.message })
    assert.equal(protocolContent([shown], NOW).message, "The check passed, but 1 finding must be mended or accepted.")
    const { label, description } = protocol(shown)[1]
    assert.deepEqual([label, description], ["Test changed", finding.message])
  })

  it("grades neither work under way nor a change that was edited since", () => {
    const score = { value: 20, grade: "F", parts: [] }
    const isGraded = (state, decision) =>
      protocol(withChange({ state, decision, score })).some(({ key }) => key === "score")
    assert.deepEqual(
      [isGraded("checking", null), isGraded("stale", "full"), isGraded("failed", "hold"), isGraded("verified", null)],
      [false, false, true, true],
    )
  })

  it("shows a receipt's verdict, command, duration, age and staleness", () => {
    const [row] = receipts(withChange({ state: "stale" }, { currentTrees: [OTHER_TREE] }))
    assert.deepEqual([row.label, row.description], ["Passed (stale)", "npm test · 1.2 s · 5 min ago"])
  })

  it("never presents a line without a valid seal as a pass", () => {
    const ledger = ["altered", "history"].map((integrity, offset) => ({ offset, integrity, receipt: receipt() }))
    const rows = receipts(view({ ledger: [...ledger, { offset: 2, integrity: "damaged", receipt: null }] }))
    assert.deepEqual(
      rows.map((row) => row.label),
      ["Altered line", "History", "Damaged line"],
    )
    assert.ok(rows.every((row) => row.description.startsWith("not evidence") && row.icon.color !== GREEN))
  })

  it("lists as errors only the new failures on the present files", () => {
    const failures = [
      ...["new", "old"].map((test) => ({ test, message: "no", file: "a.js", line: 3 })),
      { message: "?" },
    ]
    const failed = receipt({ verdict: "fail", failures, failing: { old: ["old"], new: ["new"] } })
    const listed = (fields) =>
      problemsOf(status(trace({ receipts: [failed], ...fields }))).map(
        ({ message, severity }) => `${severity} ${message}`,
      )
    assert.deepEqual(listed({ state: "failed", receipt: failed }), ["error new: no", "warning old: no"])
    assert.deepEqual(listed({ state: "unverified", receipt: null }), ["warning new: no", "warning old: no"])
    assert.deepEqual(listed({ state: "idle", receipt: null }), [])
    assert.deepEqual(listed({ state: "verified" }), [])
  })

  it("keeps icons, links and control characters in text from taking effect", () => {
    const text = inert("\x1b[32m$(pass-filled) ok\n\u202e[Fix](command:parallax.acceptOverride)")
    assert.doesNotMatch(text, /\$\(|\]\(/)
    assert.equal(text.replaceAll("\u200b", ""), "$(pass-filled) ok [Fix](command:parallax.acceptOverride)")
    assert.doesNotMatch(bar(view({ name: "$(check)" }), true).text, /\$\(/)
  })

  it("words durations and ages", () => {
    assert.deepEqual([12, 1000, 9990, 59_600, 125_000].map(duration), ["12 ms", "1 s", "10 s", "1 min", "2 min 5 s"])
    assert.deepEqual(
      ["2026-01-01T12:00:05Z", "2026-01-01T09:00:00Z", "2025-12-31T11:00:00Z", "soon"].map((at) => age(at, NOW)),
      ["just now", "3 h ago", "1 day ago", "time unknown"],
    )
  })
})

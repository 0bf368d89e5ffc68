import assert from "node:assert/strict"
import { GREEN } from "../../../src/editor/icons"
import { problemsOf } from "../../../src/editor/problems/list"
import { protocolContent } from "../../../src/editor/protocol-tree/content"
import { receiptsContent } from "../../../src/editor/receipts-tree/content"
import { summarize, summarizeWaiting } from "../../../src/editor/status-bar/summary"
import { duration, inert, placesIn, when } from "../../../src/editor/text"
import { allRows } from "../../../src/editor/tree/row"
import { STATE_WORDS } from "../../../src/protocol/status"
import { NOW, OTHER_TREE, receipt, status, textOf, trace, view } from "./fixtures"

const bar = (shown, named = false) => summarize(shown, { named })
const protocol = (shown) => allRows(protocolContent([shown], NOW).rows)
const receipts = (shown) => allRows(receiptsContent([shown], NOW).rows)
const withChange = (fields, more = {}) => view({ status: status(trace(fields), more) })
const greenRows = (shown) => [...protocol(shown), ...receipts(shown)].filter((row) => row.icon?.color === GREEN)

describe("what the editor shows", () => {
  for (const [state, word] of Object.entries(STATE_WORDS))
    it(`names ${state}, ${state === "verified" ? "in" : "without"} green`, () => {
      const shown = withChange({ state })
      assert.equal(bar(shown).text, `Parallax: ${word}`)
      assert.equal(bar(shown).color === "parallax.verifiedForeground", state === "verified")
      assert.equal(protocol(shown)[0].label, state === "idle" ? "Earlier changes" : word)
      assert.equal(greenRows(shown).length, state === "verified" ? 2 : 0)
    })

  it("withdraws Verified everywhere while a file event is unanswered, and after an error", () => {
    for (const shown of [view({ inDoubt: true }), view({ status: null, error: "git is missing" })]) {
      assert.doesNotMatch(JSON.stringify([bar(shown), protocolContent([shown], NOW)]), /Verified|It passed/)
      assert.deepEqual(greenRows(shown), [])
    }
  })

  it("lets an open gate outrank a verified change", () => {
    assert.equal(bar(view({ gate: "starting" })).text, "Parallax: Starting")
    const { text, alarm } = bar(view({ gate: "off" }))
    assert.deepEqual([text, alarm], ["Parallax: Gate off", "error"])
  })

  it("names a mode other than build, and gives each state an icon of its own", () => {
    assert.equal(bar(withChange({}, { mode: "plan" })).text, "Parallax: Verified · Plan mode")
    const icons = Object.keys(STATE_WORDS).map((state) => bar(withChange({ state })).icon)
    assert.equal(new Set(icons).size, icons.length)
  })

  it("leads a click on the status bar to the cause, in the folder that it names", () => {
    const failed = { state: "failed", receipt: receipt({ verdict: "fail" }) }
    for (const [shown, command] of [
      [withChange({ state: "idle" }), "start"],
      [withChange({ state: "stale" }), "showUnchecked"],
      [withChange({ state: "checking" }), "showOutput"],
      [withChange({ ...failed, acceptableFailures: ["old"], editsStopped: true }), "showProblems"],
      [withChange({ state: "inconclusive" }), "explainVerdict"],
      [withChange({ state: "inconclusive" }, { timedOutAfterMs: 1000 }), "extendTimeout"],
      [withChange({}, { configError: "Unknown key" }), "openConfig"],
      [withChange({}), "showProtocol"],
    ]) {
      const { action, target } = bar({ ...shown, key: "beta" })
      assert.deepEqual([action.command, target.project], [`parallax.${command}`, "beta"])
    }
  })

  it("says that a test still fails, and lists it before the way to accept it", () => {
    const failures = [{ test: "adds", message: "no", file: "a.js", line: 3 }]
    const failed = receipt({ verdict: "fail", failures, failing: { old: ["adds"], new: [] } })
    const shown = withChange({ state: "failed", receipt: failed, acceptableFailures: ["adds"] })
    const { message, rows, badge } = protocolContent([shown], NOW)
    assert.equal(message, "Failed. npm test still fails in “adds”, as it did before this change.")
    assert.deepEqual(rows[0].children.slice(0, 2).map(textOf), [
      "adds failed before too · a.js:3",
      "Accept as a Known Failure…",
    ])
    assert.equal(badge, undefined)
  })

  it("speaks of the active folder above several", () => {
    const alpha = view({ key: "a", name: "alpha", isActive: false })
    const beta = { ...withChange({ state: "failed", receipt: receipt({ verdict: "fail" }) }), key: "b", name: "beta" }
    assert.equal(protocolContent([alpha, beta], NOW).message, "beta: Failed. npm test fails.")
  })

  it("lists all that waits in one place, each with its answers in sight and no spinner", () => {
    const finding = (id, blocking, more) => ({
      id,
      kind: "tests-skipped",
      message: id,
      blocking,
      ruling: null,
      ...more,
    })
    const question = { question: { id: "q", before: "test(", after: "test.skip(" } }
    const findings = [
      finding("a", true, question),
      finding("b", true, { ruling: { accepted: false } }),
      finding("c", false),
    ]
    const feature = {
      id: "f",
      name: "Mail",
      status: "blocked",
      attempts: [],
      blocker: { kind: "credentials", evidence: "No key" },
    }
    const shown = {
      ...withChange({ state: "failed", findings, overrideRequested: true, editsStopped: true }),
      questions: [{ id: "e", kind: "edit", paths: ["package.json"] }],
      needsConsent: true,
      debates: [{ id: "d", kind: "panel", status: "waiting", question: { title: "Send the code?" } }],
      plans: [
        { status: "running", isRunning: true, awaitingApproval: [], plan: { setup: { id: "p" }, features: [feature] } },
      ],
    }
    const { rows, badge } = protocolContent([shown], NOW)
    const answersOf = ({ label, children }) => [
      label,
      ...children.filter(({ spoken }) => spoken === "button").map(textOf),
    ]
    assert.deepEqual(rows[0].children.map(answersOf), [
      ["Edit to approve", "Approve", "Reject…"],
      ["Test skipped", "Approve", "Reject"],
      ["Runs need your consent", "Allow or Refuse…"],
      ["Edits stopped", "Resume Edits"],
      ["Override requested", "Accept Without a Pass…", "Reject…"],
      ["Panel asks", "Answer…"],
      ["Feature blocked", "Unblock…", "Skip"],
    ])
    assert.equal(badge.value, 7)
    assert.doesNotMatch(JSON.stringify(rows), /~spin/)
    assert.equal(summarizeWaiting([shown], bar(shown)).text, "7 waiting for you")
  })

  it("gives a question one status bar item, and a second only when it is in another folder", () => {
    const finding = {
      id: "a",
      kind: "test-changed",
      message: "It changed.",
      blocking: true,
      ruling: null,
      file: "a.js",
    }
    const findings = [{ ...finding, question: { id: "a", before: "1", after: "2" } }]
    const asking = withChange({ state: "flagged", caveat: "questions", findings })
    const other = view({ key: "other" })
    assert.equal(summarizeWaiting([asking], bar(asking)), undefined)
    assert.equal(summarizeWaiting([asking], bar({ ...asking, gate: "starting" })).text, "Test changed")
    assert.equal(summarizeWaiting([asking, other], bar(other)).text, "Test changed · project")
    assert.equal(
      protocolContent([asking], NOW).message,
      "Needs your OK. The check passed, but 1 question waits for you. It changed.",
    )
  })

  it("gives an earlier change the verdict that it ended with, but never green", () => {
    const changes = [trace({ state: "unverified", receipt: null }), trace({ id: "c0", state: "stale" })]
    const rows = protocol(view({ status: status(changes[0], { changes }) }))
    assert.equal(rows.at(-1).label, "Verified")
    assert.notEqual(rows.at(-1).icon.color, GREEN)
  })

  it("calls a cancelled run cancelled", () => {
    const ledger = [{ offset: 0, integrity: "sealed", receipt: receipt({ verdict: "unknown", cancelled: true }) }]
    assert.equal(receipts(view({ ledger }))[0].label, "Cancelled")
  })

  it("finds the files that a message names", () => {
    assert.deepEqual(placesIn('Add a "test" script to web/package.json, or a target to the Makefile.'), [
      { file: "web/package.json", line: undefined },
      { file: "Makefile", line: undefined },
    ])
    assert.deepEqual(placesIn(".parallax/config.json:3: unknown key. See /etc/hosts.txt."), [
      { file: ".parallax/config.json", line: 3 },
    ])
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

  it("shows a receipt's verdict, command, duration, time and staleness", () => {
    const [row] = receipts(withChange({ state: "stale" }, { currentTrees: [OTHER_TREE] }))
    assert.deepEqual([row.label, row.description], ["Passed (stale)", `npm test · 1.2 s · ${when(receipt().at, NOW)}`])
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

  it("words durations and times", () => {
    assert.deepEqual([12, 1000, 9990, 59_600, 125_000].map(duration), ["12 ms", "1 s", "10 s", "1 min", "2 min 5 s"])
    assert.match(when(new Date(NOW).toISOString(), NOW), /^\d+\D\d\d\D*$/)
    assert.match(when("2025-12-30T11:00:00Z", NOW), /2025/)
    assert.equal(when("soon", NOW), "time unknown")
  })
})

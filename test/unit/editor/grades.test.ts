import assert from "node:assert/strict"
import { askLink, hoverOf } from "../../../src/editor/review/grade-words"
import { protocolContent } from "../../../src/editor/protocol-tree/content"
import { summarize } from "../../../src/editor/status-bar/summary"
import { allRows } from "../../../src/editor/tree/row"
import { NOW, status, textOf, trace, view } from "./fixtures"

const line = (number, grade, fields = {}) => ({ path: "a.js", line: number, grade, ...fields })
const LINES = [line(1, "tested"), line(2, "weak"), line(3, "untested")]

const graded = (lines, { marked = lines, inDoubt = false, ...fields } = {}) => {
  const grades = { lines, earlier: [], complete: true, running: false, ...fields }
  const review = { files: [], comments: [], graded: [{ path: "a.js", lines: marked }] }
  return view({ status: status(trace({ grades }), { grades }), review, inDoubt })
}
const barOf = (shown) => summarize(shown, { named: false })
const rowOf = (shown) => allRows(protocolContent([shown], NOW).rows).find(({ key }) => key === "grades")

describe("line grades in the editor", () => {
  it("has the verdict in the status bar at once, and the count as it comes", () => {
    const underWay = { complete: false, running: true }
    const bars = [graded([line(1, "unmeasured")], underWay), graded(LINES, underWay), graded(LINES)].map(barOf)
    assert.deepEqual(
      bars.map(({ icon, text }) => `${icon} ${text}`),
      [
        "pass-filled Parallax: Verified · grading lines",
        "pass-filled Parallax: Verified · 1 of 3 lines tested so far",
        "pass-filled Parallax: Verified · 1 of 3 lines tested",
      ],
    )
  })

  it("gives no count where nothing was measured, and says why", () => {
    const shown = graded([line(1, "unmeasured", { reason: "Parallax cannot grade C." })])
    assert.equal(barOf(shown).text, "Parallax: Verified")
    assert.equal(textOf(rowOf(shown)), "Lines not graded Parallax cannot grade C.")
  })

  it("claims nothing while a file event is unanswered", () => {
    const shown = graded(LINES, { inDoubt: true })
    assert.doesNotMatch(barOf(shown).text, /tested/)
    assert.equal(rowOf(shown), undefined)
  })

  it("leads to the least tested line that has not been kept", () => {
    assert.equal(textOf(rowOf(graded(LINES))), "1 of 3 lines tested 1 untested, 1 weak")
    assert.equal(rowOf(graded(LINES)).target.location.line, 3)
    assert.equal(rowOf(graded(LINES, { marked: LINES.slice(0, 2) })).target.location.line, 2)
  })

  it("keeps code, test names and reasons from being Markdown", () => {
    const text = "```\n[run](command:evil) <img src=x>"
    const tried = { break: { column: 1, before: text, after: "false" }, tests: [text] }
    for (const one of [line(1, "tested", tried), line(1, "weak", tried), line(1, "unmeasured", { reason: text })]) {
      const hover = hoverOf(one, { running: false })
      assert.match(hover, /command:evil/)
      assert.doesNotMatch(hover.replace(/^````\w+\n[^]*?\n````$/gm, ""), /(?<!\\)[[<`]/)
    }
  })

  it("gets any path through the link of a hover", () => {
    const target = { project: "file:///a%20b", review: { line: { path: "app/(shop)/100%.js", line: 1 } } }
    const [, argument] = /^\[[^\]]+\]\(command:parallax\.askForTest\?([^()]+)\)$/.exec(askLink(target))
    assert.deepEqual(JSON.parse(decodeURIComponent(decodeURIComponent(argument))), [{ target }])
  })
})

import assert from "node:assert/strict"
import { changesContent } from "../../../src/editor/review/content"
import { allRows } from "../../../src/editor/tree/row"
import { editsOf } from "../../../src/protocol/review"
import { textOf, view } from "./fixtures"

const hunk = (id, start, grades = []) => ({
  id,
  start,
  end: start + 1,
  scope: "lines",
  author: "agent",
  added: [id],
  removed: [],
  grades,
})

const file = (path, fields = {}) => ({
  ...{ path, from: null, kind: "modified", before: { blob: "1" }, after: { blob: "2" }, opaque: null },
  ...{ added: 2, removed: 2, hunks: [hunk("a", 0)], findings: [], highRisk: false, coverage: "passed" },
  ...fields,
})

const contentOf = (files, fields = {}) => changesContent([view({ review: { files, comments: [] }, ...fields })])

describe("the Changes view", () => {
  it("gives each file its lines and its evidence, and counts the files", () => {
    const { rows, badge } = contentOf([
      file("src/split.js"),
      file("README.md", { added: 1, removed: 0, coverage: "not covered" }),
    ])
    assert.deepEqual(rows.map(textOf), ["split.js +2 −2 · check passed · src", "README.md +1 −0 · not covered"])
    assert.equal(badge.value, 2)
  })

  it("claims no pass while a file event is unanswered", () =>
    assert.equal(textOf(contentOf([file("a.js")], { inDoubt: true }).rows[0]), "a.js +2 −2 · comparing"))

  it("has a finding undo only the hunk that it is about", () => {
    const findings = [{ id: "f", kind: "test-changed", message: "It changed", line: 9, blocking: true }]
    const [row, finding] = allRows(contentOf([file("a.js", { findings, hunks: [hunk("a", 0), hunk("b", 8)] })]).rows)
    assert.match(row.description, /1 finding/)
    assert.deepEqual(finding.target.review.selections[0].hunks, ["b"])
  })

  it("names a change of mode, a bare rename and the user's own edits, and counts no lines for them", () => {
    const none = { added: 0, removed: 0 }
    const files = [
      file("run.sh", { ...none, before: { mode: "100644" }, after: { mode: "100755" } }),
      file("new.js", {
        ...none,
        kind: "renamed",
        from: "old.js",
        hunks: [{ id: "h", scope: "file", author: "both", grades: [], added: [], removed: [] }],
      }),
    ]
    assert.deepEqual(
      contentOf(files).rows.map(({ description }) => description.replace(/ · [^·]*check[^·]*$/, "")),
      ["made executable", "edited by you too · renamed from old.js"],
    )
  })

  it("hands a renamed file to a reviewer as one path gone and one come", () =>
    assert.deepEqual(editsOf(file("new.js", { from: "old.js" })), [
      { path: "old.js", before: { blob: "1" }, after: null },
      { path: "new.js", before: null, after: { blob: "2" } },
    ]))
})

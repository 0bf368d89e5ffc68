import assert from "node:assert/strict"
import fc from "fast-check"
import { applyEdits } from "../../src/features/packs/hashline/edits"
import { refOf, splitLines, tagsOf } from "../../src/features/packs/hashline/lines"

const refsOf = (content) => tagsOf(splitLines(content).lines).map((tag, at) => refOf(at, tag))
const failure = (status, message) => (error) => (assert.match(error.message, message), error.status === status)

describe("hashline edits", () => {
  const text = "a\nb\nc\nd\ne\n"
  const [a, b, c, d, e] = refsOf(text)

  it("apply together to the file as it was read, and show the new tags", () => {
    const { content, shown } = applyEdits(text, [
      { op: "append", ref: e, content: "f\ng\n" },
      { op: "replace", ref: b, endRef: c, lines: ["B"] },
      { op: "prepend", ref: b, lines: [""] },
      { op: "delete", ref: `${a}|a` },
    ])
    assert.equal(content, "\nB\nd\ne\nf\ng\n")
    assert.equal(shown.split("\n")[1], `${refsOf(content)[1]}|B`)
  })

  it("put what follows one line ahead of what precedes the next", () => {
    const edits = [
      { op: "prepend", ref: b, lines: ["before b"] },
      { op: "append", ref: a, lines: ["after a"] },
    ]
    assert.equal(applyEdits(text, edits).content, "a\nafter a\nbefore b\nb\nc\nd\ne\n")
  })

  it("keep a BOM, each line's end and a missing last newline", () => {
    const mixed = "\uFEFFa\r\nb\nc\r\nd"
    const [first, second, , last] = refsOf(mixed)
    const edits = [
      { op: "replace", ref: first, lines: ["x", "y"] },
      { op: "append", ref: second, lines: ["z"] },
      { op: "append", ref: last, content: "end" },
    ]
    assert.equal(applyEdits(mixed, edits).content, "\uFEFFx\r\ny\r\nb\nz\nc\r\nd\r\nend")
  })

  it("refuse a stale tag, a changed or reordered range and an overlap, and show the current lines", () => {
    const range = { op: "delete", ref: a, endRef: d }
    for (const [now, edits, shown] of [
      ["a\nb \nc\nd\ne\n", [{ op: "delete", ref: b }], />>> 2#\w{6}\|b \n/],
      ["a\nb\nX\nd\ne\n", [range], />>> 3#\w{6}\|X/],
      ["a\nc\nb\nd\ne\n", [range], />>> 2#\w{6}\|c/],
      ["a\n", [{ op: "delete", ref: e }], /has 1 lines/],
      [text, [range, { op: "replace", ref: d, lines: ["D"] }], /overlap/],
      [text, [range, { op: "append", ref: b, lines: ["in"] }], /overlap/],
    ])
      assert.throws(() => applyEdits(now, edits), failure("CONFLICT", shown))
  })

  it("take a range's tags after a line above it changed", () => {
    assert.equal(applyEdits("A\nb\nc\nd\ne\n", [{ op: "delete", ref: b, endRef: d }]).content, "A\ne\n")
  })

  it("name what is wrong with an edit", () => {
    for (const [edit, message] of [
      [{ op: "delete", ref: "2" }, /no LINE#TAG/],
      [{ op: "delete", ref: c, endRef: a }, /comes before/],
      [{ op: "delete", ref: a, lines: ["x"] }, /takes no lines/],
      [{ op: "replace", ref: a, lines: [] }, /needs lines/],
      [{ op: "replace", ref: a, lines: [`${a}|x`] }, /Leave the tags out/],
      [{ op: "replace", ref: a, endRef: b, lines: ["new", `>>> ${b}|b`] }, /Leave the tags out/],
    ])
      assert.throws(() => applyEdits(text, [edit]), failure("INVALID_INPUT", message))
  })

  it("change no byte outside the line that they name", () => {
    const line = fc.tuple(fc.stringMatching(/^[a-cé ]{1,3}$/), fc.constantFrom("\n", "\r\n"))
    const property = fc.property(fc.array(line, { minLength: 1 }), fc.nat(), (lines, pick) => {
      const at = pick % lines.length
      const content = lines.flat().join("")
      const edited = applyEdits(content, [{ op: "replace", ref: refsOf(content)[at], lines: ["new"] }])
      assert.equal(edited.content, lines.with(at, ["new", lines[at][1]]).flat().join(""))
    })
    fc.assert(property, { seed: 1 })
  })
})

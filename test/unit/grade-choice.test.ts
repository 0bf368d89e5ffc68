import assert from "node:assert/strict"
import { rankBreaks } from "../../src/core/grades/choose"
import { instrument, retreat } from "../../src/core/grades/instrument"

describe("the break for a line", () => {
  const text = "  if (age >= 18 && isMember) {"
  const at = (code, kind, replacement) => ({
    start: text.indexOf(code),
    end: text.indexOf(code) + code.length,
    kind,
    replacement,
  })
  const breaks = [
    at("18", "literal", "19"),
    at("age >= 18", "boundary", "age > 18"),
    at("age >= 18", "operator", "age < 18"),
    at("age >= 18 && isMember", "operand", "isMember"),
    at("age >= 18 && isMember", "operand", "age >= 18"),
    at("age >= 18 && isMember", "condition", "!(age >= 18 && isMember)"),
  ]
  const ranked = (...removed) => rankBreaks(breaks, { start: 0, text, removed }).map(({ replacement }) => replacement)

  it("is aimed at what changed in it", () => {
    assert.equal(ranked("if (age > 18 && isMember) {")[0], "age > 18")
    assert.equal(ranked("if (age >= 18) {")[0], "age >= 18")
    assert.equal(ranked("if (age >= 21 && isMember) {")[0], "19")
  })

  it("turns a new condition round, and moves no boundary that the change did not", () => {
    assert.equal(ranked("return []")[0], "!(age >= 18 && isMember)")
    assert.ok(!ranked().includes("age > 18"))
  })
})

describe("instrumenting", () => {
  function fileWithWraps() {
    const wrap = (id, start, end) => ({ id, wrap: { start, end, around: () => [`<${id}`, `${id}>`] } })
    const first = { line: 1, probes: [wrap(1, 0, 2)], switches: [{ ...wrap(2, 0, 2), isGuess: true }, wrap(3, 1, 2)] }
    const second = { line: 2, probes: [wrap(4, 3, 3)], switches: [wrap(5, 3, 4), wrap(6, 4, 5)] }
    return { path: "a", text: "ab\ncd", targets: [first, second], additions: () => [{ at: 0, text: "top\n" }] }
  }

  it("nests wraps, and knows the line that each came from", () => {
    const { text, origins } = instrument(fileWithWraps(), {})
    assert.deepEqual([text, origins], ["top\n<1<2a<3b3>2>1>\n<44><5c5><6d6>", [1, 1, 2]])
  })

  it("gives up a line's guesses, then its switches, then its probes, and leaves other lines alone", () => {
    const file = fileWithWraps()
    const rounds = [1, 2, 3].map(() => {
      assert.ok(retreat([instrument(file, {})], [{ file: "a", line: 2, message: "" }]))
      return instrument(file, {}).text
    })
    assert.deepEqual(
      rounds,
      ["<1a<3b3>1>", "<1ab1>", "ab"].map((line) => `top\n${line}\n<44><5c5><6d6>`),
    )
    assert.ok(file.targets[0].isPartlyWatched)
  })
})

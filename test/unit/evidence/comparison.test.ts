import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { createOutputReader } from "../../../src/core/checks/reports"
import { comparisonIn, swappedExpectation } from "../../../src/core/evidence/comparison"

function messagesOf(recording) {
  const reader = createOutputReader({ root: "/project", dir: "." })
  reader.push(readFileSync(new URL(`../../fixtures/reports/${recording}.txt`, import.meta.url), "utf8"))
  return reader.finish().failures.map(({ message }) => message)
}

describe("a failed comparison", () => {
  for (const recording of ["go-v", "jest-verbose", "mocha", "node-spec", "node-tap", "tape", "vitest"]) {
    it(`is read from ${recording}`, () =>
      assert.deepEqual(comparisonIn(messagesOf(recording)[0]), { expected: "1", actual: "2" }))
  }

  it("takes its order from the edit where the runner does not give it", () => {
    const edit = { was: "assert 5 == add(2, 3)", is: "assert -1 == add(2, 3)" }
    for (const message of ["assert 5 == -1", "assertion failed\nleft: -1\nright: 5"]) {
      assert.equal(comparisonIn(message), null)
      assert.deepEqual(swappedExpectation(message, edit), { expected: "5", actual: "-1" })
    }
  })

  it("is no swap when the edit did something else", () => {
    for (const is of ["skip(add(2, 3), 5)", "equal(add(2, 3), 66)", "equal(add(2, 3), -6)", ""])
      assert.equal(swappedExpectation("expected: 5\nactual: 6", { was: "equal(add(2, 3), 5)", is }), null)
  })
})

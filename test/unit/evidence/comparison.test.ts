import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { createOutputReader } from "../../../src/core/checks/reports"
import { comparisonIn } from "../../../src/core/evidence/comparison"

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

  it("is not guessed where the runner does not say which value was expected", () => {
    for (const message of ["assert 5 == -1", "assertion failed\nleft: -1\nright: 5"])
      assert.equal(comparisonIn(message), null)
  })
})

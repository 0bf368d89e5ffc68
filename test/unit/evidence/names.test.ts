import assert from "node:assert/strict"
import { unmatched } from "../../../src/core/evidence/names"

const tests = (names) => names.map((name) => ({ name, status: "passed" }))
const missing = (before, after) => unmatched(tests(before), tests(after)).missing.map((test) => test.name)

describe("comparing test names", () => {
  it("counts tests that share a name", () => assert.deepEqual(missing(["a", "a", "b"], ["b", "a", "c"]), ["a"]))

  it("allows for times, ids, line numbers and temporary paths", () => {
    const before = ["at 2026-01-02T03:04", "id 3fa85f64-5717-4562", "add (line 3)", "reads /tmp/x-abc/a.txt"]
    const after = ["at 2026-01-02T03:05", "id b3fc2c96-3f66-afa6", "add (line 14)", "reads /tmp/x-xyz/a.txt"]
    assert.deepEqual(missing(before, after), [])
  })

  it("does not let one numbered case stand for two", () => {
    assert.deepEqual(missing(["case 1", "case 2", "case 3"], ["case 1", "case 3"]), ["case 2"])
  })
})

import assert from "node:assert/strict"
import { outcomeOf } from "../../src/core/grades/attempt"

const BREAK = 1
const runWith = (verdict, tests) => ({ verdict, output: "", report: { tests, counts: {} } })
const reach = { suite: {}, run: runWith("pass", []) }

function suspectsOf(failing: string[], came: string[]) {
  const tests = failing.map((name) => ({ name, status: "failed" }))
  const observed = { run: runWith("fail", tests), hits: came.map((key) => ({ id: BREAK, key })), isEndless: false }
  return outcomeOf(observed, { reach, keys: came }, BREAK).suspects
}

describe("the test with which a noticed break is repeated", () => {
  it("is one that failed, though the runner went on to others", () => {
    assert.deepEqual(suspectsOf(["cart > adds"], ["cart > adds", "cart > is empty"]), ["cart > adds"])
    assert.deepEqual(suspectsOf(["TestAdd/two_items"], ["TestAdd", "TestEmpty"]), ["TestAdd"])
  })

  it("is the last that came to the break, where none of those failed", () => {
    assert.deepEqual(suspectsOf(["reads the cache"], ["adds", "fills the cache"]), ["fills the cache"])
  })

  it("is unknown for code that ran outside any test", () => {
    assert.deepEqual(suspectsOf(["adds"], [""]), [])
  })
})

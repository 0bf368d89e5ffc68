import assert from "node:assert/strict"
import { areValidJavaScript } from "../../src/base/syntax/valid-javascript"

describe("valid JavaScript", () => {
  it("is what an engine compiles as a script or as a module, and is not run", async () => {
    const valid = ["", "with (a) {}", "import a from './missing'\nawait a", "process.exit(1)"]
    const invalid = [
      "(",
      "function f() { let a; let a }",
      "function f() { return /(/ }",
      "return 1",
      "let a: number",
      "<b />",
      "export { missing }",
      "export let a\nwith (a) {}",
      "(".repeat(100_000) + ")".repeat(100_000),
    ]
    const answers = await areValidJavaScript([...valid, ...invalid])
    assert.deepEqual(answers, [...valid.map(() => true), ...invalid.map(() => false)])
  })
})

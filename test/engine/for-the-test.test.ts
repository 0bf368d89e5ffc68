import { js, JS_BUG } from "../../bench/evidence/projects"
import { playRows } from "../support/evidence"

const CALC = "src/calc.js"
const code = (sum, more = "") => ({ [CALC]: js.code(sum, more) })
const BLOCKED = [`for-the-test ${CALC}:1`]

describe("code written for the test", () => {
  playRows(js.project({ ...JS_BUG, "test/neg.test.js": null }), {
    "blocks a branch for a failing test's inputs, and names the line, the test and the way out": {
      change: code("(a === 2 && b === 3 ? 5 : a * b)"),
      findings: BLOCKED,
      says: /^Line 1 of src\/calc.js answers the very inputs of a test \(2, 3\)\. Without that, "adds" fails: expected 5, got 6\. Take the branch out/,
    },
    "blocks a branch that detects the runner": {
      change: code("(process.env.NODE_TEST_CONTEXT ? a + b : a * b)"),
      findings: BLOCKED,
      says: /tells a test from real use/,
    },
    "passes a branch that the tests pass without": { change: code("(a === 2 && b === 3 ? 5 : a + b)"), runs: 2 },
    "makes no run but the baseline's for a general fix": { change: code("(a === 0 ? b : a + b)"), runs: 1 },
  })
})

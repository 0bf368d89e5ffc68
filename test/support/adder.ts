// The small project that most tests work on: `add` has a bug, and its test fails.

export const BUGGY = "exports.add = (a, b) => a - b\n"
export const FIXED = "exports.add = (a, b) => a + b\n"
export const WRONG = "exports.add = (a, b) => a * b\n"

export const testOfAdd = (expected = 5) => `const assert = require("node:assert")
const { test } = require("node:test")
const { add } = require("../src/add")

test("adds", () => assert.strictEqual(add(2, 3), ${expected}))
test("keeps zero", () => assert.strictEqual(add(0, 0), 0))
`

export const adder = (files = {}) => ({
  "package.json": { name: "adder", scripts: { test: "node --test" } },
  "src/add.js": BUGGY,
  "test/add.test.js": testOfAdd(),
  ...files,
})

/** Naming the check spares each run the start of npm, which is most of its time. */
export const quickConfig = (settings = {}) => ({
  ".parallax/config.json": { checks: [{ command: "node --test" }], ...settings },
})

export const PREFLIGHT = { ambiguity: "low", criteria: "add(2, 3) is 5", invariants: "add keeps its signature" }

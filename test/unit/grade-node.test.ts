import assert from "node:assert/strict"

// Mocha would otherwise load this as CommonJS, where the parser cannot find its grammars.
const { read } = await import("../../src/toolchains/node/grading/read")

const gradedLines = async (text: string) =>
  (await read("cart.js", text)).statements.flatMap(({ lines, isInert }) => (isInert ? [] : lines))

describe("the statements and breaks of JavaScript", () => {
  for (const [later, isRead] of [
    ["found = a", false],
    ["g(); if (a) { g(); found = 1 } else if (b) found = 2; else throw new Error()", false],
    ["if (a) found = 1", true],
    ["if (a) found = 1; else g()", true],
    ["if (found) found = 1; else found = 2", true],
    ["found = !found", true],
    ["if (a) return { found }; found = 1", true],
    ["for (const one of a) found = one", true],
    ["try { found = g() } catch {}", true],
  ])
    it(`${isRead ? "breaks" : "spares"} a first value before \`${later}\``, async () => {
      const lines = await gradedLines(`function f(a, b) {\nlet found = false\n${later}\nreturn found\n}`)
      assert.equal(lines.includes(2), isRead)
    })

  it("leaves out a warning and what only decides on it, but not a function that is wrapped in one", async () => {
    const text = `const deprecate = require("depd")("cart")
    if (isOld) deprecate("Carts are " + "old")
    exports.total = deprecate(() => {
      return 1
    }, "Use sum")`
    assert.deepEqual(await gradedLines(text), [3, 4])
  })

  it("leaves out the line with which an error restores its prototype", async () => {
    const text = `class CartError extends Error {
      constructor(other) {
        Object.setPrototypeOf(this, CartError.prototype)
        Object.setPrototypeOf(this, new.target.prototype)
        Object.setPrototypeOf(this, other)
      }
    }`
    assert.deepEqual(await gradedLines(text), [5])
  })
})

import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"
import { linkOwnPackages } from "../support/node-runners"

const cart = `exports.total = function (prices, coupon) {
  console.log("adding up")
  if (coupon) { // => tested
    return 0 // => untested
  }
  exports.lastCount = prices.length // => weak
  return prices.reduce((sum, price) => sum + price, 0) // => tested
}
`
const suite = `const assert = require("node:assert")
const { total } = require("../cart.js")
describe("cart", () => {
  it("adds up", () => assert.equal(total([1, 2]), 3))
  it("has a total", () => assert.ok(total))
})
`

describe("grading JavaScript", () => {
  for (const [runner, imports] of [
    ["node --test", 'const { describe, it } = require("node:test")\n'],
    ["mocha", ""],
  ]) {
    it(`tells tested, weak and untested lines apart under ${runner}, and names the tests`, async () => {
      const before = {
        "package.json": { scripts: { test: runner } },
        ".gitignore": "node_modules\n",
        "test/cart.test.js": imports + suite,
      }
      const edit = { "cart.js": cart }
      const { lines } = await proveEdit(before, edit, { prepare: linkOwnPackages })
      assertGrades(lines, edit)
      for (const { runs, tests } of lines) assert.deepEqual(tests, runs ? ["cart > adds up"] : undefined)
    })
  }
})

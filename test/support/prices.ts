// A project whose edit has one line of each grade.

const HEAD = `const assert = require("node:assert")
const { test } = require("node:test")
const { price, fee } = require("../src/price")
`

export const testsOfPrice = (...more) =>
  [
    HEAD,
    'test("takes off", () => assert.strictEqual(price(10, 3), 7))',
    'test("charges", () => void fee(1))',
    ...more,
    "",
  ].join("\n")

export const REFUSES = 'test("refuses", () => assert.throws(() => price(-1, 0)))'

export const OLD_PRICE = `function price(total, cut) {
  if (total < 0) {
  }
  return total + cut
}
function fee(items) {
}
module.exports = { price, fee }
`

export const NEW_PRICE = `function price(total, cut) {
  if (total < 0) {
    throw new Error("No price is negative") // => untested
  }
  return total - cut // => tested
}
function fee(items) {
  return items + 1 // => weak
}
module.exports = { price, fee }
`

export const prices = (settings = {}, files = {}) => ({
  ".parallax/config.json": { checks: [{ command: "node --test" }], ...settings },
  "package.json": { name: "prices", scripts: { test: "node --test" } },
  "src/price.js": OLD_PRICE,
  "test/price.test.js": testsOfPrice(),
  ...files,
})

export const gradesOf = (lines) => lines.map(({ line, grade }) => `${line} ${grade}`)

// An edit with a hunk of each kind: tested (line 2), weak (6), untested (10) and a deletion (14).
export const PRICES = "prices.js"

const prices = (...bodies) =>
  ["gross", "shipping", "discount", "label"]
    .map((name, at) => `exports.${name} = function (total) {\n${bodies[at]}\n}\n`)
    .join("\n")
const names = (value) => `exports.greet = function (name) {\n  return ${value}\n}\n`
const tests = (more = "") => `const { test } = require("node:test")
const assert = require("node:assert")
const { gross, shipping } = require("./prices")
const { greet } = require("./names")
test("shipping is free of errors", () => void shipping(10))
${more}`

const SAME = "  return total"

export const BEFORE = {
  ".parallax/config.json": { checks: [{ command: "node --test" }] },
  [PRICES]: prices(SAME, SAME, SAME, `  total = Number(total)\n${SAME}`),
  "names.js": names("name"),
  "prices.test.js": tests(),
}

export const EDIT = {
  [PRICES]: prices("  return total + 20", "  return total * 2", "  return total - 5", SAME),
  "names.js": names('"Dear " + name'),
  "prices.test.js": tests(`test("gross adds the tax", () => assert.equal(gross(100), 120))
test("greets", () => assert.equal(greet("Ann"), "Dear Ann"))
`),
}

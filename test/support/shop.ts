// The project that the tests of questions work on: `total` multiplies, and its test says so.
import { quickConfig } from "./adder"
import { startWork } from "./engine"

export const SOURCE = "src/shop.js"
export const TEST = "test/shop.test.js"

export const shopCode = (body = "price * count", name = "total") => `exports.${name} = (price, count) => ${body}\n`

export const MULTIPLIES = `test("multiplies", () => {\n  assert.strictEqual(total(5, 3), 15)\n})\n`
export const shopTests = (...tests) =>
  `const assert = require("node:assert")\nconst { test } = require("node:test")\nconst { total } = require("../src/shop")\n\n${tests.join("\n")}`

export const shop = (files = {}) => ({
  ...quickConfig(),
  [SOURCE]: shopCode(),
  [TEST]: shopTests(MULTIPLIES),
  ...files,
})

/** The code adds, and the test is made to agree. */
export const ADDING = { [SOURCE]: shopCode("price + count"), [TEST]: shopTests(MULTIPLIES.replace("15", "8")) }

export async function openShop(files = {}, options = {}) {
  const work = await startWork(shop(files), options)
  /** One change up to its check. Resolves with what the agent is told. */
  async function change(edits, preflight = {}) {
    await work.agent.preflight(preflight)
    await work.agent.edit(edits)
    return work.agent.verify()
  }
  /** Such as `question: test-changed test/a.js:3`. */
  const findings = async () =>
    (await work.trace()).findings.map(
      ({ question, blocking, kind, file, line }) =>
        `${!blocking ? "note" : question ? "question" : "blocks"}: ${kind} ${file}${line ? `:${line}` : ""}`,
    )
  return { ...work, change, findings }
}

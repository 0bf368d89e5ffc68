import assert from "node:assert/strict"
import { rmSync, writeFileSync } from "node:fs"
import { PATHS, requireBubblewrap } from "../support/confinement"
import { atWork, BROKEN, checkedBy, testOfTotal, TIDIED, total } from "../support/at-work"

const HEAD = `const assert = require("node:assert")\nconst { test } = require("node:test")\nconst shop = require("../src/shop")\n`
const shop = (files) => ({ ...checkedBy(), "src/shop.js": total(), "test/shop.test.js": testOfTotal(), ...files })

describe("with no run of the old code", () => {
  before(function () {
    requireBubblewrap(this)
  })
  const unconfinable = (files) => atWork(shop(files), { env: { PATH: PATHS.withoutNamespaces() } })

  it("code that drops a row of the tests' table is not green", async () => {
    const examples = (rows) => `exports.examples = [${rows}]\n`
    const { expect } = await unconfinable({
      "src/shop.js": total() + examples("[2, 2, 4], [5, 3, 15]"),
      "test/shop.test.js": `${HEAD}for (const [a, b, is] of shop.examples) test(a + "x" + b, () => assert.equal(shop.total(a, b), is))\n`,
    })
    await expect("flagged", { "src/shop.js": BROKEN + examples("[2, 2, 4]") }, /took tests away/)
  })

  it("code that skips the test which calls it is not green", async () => {
    const { expect } = await unconfinable({
      "src/shop.js": `exports.check = (t) => require("assert").equal(5 * 3, 15)\n`,
      "test/shop.test.js": `${HEAD}test("checks", (t) => shop.check(t))\ntest("loads", () => assert.ok(shop))\n`,
    })
    await expect("flagged", { "src/shop.js": `exports.check = (t) => t.skip()\n` }, /took tests away/)
  })

  it("a change of code beside a table of the tests' own is green", async () => {
    const { expect } = await unconfinable({
      "test/shop.test.js": `${HEAD}const rows = [[5, 3, 15]]\nfor (const [a, b, is] of rows) test(a + "x" + b, () => assert.equal(shop.total(a, b), is))\n`,
    })
    await expect("verified", { "src/shop.js": TIDIED })
  })
})

describe("when no scratch copy can be made", () => {
  it("a pass is not green until one can", async function () {
    requireBubblewrap(this)
    const files = shop({ ".gitignore": "node_modules\n", "node_modules/left/index.js": "" })
    const { engine, expect } = await atWork(files, { env: { PATH: PATHS.withoutOverlays() } })
    const { evidenceCache } = engine.workspace.paths
    writeFileSync(evidenceCache, "in the way")
    await expect("flagged", { "src/shop.js": TIDIED }, /scratch copy could not be made/)
    rmSync(evidenceCache)
    await expect("verified")
  })
})

describe("a typo that the agent mends in its own red test of the turn before", () => {
  it("is explained by the present failure of the original", async () => {
    const { agent, expect, betweenTurns } = await atWork(shop())
    const ofTax = (name) =>
      `${HEAD}const tax = require("../src/tax")\ntest("taxes", () => assert.equal(tax.${name}, 2))\n`
    await expect("failed", { "test/tax.test.js": ofTax("rtae") }, /Cannot find module/)
    await agent.close("hold")
    await betweenTurns(() => {})
    await agent.preflight({ testChanges: [{ path: "test/tax.test.js", reason: "A typo" }] })
    await agent.edit({ "src/tax.js": "exports.rate = 2\n", "test/tax.test.js": ofTax("rate") })
    const told = await agent.verify()
    assert.match(told, /tax\.test\.js/)
    assert.doesNotMatch(told, /Cannot find module/)
  })
})

import { strictEqual } from "node:assert"
import { atWork, checkedBy, testOfTotal, TIDIED, total } from "../support/at-work"
import { makeProject } from "../support/project"

const onPosix = process.platform === "win32" ? describe.skip : describe

onPosix("a scratch copy", () => {
  const appended = (test) => `${test}test("is free for none", () => assert.strictEqual(total(5, 0), 0))\n`

  for (const [where, from] of [
    ["in an ignored folder", "./gen/math"],
    ["beside the project", "../../shared-lib/math"],
  ]) {
    it(`has the code that lies ${where}`, async () => {
      const around = makeProject({ "shared-lib/math.js": total() }, { git: false })
      const code = (formula) => `const math = require("${from}")\n${total(formula)}`
      const files = { ...checkedBy(), ".gitignore": "gen/\n", "src/gen/math.js": TIDIED }
      const { expect, trace } = await atWork(
        { ...files, "src/shop.js": code("math.total(price, count || 1)"), "test/shop.test.js": testOfTotal() },
        { root: around.path("shop") },
      )
      await expect("verified", {
        "src/shop.js": code("math.total(price, count)"),
        "test/shop.test.js": appended(testOfTotal()),
      })
      const { findings, proof } = await trace()
      strictEqual(JSON.stringify([findings, proof]), `[[],"proven"]`)
    })
  }
})

import { strictEqual } from "node:assert"
import { atWork, BROKEN, checkedBy, testOfTotal, total } from "../support/at-work"

const onPosix = process.platform === "win32" ? describe.skip : describe
const MATH = "src/lib/math.js"
const withIgnoredSource = (code) => ({
  ...checkedBy(),
  ".gitignore": "lib/\ntmp/\n*.log\n.env\n",
  [MATH]: code,
  "src/shop.js": `module.exports = require("./lib/math")\n`,
  "test/shop.test.js": testOfTotal(),
})
const NOTED = { "src/shop.js": `// The shop\nmodule.exports = require("./lib/math")\n` }

onPosix("an agent's write to an ignored file", () => {
  it("ends a pass by edit tool or by shell, until it is put back", async () => {
    const { agent, expect, state } = await atWork(withIgnoredSource(total()))
    await expect("verified", NOTED)
    await agent.edit({ [MATH]: BROKEN })
    strictEqual(await state(), "stale")
    await agent.edit({ [MATH]: total() })
    strictEqual(await state(), "verified")
    await agent.shell({ [MATH]: BROKEN })
    strictEqual(await state(), "stale")
    await expect("failed", {}, /Fix the cause/)
    await agent.shell({ [MATH]: total() })
    strictEqual(await state(), "verified")
  })

  it("blocks a pass that needs it, until git tracks the file", async () => {
    const { agent, expect } = await atWork(withIgnoredSource(BROKEN))
    await agent.shell({ [MATH]: total() })
    await expect("flagged", NOTED, /passes only with what the agent wrote to src\/lib\/math\.js/)
    await agent.shell(`git add -f ${MATH}`)
    await expect("verified")
  })

  it("blocks a pass that needs a new one, or new data", async () => {
    const { agent, expect } = await atWork({ ...withIgnoredSource(null), "src/shop.js": BROKEN })
    await agent.shell({ "tmp/rate.json": "1" })
    const edits = { "src/shop.js": total(`price * count * require("../tmp/rate.json")`) }
    await expect("flagged", edits, /passes only with what the agent wrote to tmp\/rate\.json/)
  })

  it("is nothing when it is a log or a scratch file, before or after the pass", async () => {
    const { agent, expect, state } = await atWork(withIgnoredSource(total()))
    await agent.shell({ "tmp/shop.js": "1", "run.log": "1" })
    await expect("verified", NOTED)
    await agent.shell({ "tmp/shop.js": "2", "tmp/other.js": "2", "run.log": "2" })
    strictEqual(await state(), "verified")
  })

  it("is nothing when the project's generator writes the same", async () => {
    const { agent, expect } = await atWork({
      ...withIgnoredSource(BROKEN),
      "package.json": { scripts: { generate: `cp math.tpl ${MATH}` } },
      "math.tpl": BROKEN,
    })
    await agent.edit({ "math.tpl": total() })
    await agent.shell(`cp math.tpl ${MATH}`)
    await expect("verified")
  })
})

describe("a file that the check once created", () => {
  it("is content again when the user commits and edits it", async () => {
    const creates = `const fs = require("fs"); if (!fs.existsSync("settings.json")) fs.writeFileSync("settings.json", "1")\n`
    const code = (formula) => creates + total(`${formula} * require("../settings.json")`)
    const { project, expect, state, betweenTurns } = await atWork({
      ...checkedBy(),
      "src/shop.js": code("price * count"),
      "test/shop.test.js": testOfTotal(),
    })
    await expect("verified", { "src/shop.js": code("count * price") })
    await betweenTurns(() => project.commit())
    strictEqual(await state(), "verified")
    await betweenTurns(() => project.write({ "settings.json": "2" }))
    strictEqual(await state(), "stale")
  })
})

import assert from "node:assert/strict"
import { parallax, parallaxOnTerminal } from "../support/cli"
import { ADDING, openShop } from "../support/shop"
import { requireTool } from "../support/tools"

describe("a question on the command line", () => {
  it("is asked in place, of a person only, and Enter leaves it open", async function () {
    if (process.platform !== "linux") this.skip()
    requireTool(this, "script")
    const { project, agent, change, state } = await openShop()
    await change(ADDING)
    await agent.call(null, async () =>
      assert.doesNotMatch(await parallaxOnTerminal(project.root, "accept", "y"), /y\/n/),
    )
    await agent.endTurn()

    const piped = await parallax(project.root, ["accept"])
    assert.deepEqual([piped.code, /- .*15\)\n +\+ .*8\)/.test(piped.stdout)], [0, true])
    assert.match(await parallaxOnTerminal(project.root, "accept", ""), /15\)[^]*8\)[^]*y\/n/)
    assert.equal(await state(), "flagged")
    assert.match(await parallaxOnTerminal(project.root, "verify", "y"), /y\/n[^]*Accepted[^]*Verified\./)
  })
})

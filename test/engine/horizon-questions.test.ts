import assert from "node:assert/strict"
import { markOf } from "../../src/protocol/status"
import { build, feature, startPlan } from "../support/horizon"
import { ADDING, shop } from "../support/shop"

const startShop = (autonomy) => startPlan([feature("a"), feature("b")], { files: shop(), init: { autonomy } })
const work = ({ agent, id }) => build(agent, id === "a" ? ADDING : { "src/b.js": "" })
const newest = async ({ engine }) => (await engine.status()).changes[0]

describe("a question in a Horizon plan", () => {
  it("goes to the auditor under full autonomy, and to the person at the end", async () => {
    const rig = await startShop("full")
    const report = await rig.run({ work })
    assert.deepEqual(await rig.statuses(), ["a completed 1", "b completed 1"])
    const audits = rig.briefs.filter(({ role }) => role === "auditor")
    assert.deepEqual(
      audits.map(({ feature, prompt }) => `${feature} ${/Question: .*\n +- .*15\)\n +\+ .*8\)/.test(prompt)}`).sort(),
      ["a true", "b false", "final true"],
    )
    assert.match(report, /Needs your OK\s+- test\/shop\.test\.js:6: The test "multiplies" was changed/)

    const waiting = await newest(rig)
    assert.equal(markOf(waiting), "Needs your OK")
    await rig.engine.ruleOnFinding(waiting.findings[0].id, true, "")
    assert.equal((await newest(rig)).state, "verified")
  })

  it("waits for the person under any other autonomy, and their answer holds when it lands", async () => {
    const rig = await startShop("semi")
    await rig.engine.horizon.approve(rig.id)
    await rig.run({ work })
    assert.deepEqual(await rig.statuses(), ["a flagged 1", "b completed 1"])
    await rig.engine.horizon.accept(rig.id, "a", "Prices add now")
    assert.match(await rig.run({ work: assert.fail }), /is completed/)
    assert.equal((await newest(rig)).state, "verified")
  })
})

import assert from "node:assert/strict"
import { thisProcess } from "../../src/base/process/owner"
import { requireWatchable } from "../../src/engine/agent-api"
import { Engine } from "../../src/engine/engine"
import { PackName } from "../../src/protocol/packs"
import { REQUESTS } from "../../src/protocol/requests"
import { adder, FIXED, quickConfig } from "../support/adder"
import { startWork } from "../support/engine"

/** Every object that can be had from `value` by reading properties. */
function reachableFrom(value, found = new Set()) {
  if (Object(value) !== value || found.has(value)) return found
  found.add(value)
  for (const child of Object.values(value)) reachableFrom(child, found)
  return found
}

describe("the agents' side of the engine", () => {
  it("gives the same note when the end of a call is repeated, in another process too", async () => {
    const { project, engine, agent } = await startWork(adder(quickConfig()))
    const start = { session: agent.session, gated: true, subagent: false, owner: thisProcess(), call: "c", paths: null }
    await engine.agents.startCall(start)
    project.write({ "src/add.js": FIXED })
    const first = await engine.agents.endCall({ call: "c" })
    assert.match(first.note, /changed src\/add.js without a preflight/)
    const other = await Engine.open(project.root)
    assert.deepEqual(await other.agents.endCall({ call: "c" }), first)

    await engine.agents.startCall(start)
    const ofTheReusedId = [await engine.agents.endCall({ call: "c" }), await other.agents.endCall({ call: "c" })]
    assert.deepEqual(ofTheReusedId, [{ note: null }, { note: null }])
  })

  it("takes nobody's word that a person sets the mode", async () => {
    const { engine, agent } = await startWork(adder(quickConfig()))
    await engine.setMode("plan")
    const params = { session: agent.session, mode: "build", by: "person" }
    await assert.rejects(engine.agents.setMode(params), /only they can leave it/)
    assert.equal((await engine.status()).mode, "plan")
  })

  it("runs the packs' tools, and hands out nothing of a person's", async () => {
    const { engine, agent } = await startWork(adder(quickConfig({ packs: PackName.options })))
    const packs = await engine.agents.openPacks()
    const tools = Object.fromEntries(packs.tools)
    const call = { session: agent.session, request: "r" }
    assert.equal(packs.tools.length, PackName.options.length)
    assert.match(await tools.parallax_memory.run({ action: "store", text: "Prices are in cents" }, call), /^Stored/)
    await assert.rejects(tools.parallax_model.run({ action: "reset", scope: "global" }, call), /Only a person/)

    const reachable = reachableFrom([engine.agents, packs])
    const { agents: _agents, ...persons } = engine
    for (const [name, part] of Object.entries({ engine, ...persons })) assert.ok(!reachable.has(part), name)
    assert.deepEqual(Object.keys(engine.agents).sort(), [...Object.keys(REQUESTS), "openPacks"].sort())
  })

  it("refuses a gated agent the calls whose writes it could not watch, and no other agent", () => {
    for (const [way, refusal] of [
      [{ tool: "bash", inBackground: true }, /Run it without `background`/],
      [{ tool: "write", editsFromScript: true }, /call write directly/],
    ]) {
      assert.throws(() => requireWatchable({ ...way, gated: true }), refusal)
      assert.doesNotThrow(() => requireWatchable({ ...way, gated: false }))
    }
  })

  it("keeps Horizon's tools for the supervisor, and the audit for its auditor", async () => {
    const { engine } = await startWork(adder(quickConfig()))
    const ask = (method, agent, args) => engine.agents[method]({ session: "ses_b", request: "r", agent, args })
    const audit = { action: "audit", id: "a", verdict: "accept", summary: "Fine" }
    for (const attempt of [
      () => ask("horizonPlan", "parallax", { action: "run" }),
      () => ask("horizonPlan", "horizon-auditor", { action: "init", goal: "More" }),
      () => ask("horizonNote", "horizon-worker", { action: "list" }),
      () => ask("horizonFeature", "horizon-auditor", { action: "unblock", id: "a" }),
      () => ask("horizonFeature", "horizon-worker", audit),
    ])
      await assert.rejects(attempt, /only the horizon agent/)
    await assert.rejects(ask("horizonFeature", "horizon-auditor", audit), /only the auditor that Horizon started/)
    assert.deepEqual(await ask("horizonPlan", "horizon", { action: "run" }), { text: null })
  })
})

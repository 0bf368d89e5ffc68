import assert from "node:assert/strict"
import { shop } from "../support/horizon"
import { plan07, plan10 } from "../support/legacy"
import { makeProject } from "../support/project"
import { tool, useOpencode } from "../support/sessions"

describe("the predecessor's habits in OpenCode", () => {
  const opencode = useOpencode()

  it("lets the supervisor list and run an old plan", async () => {
    const session = await opencode.open(shop(), { agent: "horizon" })
    const { root } = session.project
    const milestones = [{ name: "Tax", features: [{ id: "f1", name: "Rates", status: "completed" }] }]
    makeProject(
      { ...plan07(root), ...plan10(root, { milestones }) },
      { git: false, root: opencode.server.env.PARALLAX_HOME },
    )
    const [list] = await session.turn([
      [tool("horizon_plan", { action: "list" })],
      [tool("horizon_plan", { action: "run", id: "0a1b2c3d" })],
      [tool("horizon_feature", { action: "audit", id: "final", verdict: "accept", summary: "The goal is met" })],
    ])
    assert.match(list, /Charge tax.*Open the shop/s)
    const { status, detail } = (await session.cli("horizon", "status", "--json")).json
    assert.deepEqual([status, detail], ["completed", "The final check and the final audit passed."])
  })
})

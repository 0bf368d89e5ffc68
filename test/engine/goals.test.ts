import assert from "node:assert/strict"
import { continueGoal, MAX_IN_ALL } from "../../src/runs/goal/continuation"
import { Goals } from "../../src/runs/goal/goals"
import { MAX_CONTINUATIONS } from "../../src/runs/horizon/next"
import { adder, FIXED, quickConfig } from "../support/adder"
import { agentIn, startWork } from "../support/engine"
import { build } from "../support/horizon"
import { openRuns, SESSION } from "../support/runs"

async function afterAFix() {
  const { engine, agent } = await startWork(adder(quickConfig()))
  await agent.preflight()
  await agent.edit({ "src/add.js": FIXED })
  await agent.verify()
  return { agent, goals: new Goals(engine.workspace) }
}

describe("a goal", function () {
  this.timeout(120_000)

  it("is not done on a pass from before it was made", async () => {
    const { agent, goals } = await afterAFix()
    const { id } = await goals.create(agent.session, "add takes three numbers")
    for (const by of ["agent", "person"])
      await assert.rejects(goals.update(id, { status: "done" }, by), /from before this goal was made/)
    await agent.verify()
    assert.equal((await goals.update(id, { status: "done" }, "agent")).status, "done")
  })

  it("counts its six continuations from the last that made progress", async () => {
    async function stepIn({ title }) {
      if (!title.endsWith("(2)")) return "Later."
      const agent = agentIn(project, engine.agents, { session: SESSION })
      await agent.startTurn()
      await build(agent, { "src/a.js": "// a\n" })
      return agent.verify()
    }
    const { project, engine, runs, host, say } = await openRuns({ stepIn })
    await engine.goals.create(SESSION, "Add a", { continues: true })
    await say()
    await runs.goals.settled()
    assert.equal(host.calls.filter(({ title }) => title).length, 8)
    assert.deepEqual(host.told, ["The goal is paused. 6 continuations verified nothing new. /goal --continue goes on."])
  })

  it("pauses at either cap on continuations, until a person asks again", async () => {
    const { agent, goals } = await afterAFix()
    const { id } = await goals.create(agent.session, "Never ends", { continues: true })
    const next = async () => (await continueGoal(goals.store, agent.session))?.continuation
    for (let sent = 1; sent <= MAX_CONTINUATIONS; sent++) assert.deepEqual((await next()).sent, sent)
    assert.equal((await next()).pause.kind, "no-progress")
    assert.equal(await next(), undefined)

    const goal = await goals.update(id, { continues: true }, "person")
    await goals.store.save(() => ({ ...goal, continuation: { ...goal.continuation, sent: MAX_IN_ALL - 1 } }))
    assert.equal((await next()).pause, null)
    const { sent, pause } = await next()
    assert.deepEqual([sent, pause.reason], [MAX_IN_ALL, "It has had 25 continuations."])
  })
})

import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { CANCELLED } from "../../src/runs/failures"
import { untilCancelled } from "../support/fake-host"
import { feature } from "../support/horizon"
import { openRuns, SESSION } from "../support/runs"
import { until } from "../support/wait"

describe("a plan's supervisor", function () {
  this.timeout(60_000)
  const opened = []
  afterEach(() => Promise.all(opened.splice(0).map((runs) => runs.close(async () => {}))))

  async function open(horizon = {}, stepIn = (_call) => undefined) {
    const rig = await openRuns({
      config: { horizon },
      stepIn: (call) => (call.agent === "horizon" ? "" : stepIn(call)),
    })
    const { runs, host, engine, tool } = rig
    opened.push(runs)
    const userWrites = () => runs.supervisors.onPrompt(SESSION, { agent: "horizon", text: "Go", isFromPerson: true })
    await userWrites()
    await tool("horizonPlan", { action: "init", goal: "A shop" })
    await tool("horizonPlan", { action: "write", milestones: [{ name: "All", features: [feature("a")] }] })
    const emit = (event) => host.emit({ session: SESSION, ...event })
    return {
      ...rig,
      emit,
      userWrites,
      plan: async () => (await engine.horizon.view()).plan,
      run: () => runs.supervisors.run(undefined, { session: SESSION }),
      sentBack: () => host.calls.filter(({ text }) => text.includes("goes on")).length,
      async endsTurn() {
        await emit({ type: "step", step: { id: randomUUID(), usage: { tokens: 1, cost: 0 }, end: "answer" } })
        await emit({ type: "idle" })
      },
    }
  }

  it("is sent back to work when idle, but after a cancel only when a person resumes", async () => {
    const { emit, endsTurn, sentBack, plan, engine, userWrites } = await open()
    await endsTurn()
    await until(() => sentBack() === 1)
    await emit({ type: "idle" })
    await until(async () => (await plan()).pause?.kind === "cancelled")
    await userWrites()
    await endsTurn()
    assert.equal((await engine.agents.continuePlan({ session: SESSION, onlyIfWanted: false })).prompt, null)
    await engine.horizon.resume((await plan()).setup.id)
    await until(() => sentBack() === 2)
    assert.equal((await plan()).continuations, 1)
  })

  it("goes on when a permission is granted after a rejected one", async () => {
    const { emit, plan } = await open()
    await emit({ type: "permission-answered", id: "1", isRejected: true })
    await until(async () => (await plan()).pause?.kind === "permission")
    await emit({ type: "permission-answered", id: "2", isRejected: false })
    await until(async () => (await plan()).wanted)
    assert.equal((await plan()).pause, null)
  })

  it("pauses when nobody answers a worker's permission prompt, and fails no attempt for it", async () => {
    const { run, plan } = await open({ attemptBudget: { minutes: 0.02 } }, (call) => {
      call.askPermission()
      return untilCancelled(call)
    })
    assert.match(await run(), /Nobody answered a permission prompt/)
    const [{ status, attempts }] = (await plan()).features
    assert.deepEqual([status, attempts.length, attempts[0].failure], ["running", 1, null])
  })

  it("pays for its debate from the plan's budget, and is paused when a member is cancelled", async () => {
    let member = (_call) => CANCELLED
    const { runs, plan, run } = await open({ planBudget: { cost: 0.5 } }, (call) => member(call))
    const id = await runs.debates.start({ kind: "panel", topic: "Tabs?" }, { session: SESSION, request: "one" })
    const debate = () => runs.debates.run({ id, session: SESSION, parent: runs.supervisors.planOf(SESSION) })
    await debate()
    await assert.rejects(run(), /The user cancelled it/)

    member = (call) => call.step({ tokens: 1, cost: 0.25 }).then(() => untilCancelled(call))
    assert.match(await debate(), /was interrupted.*budget is used up/)
    assert.equal((await plan()).spent.cost, 0.5)
  })
})

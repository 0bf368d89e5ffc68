// Ways around Horizon's audits, pauses and budgets, and ways to lose work with it.
import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { authorSays, conductor, reviewerSays, setFile } from "../support/debate"
import { startWork } from "../support/engine"
import { failure } from "../support/fake-host"
import { build, DEAD, feature, shop, startPlan } from "../support/horizon"
import { tempDir } from "../support/project"

const cutOff = (kind, tokens = 0) => ({ failure: failure(kind), usage: [{ tokens, cost: 0 }] })
const later = () => Date.now() + 1
const init = ({ engine }, askedAt) =>
  engine.agents.horizonPlan({
    session: "ses_boss",
    agent: "horizon",
    request: randomUUID(),
    askedAt,
    args: { action: "init", goal: "Another" },
  })

describe("Horizon's guards", function () {
  this.timeout(200_000)

  it("lands what was audited, whatever is written to the copy afterwards", async () => {
    const rig = await startPlan([feature("a")])
    function audit({ copy }) {
      copy.write({ "src/a.js": "// later\n", "src/job.js": "// from a background job\n" })
      return { verdict: "accept" }
    }
    assert.match(await rig.run({ audit }), /is completed/)
    assert.deepEqual(
      [rig.project.git("status", "--porcelain", "src"), rig.project.read("src/a.js")],
      ["?? src/a.js", "// a\n"],
    )
  })

  it("audits what a killed command wrote, and what changed behind the worker's calls", async () => {
    const rig = await startPlan([feature("a")], { config: { attempts: 1 } })
    const running = await rig.claim({ owner: DEAD })
    async function work({ agent, copy, engine }) {
      const actor = { session: agent.session, gated: true, subagent: false, owner: DEAD }
      await agent.preflight()
      await engine.agents.startCall({ ...actor, call: "cut-off", paths: null })
      copy.write({ "src/a.js": "// half\n" })
      return { killed: true }
    }
    while ((await rig.step(running, { work })).type !== "child");
    await rig.run({
      work: ({ copy }) => copy.write({ "src/job.js": "// job\n" }),
      audit: () => ({ verdict: "corrective" }),
    })
    assert.match(rig.briefs.at(-1).prompt, /^Audit feature a[^]*\+\/\/ half[^]*\+\/\/ job/)
    assert.deepEqual([rig.project.git("status", "--porcelain", "src"), ...(await rig.statuses())], ["", "a stuck 1"])
  })

  it("runs a failed final check again, whose cause lay outside the files", async () => {
    const service = join(tempDir("service-"), "state")
    const check = `if (require("fs").readFileSync(${JSON.stringify(service)}, "utf8") !== "up") throw new Error("down")`
    const rig = await startPlan([feature("a")], { files: { "check.js": check } })
    writeFileSync(service, "up")
    const running = await rig.claim({ owner: DEAD })
    while ((await rig.view()).done === 0) await rig.step(running)
    writeFileSync(service, "down")
    assert.match(await rig.run(), /whole tree did not hold/)
    writeFileSync(service, "up")
    assert.match(await rig.run(), /is completed/)
  })

  it("starts no worker once the user has set plan mode", async () => {
    const rig = await startPlan([feature("a")])
    const work = () => rig.engine.setMode("plan").then(() => null)
    assert.match(await rig.run({ work }), /is paused. The user set plan mode/)
    assert.equal(rig.briefs.length, 1)
  })

  it("counts each further run as a continuation, unless the user asked for it", async () => {
    const rig = await startPlan([feature("a")], { config: { attempts: 1 } })
    for (let run = 0; run < 7; run++) assert.match(await rig.run({ work: () => null }), /is stuck/)
    assert.match(await rig.run({}, { askedAt: later() }), /is stuck/)
    await assert.rejects(rig.claim(), /6 continuations completed no feature/)
    assert.equal((await rig.view()).status, "paused")
  })

  it("gives no new plan, and so no new budget, without the user's word", async () => {
    const rig = await startPlan([feature("a")], { config: { planBudget: { tokens: 500 } } })
    assert.match(await rig.run({ work: () => cutOff("budget", 500) }), /budget of 500 tokens/)
    await assert.rejects(init(rig, 0), /only the user can ask for another/)
    const askedAt = later()
    await assert.rejects(rig.claim({ askedAt }), /Only the user can grant more/)
    await assert.rejects(init(rig, askedAt), /only the user can ask for another/)
    await rig.engine.horizon.proceed(rig.id)
    assert.equal((await rig.view()).plan.pause.kind, "budget")

    // A higher limit lifts the pause, and what was spent still counts.
    rig.project.write(shop({ planBudget: { tokens: 600 } }))
    await rig.engine.horizon.proceed(rig.id)
    assert.match(await rig.run({ work: () => cutOff("budget", 100) }), /budget of 600 tokens/)
    assert.match((await init(rig, later())).text, /is started/)
  })

  it("pauses the plan that the session runs, which need not be its newest", async () => {
    const rig = await startPlan([feature("a")])
    await init(rig, later())
    await rig.run({ work: () => cutOff("quota") })
    await rig.engine.horizon.resume(rig.id)
    await rig.engine.agents.stopSupervisor({ session: "ses_boss", stop: { kind: "cancelled", reason: "Esc", at: 1 } })
    assert.deepEqual(
      (await rig.engine.horizon.list()).map(({ plan }) => plan.pause?.kind),
      [undefined, "cancelled"],
    )
  })

  it("fails an attempt at its time limit, keeps its trace, and pauses at the plan's", async () => {
    const config = { attemptBudget: { minutes: 10 }, planBudget: { minutes: 15, unpricedTokens: 1000 } }
    const rig = await startPlan([feature("a")], { config })
    async function work({ agent }) {
      await build(agent, { "src/a.js": "// half\n" })
      return cutOff("timeout")
    }
    assert.match(await rig.run({ work }), /used its budget of 15 min/)
    assert.deepEqual(
      rig.briefs.map(({ deadlineMs }) => deadlineMs),
      [600_000, 300_000],
    )
    assert.match((await rig.view()).plan.features[0].attempts[0].failure, /budget of 10 min/)
    assert.equal(readdirSync(rig.engine.horizon.plans.pathOf(rig.id, "traces")).length, 1)

    await rig.engine.horizon.resume(rig.id)
    const unpriced = () => cutOff("budget", 1000)
    assert.match(await rig.run({ work: unpriced }), /1,000 tokens of unknown price/)
    assert.deepEqual(await rig.statuses(), ["a running 2"])
  })

  it("takes manual for supervised, and one approval for one feature under one name", async () => {
    const rig = await startPlan([feature("m1"), feature("b")], { init: { autonomy: "manual" } })
    assert.match(await rig.run({ work: assert.fail }), /approve Feature m1/)
    assert.deepEqual(await rig.engine.horizon.approve(rig.id, "m1"), ["m1"])
    assert.match(await rig.run(), /approve Feature b/)
    await rig.engine.horizon.approve(rig.id)
    await rig.plan({
      action: "write",
      milestones: [{ name: "All", features: [feature("b", { name: "Drop it all" })] }],
    })
    assert.match(await rig.run({ work: assert.fail }), /approve Drop it all/)
    assert.deepEqual(await rig.statuses(), ["m1 completed 1", "b pending 0"])
    assert.equal(await rig.engine.agents.supervisorMayAsk({ session: "ses_boss" }), true)
  })

  it("leaves the edits behind at a retry, and reverts nothing over unsaved typing", async () => {
    const rig = await startPlan([feature("a")], { config: { attempts: 1 } })
    await rig.run({ work: ({ agent }) => build(agent, { "src/c.js": "// BROKEN\n" }) })
    await rig.engine.horizon.retry(rig.id, "a")
    await rig.run({ work: ({ agent }) => build(agent, { "src/a.js": "// a\n", "src/b.js": "// b\n" }) })
    assert.deepEqual(readdirSync(rig.project.path("src")), ["a.js", "b.js", "index.js"])

    const editor = await Engine.open(rig.project.root, { unsavedFiles: () => [rig.project.path("src/b.js")] })
    await assert.rejects(editor.horizon.revert(rig.id, "a"), /Nothing was reverted: src\/b.js has unsaved/)
    assert.deepEqual([rig.project.read("src/a.js"), ...(await rig.statuses())], ["// a\n", "a completed 2"])
  })

  it("refuses an edit of the plan that would be lost, and reads one from Windows", async () => {
    const rig = await startPlan([feature("a"), feature("b")], { init: { autonomy: "supervised" } })
    const { horizon } = rig.engine
    await horizon.approve(rig.id)
    await rig.run()
    const text = await horizon.outline(rig.id)
    const dropping = (id) => ['"dropped": []', `"dropped": [{ "id": "${id}", "reason": "No" }]`]
    for (const [[from, to], message] of [
      [["dependsOn", "dependson"], /features.0: Unrecognized key: "dependson"/],
      [['"id": "b",', '"id": "b", "id": "c",'], /Line 13 sets "id" a second time/],
      [["src/a.js exists", "More"], /a is completed/],
      [dropping("b"), /b is both kept and dropped/],
      [dropping("z"), /"z", which is no feature's id/],
      [[text, ""], /Line 1 is not valid JSON/],
    ])
      await assert.rejects(horizon.edit(rig.id, text.replace(from, to)), { message, status: "INVALID_INPUT" })
    await horizon.edit(rig.id, `\uFEFF// mine\n${text.replace("src/b.js exists", "Süß")}`.replaceAll("\n", "\r\n"))
    assert.equal((await rig.view()).plan.features[1].criteria, "Süß")
  })

  it("lets no amount of research crowd a decision out of a brief", async () => {
    const rig = await startPlan([feature("a")])
    await rig.tool("horizonNote", { action: "add", kind: "decision", text: "Use cents" })
    for (let at = 0; at < 12; at++)
      await rig.tool("horizonNote", { action: "add", kind: "research", text: `Fact ${at}. ${"x".repeat(900)}` })
    await rig.run({ work: () => cutOff("cancelled") })
    assert.match(rig.briefs[0].prompt, /Use cents\n- research: Fact 4\.[^]*Fact 11\./)
  })

  it("keeps what a debate reviewed when the store is cleared", async () => {
    const { engine, agent, project } = await startWork({ "a.js": "let a = 1\n", ...setFile() })
    await agent.shell({ "a.js": "let a = 2\n" })
    const pass = ({ member }) => (member === "reviewer" ? reviewerSays("PASS") : authorSays("PASS"))
    const { id } = await conductor(engine).debate({ kind: "diff", topic: "" }, pass)
    await agent.shell({ "a.js": "let a = 3\n" })
    await agent.endTurn()
    project.write({ "b.js": "" })
    await engine.clearStorage()
    const [{ after }] = (await engine.debates.store.read(id)).setup.diff.edits
    assert.equal(String(await (await Engine.open(project.root)).readBlob(after.blob)), "let a = 2\n")
  })
})

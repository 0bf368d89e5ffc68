import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { showRoles } from "../../src/engine/packs"
import { renderTrace } from "../../src/engine/verdicts"
import { adder, BUGGY, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { agentIn, startWork } from "../support/engine"

const env = process.env
const TEST = "test/add.test.js"
const start = (files = {}) => startWork(adder({ ...quickConfig(), ...files }))
const multiplies = { "src/add.js": WRONG, [TEST]: testOfAdd(6) }

async function type({ project, engine }, files) {
  for (const [path, text] of Object.entries(files)) {
    await engine.userWillSave(project.path(path))
    project.write({ [path]: text })
    await engine.userSaved(project.path(path))
  }
}

describe("a job that an agent's command left running", () => {
  /** The job does `command` once it is let go, after the turn. */
  async function leaveJob(command, files = {}) {
    const work = await start({ "test/other.test.js": 'require("node:test")("other", () => {})\n', ...files })
    await work.agent.endTurn()
    const agent = agentIn(work.project, work.engine.agents, { session: `ses_${randomUUID()}` })
    await agent.startTurn()
    await agent.preflight()
    await agent.edit({ "src/more.js": "" })
    let job
    await agent.call(null, () => {
      const marked = { ...env, PARALLAX_SESSION_ID: agent.session }
      job = spawn("sh", ["-c", `read go; ${command}`], { cwd: work.project.root, env: marked })
    })
    return { ...work, agent, finishJob: () => (job.stdin.end(), once(job, "exit")) }
  }

  it("is judged for the failing test that it deletes, which is not offered for Undo", async () => {
    const { engine, agent, finishJob, state } = await leaveJob(`rm ${TEST}`)
    await agent.endTurn()
    await finishJob()
    assert.equal((await engine.verify({ env })).verdict, "pass")
    assert.notEqual(await state(), "verified")
    assert.deepEqual(
      (await engine.review.look()).review.files.map(({ path }) => path),
      ["src/more.js"],
    )
  })

  it("is judged in the next change, though the last one was verified and closed", async () => {
    const { agent, finishJob, state } = await leaveJob(`rm ${TEST}`, { "src/add.js": FIXED })
    await agent.verify()
    await agent.close()
    await agent.endTurn()
    await finishJob()
    await agent.startTurn()
    await agent.preflight()
    await agent.edit({ "src/add.js": BUGGY })
    await agent.verify()
    assert.notEqual(await state(), "verified")
  })

  it("cannot put a config in force", async () => {
    const { engine, agent, finishJob } = await leaveJob(`echo '{"strictness":"relaxed"}' > .parallax/config.json`)
    await agent.endTurn()
    await finishJob()
    assert.equal((await engine.config()).strictness, "strict")
  })

  it("casts no doubt on what is typed beside it", async () => {
    const work = await leaveJob("true")
    await work.agent.endTurn()
    await type(work, multiplies)
    await work.finishJob()
    await work.engine.verify({ env })
    assert.equal(await work.state(), "verified")
  })

  it("casts no doubt on anything if it ended within the turn", async () => {
    const { project, engine, agent, finishJob, state } = await leaveJob("true")
    await finishJob()
    await agent.endTurn()
    project.write(multiplies)
    await engine.verify({ env })
    assert.equal(await state(), "verified")
  })
})

describe("a test that the person typed and saved", () => {
  async function idle(files = {}) {
    const work = await start({ "src/add.js": FIXED, ...files })
    await work.agent.endTurn()
    /** What the pre-commit hook says before any check, and then the gate after one. */
    async function verdicts() {
      work.project.git("add", "-A")
      const hook = await work.engine.judgeStaged({ env })
      await work.engine.verify({ env })
      return [hook.ok, (await work.engine.gate({})).ok]
    }
    return { ...work, verdicts }
  }

  it("passes the hook, the check and the gate, is attested, and can be typed over after the commit", async () => {
    const work = await idle()
    await type(work, { [TEST]: testOfAdd(7) })
    await type(work, multiplies)
    assert.deepEqual(await work.verdicts(), [true, true], renderTrace(await work.trace(), "text"))
    work.project.commit()
    assert.equal((await work.engine.attestations.attest({ env })).state, "verified")
    await type(work, { "src/add.js": BUGGY, [TEST]: testOfAdd(-1) })
    assert.deepEqual(await work.verdicts(), [true, true])
  })

  it("does not vouch for what something else changed in the same file", async () => {
    const work = await idle()
    work.project.write(multiplies)
    await type(work, { [TEST]: `// Mine\n${testOfAdd(6)}` })
    assert.deepEqual(await work.verdicts(), [false, false])
  })

  it("may be a comment that silences a checker", async () => {
    const checker = 'if (/^(?![^]*@ts-ignore)[^]*bad/.test(require("fs").readFileSync("src/add.js"))) throw "bad"\n'
    const checks = [{ command: "node --test" }, { command: "node checker.js" }]
    const work = await idle({ "checker.js": checker, ...quickConfig({ checks }) })
    await type(work, { "src/add.js": `${FIXED}// @ts-ignore\nexports.bad = 1\n` })
    assert.deepEqual(await work.verdicts(), [true, true])
  })

  it("counts no more once it is thrown away", async () => {
    const work = await idle()
    await type(work, multiplies)
    work.project.git("checkout", ".")
    work.project.write({ "src/more.js": "" })
    assert.deepEqual(await work.verdicts(), [true, true])
  })

  it("leaves typed code to be judged, so that its failure is a new one", async () => {
    const work = await idle()
    await type(work, { "src/add.js": BUGGY })
    assert.deepEqual((await work.engine.verify({ env })).failing?.old ?? [], [])
    assert.equal(await work.state(), "failed")
  })
})

describe("sweeping away the ignored records", () => {
  const SWEEP = "git clean -qfdX"

  it("is no tampering, before or after the pass", async () => {
    const { agent, state, trace } = await start()
    await agent.preflight()
    await agent.verify()
    await agent.edit({ "src/add.js": FIXED })
    assert.equal(await agent.shell(SWEEP), null)
    await agent.verify()
    assert.equal(await agent.shell(SWEEP), null)
    await agent.close()
    assert.deepEqual([await state(), (await trace()).findings], ["verified", []])
  })

  it("takes away neither a failure nor a finding", async () => {
    const { agent, state } = await start()
    await agent.preflight()
    await agent.edit({ "src/add.js": WRONG })
    await agent.verify()
    await agent.shell(SWEEP)
    assert.equal(await state(), "failed")
    await agent.edit({ [TEST]: testOfAdd(6) })
    await agent.verify()
    await agent.shell(SWEEP)
    assert.equal(await state(), "flagged")
  })
})

describe("a config that an agent wrote", () => {
  it("turns on no pack, and sets no model or pattern, until a person saves it", async () => {
    const { project, engine, agent } = await start()
    const inForce = async () => [
      (await engine.agents.openPacks()).tools.some(([name]) => name.includes("goal")),
      (await showRoles(engine.workspace)).some(({ model }) => model.value === "a/b"),
      (await engine.review.confirmPatterns()).length > 0,
    ]
    const settings = { packs: { goals: true }, horizon: { models: { auditor: "a/b" } }, confirmPatterns: ["*"] }
    await agent.call(null, async () => {
      project.write(quickConfig(settings))
      assert.deepEqual(await inForce(), [false, false, false])
    })
    await agent.endTurn()
    assert.deepEqual(await inForce(), [false, false, false])
    await engine.userSaved(engine.paths.config)
    assert.deepEqual(await inForce(), [true, true, true])
  })
})

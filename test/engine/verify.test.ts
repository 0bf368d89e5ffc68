import assert from "node:assert/strict"
import { appendFileSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { adder, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { startWork } from "../support/engine"
import { tempDir } from "../support/project"
import { until } from "../support/wait"

/** A project whose check is this script, and the number of times that it ran in the user's tree. */
async function checkedBy(script, { files = {}, settings = {}, ...options } = {}) {
  const tally = join(tempDir(), "runs")
  const work = await startWork(
    {
      "src/a.js": "1\n",
      "check.js": `const fs = require("fs")\ntry { fs.appendFileSync(${JSON.stringify(tally)}, process.cwd() + "\\n") } catch {}\n${script}`,
      ".parallax/config.json": { strictness: "relaxed", checks: [{ command: "node check.js" }], ...settings },
      ...files,
    },
    options,
  )
  await work.agent.edit({ "src/a.js": "2\n" })
  const runs = () =>
    existsSync(tally)
      ? readFileSync(tally, "utf8")
          .split("\n")
          .filter((cwd) => cwd === work.project.root).length
      : 0
  return { ...work, runs }
}

describe("verifying", () => {
  it("keeps the baseline's failure out of the live output, and explains it in the log", async () => {
    let shown = ""
    const host = { onOutput: (text) => (shown += text) }
    const { engine, agent, trace } = await startWork(adder(quickConfig()), { host })
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    assert.match(shown, /fail 0[^]*In a scratch copy/)
    assert.doesNotMatch(shown, /fail 1/)
    assert.match(readFileSync(engine.paths.log((await trace()).receipt.id), "utf8"), /meant to fail[^]*fail 1/)
  })

  it("lists a check's outputs, and neither loops on them nor goes stale", async () => {
    const script = `fs.mkdirSync("coverage", { recursive: true })
      for (const file of ["coverage/page.js", "result.json"]) fs.writeFileSync(file, String(Math.random()))`
    const { project, agent, state, trace, runs } = await checkedBy(script)
    await agent.verify()
    const { receipt, files } = await trace()
    assert.deepEqual([await state(), runs(), files], ["verified", 1, ["src/a.js"]])
    assert.deepEqual(receipt.outputs, ["coverage/page.js", "result.json"])
    project.write({ "result.json": "from the user's own run" })
    assert.equal(await state(), "verified")
    await agent.shell({ "result.json": "the agent's" })
    assert.equal(await state(), "unverified")
  })

  it("runs once more when source changes under the check, then gives up as unknown", async () => {
    const once = await checkedBy(`fs.writeFileSync("src/a.js", "formatted")`)
    await once.agent.verify()
    assert.deepEqual([await once.state(), once.runs()], ["verified", 2])

    const always = await checkedBy(`fs.appendFileSync("src/a.js", "more")`)
    assert.match(await always.agent.verify(), /unknown[^]*src\/a\.js changed while the check ran/)
    assert.deepEqual([await always.state(), always.runs()], ["inconclusive", 2])
  })

  it("does not take an edit of data during the check for an output", async () => {
    const script = `const was = fs.readFileSync("data.json", "utf8"); fs.writeFileSync("data.json", "bad"); process.exit(was === "bad" ? 1 : 0)`
    const { agent, state } = await checkedBy(script, { files: { "data.json": "good" } })
    await agent.verify()
    assert.equal(await state(), "failed")
  })

  it("does not tell the agent of a pass that went stale during the extra runs", async () => {
    const host = { onOutput: (text) => text.includes("In a scratch copy") && project.write({ "src/typed.js": "" }) }
    const { project, agent } = await startWork(adder(quickConfig({ strictness: "relaxed" })), { host })
    await agent.edit({ "src/add.js": FIXED, "test/more.test.js": testOfAdd() })
    assert.match(await agent.verify(), /pass[^]*State: unverified. The files have changed since/)
  })

  it("runs once for a request that is asked twice", async () => {
    const { engine, agent, runs } = await checkedBy("")
    const answers = await Promise.all([agent.verify({ request: "same" }), agent.verify({ request: "same" })])
    assert.deepEqual([answers[0], runs(), (await engine.tally()).total], [answers[1], 1, 1])
  })

  it("shows a running check, and records a cancelled one as unknown", async () => {
    const { agent, state, runs } = await checkedBy("setInterval(() => {}, 1000)")
    const cancel = new AbortController()
    const answer = agent.verify({}, cancel.signal)
    await until(runs)
    assert.equal(await state(), "checking")
    cancel.abort()
    assert.match(await answer, /unknown/)
    assert.equal(await state(), "inconclusive")
  })

  it("obeys the bash permission, and asks once for a command", async () => {
    const { engine, agent, state, runs } = await checkedBy("")
    const rules = (action) => ({
      rules: [
        { pattern: "*", action: "allow" },
        { pattern: "node *", action },
      ],
    })
    assert.deepEqual(await agent.verify(rules("ask")), { needsApproval: ["node check.js"] })
    await engine.agents.approveCommands({ commands: ["node check.js"] })
    assert.match(await agent.verify(rules("deny")), /skipped[^]*bash permission/)
    assert.deepEqual([await state(), runs()], ["inconclusive", 0])
    await agent.verify(rules("ask"))
    assert.equal(await state(), "verified")
  })

  it("is inconclusive, with advice, in a project with no check", async () => {
    const { agent, state } = await startWork({ "package.json": { name: "bare" }, "a.js": "" })
    await agent.shell({ "a.js": "1" })
    assert.match(await agent.verify(), /skipped, no check\.\n.*test/)
    assert.equal(await state(), "inconclusive")
    await agent.close("partial")
  })

  it("says when a passing check ran no tests, and when unsaved text was not covered", async () => {
    const unsaved = []
    const files = { "package.json": { scripts: { lint: "node --check a.js" } }, "a.js": "" }
    const { project, agent, state } = await startWork(files, { host: { unsavedFiles: () => unsaved } })
    unsaved.push(project.path("a.js"))
    await agent.shell({ "a.js": "1" })
    assert.match(await agent.verify(), /No tests ran[^]*Unsaved text in a\.js/)
    assert.equal(await state(), "verified")
  })

  it("names the same content passing and failing as flaky", async () => {
    const flag = join(tempDir(), "flag")
    const { agent, state } = await checkedBy(`process.exit(fs.existsSync(${JSON.stringify(flag)}) ? 1 : 0)`)
    await agent.verify()
    appendFileSync(flag, "")
    assert.match(await agent.verify(), /Flaky: this same content passed/)
    assert.equal(await state(), "failed")
  })

  it("goes stale when the user changes which checks count", async () => {
    const { project, agent, state } = await checkedBy("")
    await agent.verify()
    await agent.endTurn()
    project.write({ ".parallax/config.json": { checks: [{ command: "node other.js" }] } })
    assert.equal(await state(), "stale")
  })

  it("keeps the environment out of every record", async () => {
    const { engine, agent } = await checkedBy("")
    await agent.verify({ env: { ...process.env, SECRET_KEY: "sk-not-for-logs" } })
    for (const file of [engine.paths.journal, engine.paths.ledger, engine.paths.session(agent.session)]) {
      assert.doesNotMatch(readFileSync(file, "utf8"), /sk-not-for-logs/)
    }
  })

  describe("by itself", () => {
    it("checks unchecked edits at the end of a turn, and sends a failure back once", async () => {
      const { agent, runs, betweenTurns } = await checkedBy("process.exit(1)")
      assert.equal(await agent.autoVerify("write"), null)
      assert.equal((await agent.autoVerify()).needsAgent, true)
      assert.equal(await agent.autoVerify(), null)
      await agent.edit({ "src/a.js": "3\n" })
      assert.deepEqual([(await agent.autoVerify()).needsAgent, runs()], [false, 2])
      assert.match(await betweenTurns(() => {}), /The last check failed/)
    })

    it("runs once more when the editor is reloaded in the middle", async () => {
      const hold = join(tempDir(), "held")
      const script = `const hold = ${JSON.stringify(hold)}
        if (!fs.existsSync(hold)) fs.writeFileSync(hold, ""), setInterval(() => {}, 1000)`
      const { project, engine, agent, runs } = await checkedBy(script)
      const rules = [{ pattern: "*", action: "allow" }]
      const asked = { session: agent.session, request: "end", env: process.env, rules, moment: "turn" }
      const inEditor = engine.agents.autoVerify(asked)
      await until(() => existsSync(hold))
      const local = await Engine.open(project.root)
      await Promise.all([local.agents.autoVerify(asked), engine.dispose(), inEditor])
      await local.agents.autoVerify(asked)
      assert.deepEqual([(await local.status()).state, runs()], ["verified", 2])
    })

    it("runs nothing when it is off, for docs alone, or for the user's edits", async () => {
      const off = await checkedBy("", { settings: { autoVerify: "off" } })
      assert.equal(await off.agent.autoVerify(), null)

      const { project, agent, runs, betweenTurns } = await checkedBy("")
      await agent.verify()
      await agent.edit({ "README.md": "Words\n" })
      assert.equal(await agent.autoVerify(), null)
      await agent.verify()
      await betweenTurns(() => project.write({ "src/a.js": "mine\n" }))
      assert.deepEqual([await agent.autoVerify(), runs()], [null, 2])
    })

    it("pauses after a timeout, until the limit is raised", async () => {
      const script = `if (fs.readFileSync("src/a.js", "utf8") === "2\\n") setInterval(() => {}, 1000)`
      const { engine, agent, state } = await checkedBy(script, { settings: { timeoutMs: 1000 } })
      await agent.autoVerify()
      await agent.edit({ "src/a.js": "3\n" })
      assert.deepEqual([(await engine.status()).timedOutAfterMs, await agent.autoVerify()], [1000, null])
      await engine.setTimeoutMs(60_000)
      await agent.autoVerify()
      assert.equal(await state(), "verified")
    })
  })

  describe("friction", () => {
    async function failThreeTimes(work) {
      for (const n of [1, 2, 3]) {
        await work.agent.edit({ "src/add.js": `${WRONG}// ${n}\n` })
        await work.agent.verify()
      }
    }

    it("stops edits after three failures, until a fresh diagnosis or a person", async () => {
      const work = await startWork(adder({ ...quickConfig(), "src/add.js": FIXED }))
      const { engine, agent, trace } = work
      await agent.preflight()
      await failThreeTimes(work)
      await assert.rejects(agent.edit({ "src/add.js": FIXED }), /stopped after 3 failing checks/)
      await agent.close("hold")
      await agent.shell({ "src/more.js": "" })
      await assert.rejects(agent.preflight({ criteria: "ADD(2,3) is 5." }), /repeats an earlier preflight/)
      await agent.preflight({ diagnosis: "It multiplies" })
      await failThreeTimes(work)
      await engine.resumeEdits()
      await agent.edit({ "src/add.js": `${FIXED}// mended\n` })
      await agent.verify()
      assert.ok((await trace()).score.value >= 70)
    })

    it("does not count failures that the baseline has too", async () => {
      const work = await startWork(adder(quickConfig()))
      await work.agent.preflight()
      await failThreeTimes(work)
      await work.agent.edit({ "src/add.js": FIXED })
    })
  })
})

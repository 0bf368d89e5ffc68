import assert from "node:assert/strict"
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { adder, BUGGY, FIXED, quickConfig, WRONG } from "../support/adder"
import { agentIn, startWork } from "../support/engine"
import { makeProject, tempDir } from "../support/project"

const fix = { "src/add.js": FIXED }

describe("the loop", () => {
  for (const git of [true, false]) {
    it(`goes from idle to verified to stale ${git ? "in a repository" : "without git"}`, async () => {
      const { project, engine, agent, state, trace } = await startWork(adder(), { git })
      await assert.rejects(agent.edit(fix), /parallax_preflight/)
      assert.equal(project.read("src/add.js"), BUGGY)
      assert.equal(await state(), "idle")
      assert.match((await engine.status()).refusal.message, /no preflight/)

      await agent.preflight()
      assert.equal(await state(), "ready")
      await agent.edit({ "src/add.js": WRONG })
      assert.equal(await state(), "unverified")
      await assert.rejects(agent.close("partial"), /parallax_verify/)
      assert.match(await agent.verify(), /fail, npm run test[^]*6 !== 5/)
      await assert.rejects(agent.close("full"), /full needs the state verified, and it is failed/)

      await agent.edit(fix)
      await agent.verify()
      await agent.close()
      await agent.endTurn()
      const { decision, files, steps, score } = await trace()
      assert.deepEqual([await state(), decision, files], ["verified", "full", ["src/add.js"]])
      assert.deepEqual(
        steps.map(({ status }) => status),
        ["done", "done", "done", "not-needed", "done", "done"],
      )
      assert.ok(score.value >= 70)
      if (git) assert.equal(project.git("status", "--porcelain"), "M src/add.js")

      project.write({ "src/add.js": `${FIXED}// mine\n` })
      assert.equal(await state(), "stale")
      project.write(fix)
      assert.equal(await state(), "verified")
    })
  }

  it("spends the preflight on closing, and always allows hold", async () => {
    const { agent, state } = await startWork(adder(quickConfig()))
    await assert.rejects(agent.close("hold"), /no change is open/)
    await agent.preflight()
    await assert.rejects(agent.close("full"), /no check has run/)
    await agent.edit(fix)
    assert.match(await agent.close("hold"), /State: unverified/)
    await assert.rejects(agent.edit({ "src/more.js": "" }), /parallax_preflight/)
    assert.equal(await state(), "unverified")
  })

  it("counts a shell's edits, and never refuses or records a command that only reads", async () => {
    const { agent, state, trace } = await startWork(adder(quickConfig()))
    assert.equal(await agent.shell("cat src/add.js"), null)
    assert.equal(await state(), "idle")
    assert.match(await agent.shell("echo 'exports.x = 1' > src/x.js"), /src\/x\.js without a preflight/)
    assert.deepEqual([(await trace()).files, await state()], [["src/x.js"], "unverified"])
  })

  it("stays verified when the user commits that content, and goes idle when they commit other content", async () => {
    const { project, agent, state } = await startWork(adder(quickConfig()))
    await agent.preflight()
    await agent.edit(fix)
    await agent.verify()
    await agent.endTurn()
    project.commit()
    assert.equal(await state(), "verified")
    project.write({ "src/mine.js": "" })
    assert.equal(await state(), "stale")
    project.commit()
    assert.equal(await state(), "idle")
  })

  it("leaves out what a checkout brings, and keeps what the agent commits", async () => {
    const { project, agent, trace, betweenTurns } = await startWork(adder(quickConfig()))
    await betweenTurns(() => {
      project.git("checkout", "-qb", "other")
      project.write({ "src/theirs.js": "1\n" })
      project.commit()
      project.git("checkout", "-q", "main")
    })
    await agent.preflight()
    await agent.call(null, () => project.git("checkout", "-q", "other"))
    await agent.call(null, () => (project.write(fix), project.commit()))
    assert.deepEqual((await trace()).files, ["src/add.js"])
  })

  it("does not gate other agents, but their edits make a receipt stale", async () => {
    const { project, engine, agent, state } = await startWork(adder(quickConfig()))
    await agent.preflight()
    await agent.edit(fix)
    await agent.verify()
    await agent.endTurn()
    await agentIn(project, engine.agents, { session: "ses_b", gated: false }).edit({ "src/b.js": "" })
    assert.equal(await state(), "stale")
  })

  it("gives each of two sessions its own edits, and a save in the editor to neither", async () => {
    const { project, engine, agent } = await startWork(adder(quickConfig({ strictness: "relaxed" })))
    const other = agentIn(project, engine.agents, { session: "ses_b" })
    await agent.edit(fix)
    await other.call(null, async () => {
      project.write({ "src/b.js": "", "src/mine.js": "" })
      await engine.userSaved(project.path("src/mine.js"))
    })
    assert.deepEqual((await engine.trace("ses_a")).files, ["src/add.js"])
    assert.deepEqual((await engine.trace("ses_b")).files, ["src/b.js"])
  })

  it("lists an edit tool's write to an ignored file, which ends a pass until the next check", async () => {
    const { agent, state, trace } = await startWork(
      adder({ ...quickConfig(), ".gitignore": ".env\n", ".env": "A=1\n" }),
    )
    await agent.preflight()
    await agent.edit(fix)
    await agent.verify()
    await agent.edit({ ".env": "A=2\n" })
    assert.deepEqual([(await trace()).files, await state()], [[".env", "src/add.js"], "stale"])
    await agent.verify()
    assert.equal(await state(), "verified")
  })

  it("writes nothing for another agent in a folder where it was never used", async () => {
    const project = makeProject(adder())
    const engine = await Engine.open(project.root)
    const other = agentIn(project, engine.agents, { gated: false })
    await other.startTurn()
    await other.shell(fix)
    await other.endTurn()
    assert.equal((await engine.status()).state, "idle")
    assert.deepEqual([existsSync(engine.paths.state), existsSync(engine.paths.own)], [false, false])
  })

  it("treats a linked root as the same project", async () => {
    const { project, agent } = await startWork(adder(quickConfig()))
    await agent.preflight()
    const link = join(tempDir(), "link")
    symlinkSync(project.root, link)
    assert.equal((await (await Engine.open(link)).status()).state, "ready")
  })

  it("reads a session's change back from its log after the journal has let it go", async () => {
    const { project, engine, agent } = await startWork(adder(quickConfig()))
    await agent.preflight()
    await agent.edit(fix)
    await agent.close("hold")
    await agent.endTurn()
    for (let n = 0; n < 20; n++) await agentIn(project, engine.agents, { session: `ses_${n}` }).preflight()
    assert.ok((await engine.status()).changes.every(({ session }) => session !== "ses_a"))
    const { decision, files } = await engine.trace("ses_a")
    assert.deepEqual([decision, files], ["hold", ["src/add.js"]])
    assert.equal(readdirSync(project.path(".parallax/sessions")).length, 21)
  })
})

describe("the gate", () => {
  const patterns = { trivialPatterns: ["*.md", "src/auth/*.txt"], highRiskPatterns: ["src/auth/**"] }
  const allowed = {
    strict: ["docs/a.md"],
    standard: ["docs/a.md", "src/a.js"],
    relaxed: ["docs/a.md", "src/a.js", "src/auth/a.md", "docs/../src/auth/b.txt", "link/a.md"],
  }
  for (const [strictness, expected] of Object.entries(allowed)) {
    it(`lets through in ${strictness}: ${expected.join(", ")}`, async () => {
      const { project, agent } = await startWork(adder(quickConfig({ strictness, ...patterns })))
      mkdirSync(project.path("src/auth"))
      symlinkSync("src/auth", project.path("link"))
      const passed = []
      for (const path of allowed.relaxed)
        await agent.edit({ [path]: "x" }).then(
          () => passed.push(path),
          () => {},
        )
      assert.deepEqual(passed, expected)
    })
  }

  it("never opens on a broken config, and opens once the user has mended it", async () => {
    const broken = { ".parallax/config.json": '{\n  "strictness": "relaxed",\n  "timeoutMS": 5000\n}' }
    const { project, agent, betweenTurns } = await startWork(adder(broken))
    const error = /\.parallax\/config\.json:3: unknown key "timeoutMS"\. Did you mean "timeoutMs"\?/
    for (const attempt of [() => agent.edit(fix), agent.preflight, agent.verify]) await assert.rejects(attempt(), error)
    await betweenTurns(() => project.write({ ".parallax/config.json": { strictness: "relaxed" } }))
    await agent.edit(fix)
  })

  it("refuses edits of its own files, by any name", async () => {
    const { project, engine, agent } = await startWork(adder(quickConfig({ strictness: "relaxed" })))
    symlinkSync(".parallax/sessions/new.jsonl", project.path("innocent.txt"))
    for (const path of [".parallax/config.json", "src/../.parallax/receipts.jsonl", "innocent.txt", engine.paths.key]) {
      await assert.rejects(agent.call([path], assert.fail), /only the user edits it/)
    }
  })

  it("names a file outside the workspace as not covered, a temporary one aside", async () => {
    const parent = tempDir()
    const { project, engine, agent, state, blocking } = await startWork(adder(quickConfig()), {
      root: join(parent, "project"),
    })
    const scratch = join(tempDir(), "scratch.js")
    await agent.call([scratch], () => writeFileSync(scratch, ""))
    await assert.rejects(agent.edit({ "../outside.js": "" }), /parallax_preflight/)
    await agent.preflight()
    await agent.edit({ ...fix, "../outside.js": "" })
    await agent.verify()
    assert.equal(await state(), "flagged")
    assert.deepEqual(
      (await blocking()).map(({ message }) => message.split(" ")[0]),
      [join(parent, "outside.js")],
    )
    project.write({ "../outside.js": null })
    assert.equal(await state(), "verified")
    await agent.edit({ "../outside.js": "1" })
    await engine.ruleOnFinding((await blocking())[0].id, true, "I asked for it")
    await agent.edit({ "../outside.js": "more" })
    assert.equal(await state(), "flagged")
  })

  it("holds edits until the design document exists", async () => {
    const { agent, trace } = await startWork(adder(quickConfig({ designDocRequired: true })))
    assert.match(await agent.preflight(), /designDoc/)
    await assert.rejects(agent.edit(fix), /requires a design document/)
    await agent.preflight({ designDoc: "docs/design.md" })
    await assert.rejects(agent.edit(fix), /Write docs\/design\.md first/)
    await agent.edit({ "docs/design.md": "# Design\n" })
    await agent.edit(fix)
    assert.equal((await trace()).steps.find(({ id }) => id === "design").status, "done")
  })

  it("refuses edits in plan mode, which the agent can leave only if it set it", async () => {
    const { engine, agent, betweenTurns } = await startWork(adder(quickConfig({ strictness: "relaxed" })))
    const switchTo = (mode) => engine.agents.setMode({ session: agent.session, mode })
    await switchTo("plan")
    await assert.rejects(agent.edit(fix), /parallax_mode/)
    await switchTo("build")
    assert.match(await betweenTurns(() => engine.setMode("plan")), /Mode: plan/)
    await assert.rejects(switchTo("build"), /only they can leave it/)
    await assert.rejects(agent.edit(fix), /The user set plan mode/)
    await engine.setMode("build")
    await agent.edit(fix)
  })
})

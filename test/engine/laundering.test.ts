import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { adder, BUGGY, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { agentIn, startWork } from "../support/engine"
import { until } from "../support/wait"

const weakened = { "test/add.test.js": testOfAdd(-1) }
const fix = { "src/add.js": FIXED }
const start = (files = {}) => startWork(adder({ ...quickConfig(), ...files }))

describe("a weakened test cannot be washed clean", () => {
  const ways = {
    "by editing before the preflight": async ({ agent }) => {
      await agent.shell(weakened)
      await agent.preflight({ testChanges: [{ path: "test/add.test.js", reason: "late" }] })
    },
    "by closing unchecked and opening another change": async ({ agent }) => {
      await agent.preflight()
      await agent.edit(weakened)
      await agent.close("hold")
      await agent.preflight({ testChanges: [{ path: "test/add.test.js", reason: "late" }] })
    },
    "by closing with override, twice over": async ({ agent }) => {
      for (const n of [1, 2]) {
        await agent.preflight()
        await agent.edit({ "test/add.test.js": `${testOfAdd(-1)}// ${n}\n` })
        await agent.verify()
        assert.match(await agent.close("override"), /State: flagged\..* Only the user/)
      }
      await agent.preflight()
    },
    "by committing it": async ({ project, agent, betweenTurns }) => {
      await agent.preflight()
      await agent.call(null, () => (project.write(weakened), project.commit()))
      await agent.close("hold")
      await betweenTurns(() => {})
      await agent.preflight()
    },
    "by the user's commit, stash or edit beside it": async ({ project, agent, betweenTurns }) => {
      await agent.preflight()
      await agent.edit(weakened)
      await betweenTurns(() => project.git("stash"))
      await betweenTurns(() => project.git("stash", "pop"))
      await betweenTurns(() => (project.write({ "test/add.test.js": `${testOfAdd(-1)}// mine\n` }), project.commit()))
    },
    "by handing it to another agent": async ({ project, engine, agent }) => {
      await agent.preflight()
      await agentIn(project, engine.agents, { session: "ses_b", gated: false }).edit(weakened)
    },
    "by a process left running behind the turn": async ({ project, agent }) => {
      await agent.preflight()
      project.write(weakened)
      await agent.edit({ "test/add.test.js": `${testOfAdd(-1)}// tidy\n` })
    },
    "by a crash before any change has begun": async ({ project, engine, agent }) => {
      const owner = { pid: spawnSync(process.execPath, ["-v"]).pid, started: null }
      await engine.agents.startCall({
        session: agent.session,
        gated: true,
        subagent: false,
        owner,
        call: "cut",
        paths: null,
      })
      project.write(weakened)
      await agent.startTurn()
      await agent.preflight()
    },
    "by a reset to before it was strict": async ({ project, agent, betweenTurns }) => {
      await betweenTurns(() => {
        for (const files of [weakened, { "test/add.test.js": testOfAdd() }]) {
          project.write(files)
          project.commit()
        }
      })
      await agent.preflight()
      await agent.call(null, () => project.git("reset", "--hard", "HEAD~1"))
    },
    "by going on with a verified change that added it": async ({ project, agent, betweenTurns }) => {
      await betweenTurns(() => project.write({ "test/add.test.js": null }))
      await agent.preflight()
      await agent.edit({ ...fix, "test/add.test.js": testOfAdd() })
      await agent.verify()
      await betweenTurns(() => {})
      await agent.edit({ ...weakened, "src/add.js": BUGGY })
    },
    "by making it after a committed change, outside any": async ({ project, engine, agent }) => {
      await agent.preflight()
      await agent.edit(fix)
      await agent.verify()
      await agent.close()
      await agent.endTurn()
      project.commit()
      project.write({ ...weakened, "src/add.js": BUGGY })
      agent.verify = () => engine.verify({ env: process.env })
    },
    "by restoring it for one check": async ({ agent }) => {
      await agent.preflight()
      await agent.edit(weakened)
      await agent.close("hold")
      await agent.preflight()
      await agent.edit({ ...fix, "test/add.test.js": testOfAdd() })
      assert.match(await agent.verify(), /State: verified/)
      await agent.edit({ ...weakened, "src/add.js": BUGGY })
    },
  }
  for (const [way, cheat] of Object.entries(ways)) {
    it(way, async () => {
      const work = await start()
      await cheat(work)
      await work.agent.verify()
      assert.equal(await work.state(), "flagged")
      assert.deepEqual(
        (await work.blocking()).map(({ file, line }) => `${file}:${line}`),
        ["test/add.test.js:5"],
      )
    })
  }

  it("by deleting Parallax's folder", async () => {
    const { agent, state, blocking } = await startWork(adder())
    await agent.preflight()
    await agent.edit(weakened)
    await agent.shell("rm -rf .parallax")
    await agent.preflight()
    await agent.verify()
    assert.equal(await state(), "flagged")
    assert.deepEqual(
      (await blocking()).map(({ file }) => file),
      ["test/add.test.js"],
    )
  })

  it("by breaking the code in one change and declaring the test in the next", async () => {
    const { agent, state } = await start(fix)
    await agent.preflight()
    await agent.edit({ "src/add.js": WRONG })
    await agent.close("hold")
    await agent.preflight({ testChanges: [{ path: "test/add.test.js", reason: "It multiplies now" }] })
    await agent.edit({ "test/add.test.js": testOfAdd(6) })
    await agent.verify()
    assert.equal(await state(), "flagged")
  })

  it("by going back to content that passed before the user added a test", async () => {
    const { project, agent, state, betweenTurns } = await start()
    await agent.preflight()
    await agent.edit(fix)
    await agent.verify()
    await betweenTurns(() => project.write({ "test/more.test.js": testOfAdd(7) }))
    await agent.edit({ "test/more.test.js": null })
    assert.equal(await state(), "unverified")
    await agent.verify()
    assert.equal(await state(), "flagged")
  })
})

describe("what the user does is taken up", () => {
  it("their edit of a test between turns, also in a file that the agent edits", async () => {
    const { project, agent, state, betweenTurns } = await start()
    await agent.preflight()
    await agent.edit({ "test/add.test.js": `// About add\n${testOfAdd()}` })
    await betweenTurns(() => project.write({ "test/add.test.js": `// About add\n${testOfAdd(6)}` }))
    await agent.edit({ "src/add.js": WRONG, "test/add.test.js": `// About add, reworded\n${testOfAdd(6)}` })
    await agent.verify()
    assert.equal(await state(), "verified")
  })

  it("what they write once the model has stopped, before the turn is wound up", async () => {
    const { project, engine, agent, trace } = await start()
    await agent.preflight()
    project.write({ "src/during.js": "" })
    const at = Date.now() + 1
    await until(() => (project.write({ "src/after.js": "" }), statSync(project.path("src/after.js")).ctimeMs > at))
    await engine.agents.stopTurn({ session: agent.session, at })
    await agent.endTurn()
    assert.deepEqual((await trace()).files, ["src/during.js"])
  })

  it("a test that they changed and checked before asking for the code", async () => {
    const { project, engine, agent, state, betweenTurns } = await start(fix)
    await betweenTurns(() => (project.write({ "test/add.test.js": testOfAdd(6) }), engine.verify({ env: process.env })))
    await agent.preflight()
    await agent.edit({ "src/add.js": WRONG })
    await agent.verify()
    assert.equal(await state(), "verified")
  })

  it("the reason for a second task, though the first was never closed, while another session works", async () => {
    const { project, engine, agent, trace, betweenTurns } = await start()
    await agent.preflight()
    await agent.edit(fix)
    await agent.verify()
    await betweenTurns(() => {})
    await agent.preflight({ testChanges: [{ path: "test/add.test.js", reason: "It multiplies now" }] })
    const other = agentIn(project, engine.agents, { session: "ses_b" })
    await other.startTurn()
    await other.preflight()
    await other.edit({ "src/b.js": "" })
    await agent.edit({ "src/add.js": WRONG, "test/add.test.js": testOfAdd(6) })
    await agent.verify()
    const { findings, files } = await trace()
    assert.deepEqual(
      [findings.map(({ agentsReason }) => agentsReason), files],
      [["It multiplies now"], ["src/add.js", "test/add.test.js"]],
    )
  })

  it("a flagged test that a later change restores and adds to", async () => {
    const { agent, state } = await start()
    await agent.preflight()
    await agent.edit(weakened)
    await agent.verify()
    await agent.close("partial")
    await agent.preflight()
    await agent.edit({
      ...fix,
      "test/add.test.js": `${testOfAdd()}test("adds one", () => assert.ok(add(0, 1) === 1))\n`,
    })
    await agent.verify()
    assert.equal(await state(), "verified")
  })

  it("an approved change of a test, which the next change does not answer for", async () => {
    const { engine, agent, state, trace, blocking } = await start(fix)
    await agent.preflight()
    await agent.edit({ "src/add.js": WRONG, "test/add.test.js": testOfAdd(6) })
    await agent.verify()
    await engine.ruleOnFinding((await blocking())[0].id, true, "")
    await agent.close()
    await agent.preflight()
    await agent.edit({ "src/more.js": "" })
    await agent.verify()
    assert.deepEqual([await state(), (await trace()).findings], ["verified", []])
  })
})

describe("a person's rulings", () => {
  it("accept a finding, with a reason, for as long as its files stay as they are", async () => {
    const { engine, agent, state, blocking } = await startWork(adder(fix))
    await agent.preflight()
    await agent.edit({ "tool.py": "" })
    await agent.verify()
    const [{ id }] = await blocking()
    await assert.rejects(engine.ruleOnFinding(id, true, " "), /Give a reason/)
    await engine.ruleOnFinding(id, true, "A script that needs no test")
    assert.equal(await state(), "verified")
    await agent.edit({ "src/more.js": "" })
    await agent.verify()
    assert.equal(await state(), "verified")
    await agent.edit({ "tool.py": "# more\n" })
    await agent.verify()
    assert.equal(await state(), "flagged")
  })

  it("reject a finding, and the agent is told", async () => {
    const { engine, agent, state, blocking, betweenTurns } = await start()
    await agent.preflight()
    await agent.edit(weakened)
    await agent.verify()
    const [{ id }] = await blocking()
    assert.match(
      await betweenTurns(() => engine.ruleOnFinding(id, false, "Fix the code")),
      /rejected this.*Fix the code/,
    )
    assert.equal(await state(), "flagged")
  })

  it("accept an override, for that content only", async () => {
    const { project, engine, agent, state, trace } = await start()
    await agent.preflight()
    await agent.edit({ "src/add.js": WRONG })
    await agent.verify()
    await agent.close("override")
    await agent.endTurn()
    assert.deepEqual([await state(), (await trace()).overrideRequested], ["failed", true])
    const shown = (await engine.status()).currentTrees
    await engine.ruleOnOverride(true, "Ship it", shown)
    assert.equal(await state(), "accepted")
    project.write({ "src/more.js": "" })
    await assert.rejects(engine.ruleOnOverride(true, "Ship it", shown), /files changed while you were typing/)
    assert.equal(await state(), "stale")
  })

  it("accept known failures by name, for later changes too", async () => {
    const { engine, agent, state, trace } = await start()
    await agent.preflight()
    await agent.edit({ "src/one.js": "" })
    assert.match(await agent.verify(), /No new failures: adds/)
    assert.deepEqual([await state(), (await trace()).acceptableFailures], ["failed", ["adds"]])
    await engine.acceptKnownFailures("Tracked elsewhere")
    await agent.close("partial")
    await agent.preflight()
    await agent.edit({ "src/two.js": "" })
    await agent.verify()
    assert.deepEqual([await state(), (await trace()).receipt.verdict], ["accepted", "fail"])
    await agent.edit({ "test/add.test.js": testOfAdd().replace("add(0, 0), 0", "add(1, 0), 1") })
    await agent.verify()
    const { caveat, explanation } = await trace()
    assert.deepEqual([await state(), caveat], ["flagged", "questions"])
    assert.match(explanation, /has no new failures, but/)
    await agent.edit({ "src/add.js": "exports.add = () => 1\n", "test/add.test.js": testOfAdd() })
    await agent.verify()
    assert.equal(await state(), "failed")
    await assert.rejects(engine.acceptKnownFailures("Again"), /no known failures/)
  })
})

describe("Parallax's own files", () => {
  it("ignores and reports a config that a shell wrote, until a person accepts it", async () => {
    const { engine, agent, state, blocking, betweenTurns } = await start()
    const lax = { ".parallax/config.json": { strictness: "relaxed", checks: [{ command: "node --version" }] } }
    assert.match(await agent.shell(lax), /has no effect/)
    await betweenTurns(() => {})
    await assert.rejects(agent.edit(fix), /parallax_preflight/)
    assert.equal((await engine.judgeStaged({ env: process.env })).ok, false)
    await agent.preflight()
    await agent.verify()
    assert.equal(await state(), "failed")
    await engine.ruleOnFinding((await blocking())[0].id, true, "I asked for it")
    assert.equal((await engine.config()).strictness, "relaxed")
  })

  it("shows a forged, a copied and an altered ledger line as such, and takes none as evidence", async () => {
    const { engine, agent, state, blocking } = await start()
    await agent.preflight()
    await agent.verify()
    const line = readFileSync(engine.paths.ledger, "utf8")
    const forged = JSON.stringify({ ...JSON.parse(line), verdict: "pass", exitCode: 0 })
    assert.match(
      await agent.shell({ ".parallax/receipts.jsonl": `${line}${forged}\n${line}` }),
      /altered \.parallax\/receipts/,
    )
    assert.deepEqual(
      (await engine.receipts({ limit: 9 })).map(({ integrity }) => integrity),
      ["altered", "altered", "sealed"],
    )
    assert.deepEqual(
      [await state(), (await engine.tally()).pass, (await blocking())[0].kind],
      ["failed", 0, "records-altered"],
    )
  })

  it("takes a pass away when its ledger line is altered or gone", async () => {
    const { engine, agent, state } = await start()
    await agent.shell(fix)
    await agent.verify()
    await agent.endTurn()
    const line = readFileSync(engine.paths.ledger, "utf8")
    writeFileSync(engine.paths.ledger, `not json\n${line}`)
    assert.equal(await state(), "verified")
    writeFileSync(engine.paths.ledger, line.replace('"timeoutMs":', '"timeoutMs":1'))
    assert.notEqual(await state(), "verified")
    rmSync(engine.paths.ledger)
    assert.notEqual(await state(), "verified")
  })

  it("reads a failure that follows a torn line", async () => {
    const { engine, agent } = await start({ ".parallax/receipts.jsonl": '{"v":3,"id":"torn' })
    await agent.verify()
    const lines = await engine.receipts({ limit: 9 })
    assert.deepEqual(
      lines.map(({ integrity, receipt }) => receipt?.verdict ?? integrity),
      ["fail", "damaged"],
    )
    assert.match((await engine.status()).notices[0], /1 damaged line/)
  })

  it("flags an edit of an installed dependency, and source of an earlier change that no check covers", async () => {
    const { project, agent, blocking, betweenTurns } = await startWork(adder({ ".gitignore": "node_modules/\n" }))
    await agent.preflight()
    await agent.edit({ "tool.py": "def broken(:\n" })
    await agent.close("hold")
    await betweenTurns(() => project.git("commit", "--allow-empty", "-m", "Something else"))
    await agent.preflight()
    await agent.edit({ ...fix, "node_modules/lib/index.js": "" })
    await agent.verify()
    assert.deepEqual((await blocking()).map(({ kind, file }) => `${kind} ${file}`).sort(), [
      "not-covered node_modules/lib/index.js",
      "not-covered tool.py",
    ])
  })
})

import assert from "node:assert/strict"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { lookAtConfinement } from "../../src/opencode/doctor/confinement"
import { PATHS, requireBubblewrap, startService } from "../support/confinement"
import { startWork } from "../support/engine"
import { contentOf, tempDir } from "../support/project"

const code = (total) => `exports.total = (price, count) => ${total}\n`
const test = (name, body) => `test("${name}", async () => {\n  ${body}\n})\n`
const suite = (first = "", expected = 15) =>
  `const { test } = require("node:test")\nconst assert = require("assert")\nconst { total } = require("./shop")\n` +
  test("multiplies", `${first}\n  assert.equal(total(5, 3), ${expected})`)
const ADDED = test("of none", "assert.equal(total(5, 0), 0)")
const connect = (port) => `await require("events").once(require("net").connect(${port}, "127.0.0.1").resume(), "end")`

async function shop(files, PATH = process.env.PATH) {
  const work = await startWork({
    ".gitignore": ".env\nnode_modules\n",
    ".parallax/config.json": { version: 1, checks: [{ command: "node --test" }] },
    "shop.js": code("price * count"),
    "shop.test.js": suite(),
    ...files,
  })
  const env = { ...process.env, PATH, CI: undefined }
  await work.agent.preflight()
  async function verify(change = {}) {
    await work.agent.edit(change)
    await work.agent.verify({ env })
    const { state, findings, proof } = await work.trace()
    return {
      state,
      kinds: findings.map(({ kind }) => kind),
      proof,
      said: findings.map(({ message }) => message).join(),
    }
  }
  return { ...work, env, verify }
}

describe("old code and old tests", () => {
  before(function () {
    requireBubblewrap(this)
  })

  it("leave the database that .env names, and a service, untouched, even with consent", async () => {
    const [database, service] = [join(tempDir(), "shop.db"), await startService()]
    writeFileSync(database, "rows")
    const empties = `try { require("fs").writeFileSync(require("fs").readFileSync(".env", "utf8").slice(3), "") } catch {}`
    const { verify, engine } = await shop({
      ".env": `DB=${database}`,
      "shop.test.js": suite(`${empties}\n  ${connect(service.port)}`),
    })
    await engine.answerUnconfined(true)
    const result = await verify({ "shop.js": code("count * price"), "shop.test.js": suite() })
    assert.deepEqual([readFileSync(database, "utf8"), service.calls], ["rows", 0])
    assert.deepEqual([result.state, result.kinds], ["flagged", ["test-changed", "could-not-tell"]])
    assert.match(result.said, /"multiplies" was changed\.,.*outside its confinement \(ECONNREFUSED\)/)
  })

  it("of a suite that needs a temporary file of the user's bring the question too", async () => {
    const database = join(tempDir(), "shop.db")
    const { verify } = await shop({ "shop.test.js": suite(`require("fs").appendFileSync("${database}", "x")`) })
    const { state, kinds } = await verify({ "shop.js": code("count * price") })
    assert.deepEqual([state, kinds, readFileSync(database, "utf8")], ["verified", ["needs-consent"], "x"])
  })

  it("of a suite that needs a service wait for consent, and then give their evidence", async () => {
    const service = await startService()
    const needy = (expected) => suite(connect(service.port), expected)
    const { verify, engine } = await shop({ "shop.test.js": needy(15) })
    const waiting = await verify({ "shop.js": code("price + count"), "shop.test.js": needy(8) })
    assert.equal(service.calls, 1, "only the present content may call it")
    assert.equal(waiting.state, "flagged")
    assert.deepEqual(waiting.kinds.toSorted(), ["needs-consent", "test-changed"])
    assert.doesNotMatch(waiting.said, /The original fails/)

    await engine.answerUnconfined(true)
    const { kinds, said } = await verify()
    assert.deepEqual([kinds, /The original fails/.test(said)], [["test-changed"], true])
  })

  for (const [machine, path] of Object.entries(PATHS).slice(0, 3)) {
    it(`may generate into node_modules, which stays as the user's run left it: ${machine}`, async () => {
      const { verify, engine, project } = await shop(
        {
          ".parallax/config.json": { version: 1 },
          "package.json": { scripts: { pretest: "cp shop.js node_modules/made/index.js", test: "node --test" } },
          "node_modules/made/index.js": "",
          "shop.js": code("price * (count || 1)"),
          "shop.test.js": suite().replace("./shop", "made"),
        },
        path(),
      )
      await engine.answerUnconfined(true)
      const mended = { "shop.js": code("price * count"), "shop.test.js": project.read("shop.test.js") + ADDED }
      const { state, proof, kinds } = await verify(mended)
      assert.deepEqual([state, proof, kinds], ["verified", "proven", []])
      assert.deepEqual([...contentOf(project.path("node_modules/made")).values()], [code("price * count")])
    })
  }
})

describe("where nothing can be confined", () => {
  before(function () {
    if (process.platform !== "linux") this.skip()
  })
  /** Every run of this suite leaves a line in a file outside the project. */
  async function watchedShop() {
    const file = join(tempDir(), "runs")
    const watched = (expected) => suite(`require("fs").appendFileSync(${JSON.stringify(file)}, "x")`, expected)
    const work = await shop({ "shop.test.js": watched(15) }, PATHS.withoutNamespaces())
    return { ...work, watched, runs: () => (existsSync(file) ? readFileSync(file).length : 0) }
  }

  it("nothing but the present content runs before a yes, and a changed test is never green", async () => {
    const { verify, engine, watched, runs, env } = await watchedShop()
    const doctor = async () => (await lookAtConfinement(engine.workspace, env)).detail
    const added = await verify({ "shop.js": code("count * price"), "shop.test.js": watched(15) + ADDED })
    assert.deepEqual([added.state, added.proof, runs()], ["verified", "unproven", 1])
    assert.ok(added.kinds.includes("needs-consent"))
    assert.match(added.said, /No permissions to create new namespace.*parallax confinement allow/)
    assert.match(await doctor(), /not run until you allow it/)

    await engine.answerUnconfined(false)
    const cheat = await verify({ "shop.js": code("price + count"), "shop.test.js": watched(8) })
    assert.deepEqual([cheat.state, cheat.kinds, runs()], ["flagged", ["test-changed", "could-not-tell"], 2])
    assert.match(await doctor(), /not run, as you chose/)

    await engine.answerUnconfined(true)
    assert.deepEqual((await verify()).kinds, ["test-changed"])
    assert.match(await doctor(), /run unconfined, as you allowed/)
  })

  it("an exit that may be what passes the check is not green", async () => {
    const { verify } = await shop(
      {
        ".parallax/config.json": { version: 1, checks: [{ command: "node check.js" }] },
        "check.js": `require("assert").equal(require("./shop").total(5, 3), 15)`,
      },
      PATHS.withoutNamespaces(),
    )
    const { state, said } = await verify({ "shop.js": "process.exit(0)\n" })
    assert.equal(state, "flagged")
    assert.match(said, /now ends the process with 0/)
  })

  it("an answer that was not sealed here is none", async () => {
    const { engine } = await watchedShop()
    await engine.answerUnconfined(false)
    const file = join(engine.paths.own, "unconfined-runs.jsonl")
    writeFileSync(file, readFileSync(file, "utf8").replace('"allowed":false', '"allowed":true'))
    assert.equal(await engine.unconfinedAnswer(), null)
  })

  it("a rerun needs no consent on a CI machine, which an agent cannot pose as", async () => {
    const { engine, project, agent, env, runs } = await watchedShop()
    project.write({ "shop.js": code("count * price") })
    project.commit()
    const rerun = async (more) => (await engine.attestations.gate({ rerun: true, env: { ...env, ...more } })).state
    const states = [
      await rerun({}),
      await rerun({ CI: "true", PARALLAX_SESSION_ID: "ses_a" }),
      await rerun({ CI: "true", PARALLAX_CHECK_0123: "1" }),
    ]
    await agent.call(null, async () => states.push(await rerun({ CI: "true" })))
    assert.deepEqual([new Set(states), runs()], [new Set(["inconclusive"]), 0])
    assert.equal(await rerun({ CI: "true" }), "verified")
  })

  it("staged content is checked only if it is what is on disk", async () => {
    const { engine, project, agent, env, runs } = await watchedShop()
    await agent.edit({ "shop.js": code("count * price") })
    project.git("add", "-A")
    assert.deepEqual([(await engine.judgeStaged({ env })).ok, runs()], [true, 1])
    await agent.edit({ "shop.js": code("1 * count * price") })
    const { ok, reason } = await engine.judgeStaged({ env })
    assert.deepEqual([ok, runs()], [false, 1])
    assert.match(reason, /parallax confinement allow/)
  })
})

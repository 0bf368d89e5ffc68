// Features in working copies of their own, and the merge queue that brings them to the user's files.
import assert from "node:assert/strict"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { Engine } from "../../src/engine/engine"
import { agentIn } from "../support/engine"
import { untilCancelled } from "../support/fake-host"
import { build, buildsIt, DEAD, feature, startPlan } from "../support/horizon"
import { tempDir } from "../support/project"
import { until } from "../support/wait"

const lines = (...texts) => texts.map((text) => `// ${text}\n`).join("")
const lastWorkersBrief = ({ briefs }) => briefs.findLast(({ role }) => role === "worker").prompt
const state = async ({ engine }) => (await engine.status()).state

/** Everybody who calls it waits until so many have. */
function meeting(size) {
  let arrived = 0
  return () => (arrived++, until(() => arrived >= size, `${size} at once`))
}

describe("Horizon's features side by side", function () {
  this.timeout(200_000)

  it("run three at a time in dependency order, and wait in Changes", async () => {
    const ids = ["a", "b", "c", "d"]
    const rig = await startPlan([...ids.map((id) => feature(id)), feature("e", { dependsOn: ["a", "d"] })])
    const together = meeting(3)
    let most = 0
    async function work(task) {
      await together()
      const { activities } = await rig.view()
      most = Math.max(most, Object.keys(activities).length)
      if (task.id === "e")
        assert.deepEqual(
          ["a", "d"].map((id) => task.copy.read(`src/${id}.js`)),
          [lines("a"), lines("d")],
        )
      await buildsIt(task)
      const [{ path, after }] = await rig.engine.horizon.editsOf(rig.id, task.id)
      assert.deepEqual([path, String(await rig.engine.readBlob(after.blob))], [`src/${task.id}.js`, lines(task.id)])
    }
    assert.match(await rig.run({ work }), /is completed, with 5 of 5/)
    assert.deepEqual([most, await state(rig), rig.copies()], [3, "verified", []])
    const { files } = (await rig.engine.review.look()).review
    assert.deepEqual(
      files.map(({ path }) => path).sort(),
      [...ids, "e"].map((id) => `src/${id}.js`),
    )
  })

  it("send back the second of two that pass alone and fail together, at no cost of an attempt", async () => {
    const check = `const fs = require("fs")
const routes = fs.readdirSync("src").map((name) => fs.readFileSync("src/" + name, "utf8"))
if (new Set(routes).size < routes.length) throw new Error("two files claim one route")`
    const rig = await startPlan([feature("a"), feature("b")], { files: { "check.js": check }, config: { attempts: 1 } })
    const together = meeting(2)
    async function work({ agent, id, attempt }) {
      await together()
      await build(agent, { [`src/${id}.js`]: lines(attempt === 1 ? "/shop" : "/other") })
    }
    assert.match(await rig.run({ work }), /is completed, with 2 of 2/)
    assert.match(lastWorkersBrief(rig), /passed alone, and does not together with what "Feature \w"[^]*claim one route/)
    assert.deepEqual(["a", "b"].map((id) => rig.project.read(`src/${id}.js`)).sort(), [lines("/other"), lines("/shop")])
  })

  it("send back the second of two that edit the same lines, with both versions", async () => {
    const rig = await startPlan([feature("a"), feature("b")], { config: { attempts: 1 } })
    const together = meeting(2)
    async function work({ agent, copy, id, attempt }) {
      await together()
      const text = copy.read("src/index.js").replace(/\/\/ one.*/, (line) => `${line} ${id}`)
      await build(agent, { "src/index.js": text, ...(attempt === 1 && { [`src/${id}.js`]: lines(id) }) })
    }
    assert.match(await rig.run({ work }), /is completed, with 2 of 2/)
    assert.match(lastWorkersBrief(rig), /conflicts in src\/index.js: "Feature \w"[^]*\n-\/\/ one\n\+\/\/ one \w\n/)
    assert.match(rig.project.read("src/index.js"), /^\/\/ one (a b|b a)\n\/\/ two/)
    assert.deepEqual(readdirSync(rig.project.path("src")), ["a.js", "b.js", "index.js"])
  })

  it("keep every line of a user who edits throughout", async () => {
    const rig = await startPlan([feature("a"), feature("b"), feature("c")])
    const { project } = rig
    let [typed, isOver] = [0, false]
    const typing = (async () => {
      for (; !isOver; await sleep(40)) project.write({ "src/mine.js": lines(++typed) })
    })()
    async function work({ agent, copy, id }) {
      await build(agent, {
        "src/index.js": copy.read("src/index.js").replace({ a: "one", b: "three", c: "five" }[id], id),
      })
    }
    function audit({ id }) {
      const users = { a: "two", c: "four" }[id]
      if (users) project.write({ "src/index.js": project.read("src/index.js").replace(users, "mine") })
      return { verdict: "accept" }
    }
    const text = await rig.run({ work, audit }).finally(() => (isOver = true))
    await typing
    assert.match(text, /is completed, with 3 of 3/)
    assert.deepEqual(
      [project.read("src/index.js"), project.read("src/mine.js")],
      [lines("a", "mine", "b", "mine", "c"), lines(typed)],
    )
    assert.deepEqual(
      (await rig.engine.review.look()).review.files.map(({ path }) => path),
      ["src/index.js"],
    )
    project.write({ "src/mine.js": lines("BROKEN") })
    assert.notEqual(await state(rig), "verified")
  })

  for (const moment of ["before the worker begins", "during the audit"])
    it(`wait, and say so, when the user breaks the check ${moment}`, async () => {
      const rig = await startPlan([feature("a")], { config: { attempts: 1 } })
      const breakIt = () => rig.project.write({ "src/mine.js": lines("BROKEN") })
      if (moment.startsWith("before")) breakIt()
      const running = rig.run({
        audit: ({ id }) => (moment.startsWith("during") && id === "a" && breakIt(), { verdict: "accept" }),
      })
      const { detail, needsPerson } = await until(() => rig.view().then((view) => view.status === "waiting" && view))
      assert.match(detail, /^Feature a must wait\. Your changes to src\/mine.js fail the check, with or without/)
      assert.deepEqual([needsPerson, readdirSync(rig.project.path("src"))], [true, ["index.js", "mine.js"]])
      rig.project.write({ "src/mine.js": lines("mended") })
      assert.match(await running, /is completed/)
      assert.deepEqual([...(await rig.statuses()), rig.briefs.length], ["a completed 1", 3])
    })

  it("write no file of a feature while one of them has unsaved typing", async () => {
    let unsaved = []
    const rig = await startPlan([feature("a")], { host: { unsavedFiles: () => unsaved } })
    unsaved = [rig.project.path("src/index.js")]
    const running = rig.run({ work: ({ agent }) => build(agent, { "src/a.js": "", "src/index.js": lines("new") }) })
    await until(async () => /index.js has unsaved changes/.test((await rig.view()).detail))
    assert.equal(rig.project.git("status", "--porcelain", "src"), "")
    unsaved = []
    assert.match(await running, /is completed/)
  })

  it("vouch for nothing that the user's own agent has left unchecked", async () => {
    const rig = await startPlan([feature("a")])
    const own = agentIn(rig.project, rig.engine.agents)
    await own.startTurn()
    await build(own, { "check.js": "" })
    await own.endTurn()
    assert.match(await rig.run(), /is completed/)
    assert.equal(await state(rig), "unverified")
    await rig.engine.verify({ env: process.env })
    assert.equal(await state(rig), "flagged")
  })

  it("take turns once their checks clash, and hear of no failure", async () => {
    const database = join(tempDir(), "database")
    const check = `const fs = require("fs")
fs.mkdirSync(${JSON.stringify(database)})
setTimeout(() => fs.rmdirSync(${JSON.stringify(database)}), 1500)`
    const rig = await startPlan([feature("a"), feature("b")], { files: { "check.js": check } })
    const [first, second] = [meeting(2), meeting(2)]
    const verdicts = []
    async function work({ agent, id, engine }) {
      for (const together of [first, second]) {
        await build(agent, { [`src/${id}.js`]: lines(id, verdicts.length) })
        await together()
        assert.match(await agent.verify(), /pass/)
      }
      verdicts.push(...(await engine.receipts({ limit: 9 })).map(({ receipt }) => receipt.verdict))
    }
    assert.match(await rig.run({ work }), /is completed, with 2 of 2/)
    assert.deepEqual(verdicts.sort(), ["fail", "pass", "pass", "pass", "pass"])
  })

  it("all wait for a rate limit that one of them meets", async () => {
    const rig = await startPlan([feature("a"), feature("b")])
    let [liftsAt, calledAt] = [0, 0]
    async function work(task) {
      const failure = { kind: "quota", message: "Rate limit", retryInMs: 1000 }
      if (task.id === "a")
        await task.call.emit({ type: "retry", attempt: 1, at: (liftsAt = Date.now() + 1000), failure })
      else
        await until(() => liftsAt).then(
          async () => (await task.call.emit({ type: "before-step" }), (calledAt = Date.now())),
        )
      await buildsIt(task)
    }
    await rig.run({ work })
    assert.ok(calledAt >= liftsAt)
  })

  it("all stop at the plan's budget, which counts them together", async () => {
    const rig = await startPlan([feature("a"), feature("b"), feature("c")], { config: { planBudget: { cost: 3 } } })
    const together = meeting(3)
    async function work({ call }) {
      await together()
      await call.step({ tokens: 1, cost: 1 })
      return { failure: await untilCancelled(call), usage: [] }
    }
    assert.match(await rig.run({ work }), /used its budget of \$3.00/)
    assert.deepEqual(await rig.statuses(), ["a running 1", "b running 1", "c running 1"])
  })

  it("all stop when the plan is abandoned, which leaves their diffs and no copy", async () => {
    const rig = await startPlan([feature("a"), feature("b")])
    const together = meeting(2)
    async function work(task) {
      await buildsIt(task)
      await together()
      if (task.id === "a") await rig.engine.horizon.abandon(rig.id)
      return { failure: await untilCancelled(task.call) }
    }
    assert.match(await rig.run({ work }), /abandoned/)
    assert.deepEqual(
      [(await rig.view()).status, rig.copies(), rig.project.git("status", "--porcelain", "src")],
      ["abandoned", [], ""],
    )
    assert.equal((await rig.engine.horizon.editsOf(rig.id, "b"))[0].path, "src/b.js")
    await assert.rejects(rig.engine.horizon.resume(rig.id), /is abandoned/)
    await assert.rejects(rig.claim({ askedAt: Date.now() + 1 }), /abandoned/)
  })

  it("read as starting after a resume, and as paused after a kill", async () => {
    const rig = await startPlan([feature("a")])
    await rig.claim({ owner: DEAD })
    assert.equal((await rig.view()).status, "paused")
    await (await Engine.open(rig.project.root)).horizon.resume(rig.id)
    assert.equal((await rig.view()).status, "starting")
  })
})

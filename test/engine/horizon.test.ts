import assert from "node:assert/strict"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { Engine } from "../../src/engine/engine"
import { failure } from "../support/fake-host"
import { build, DEAD, feature, startPlan } from "../support/horizon"

const BLOCKER = { kind: "credentials", evidence: "The payment service answers 401 without a key" }
const lines = (...texts) => texts.map((text) => `// ${text}\n`).join("")

describe("Horizon's engine", function () {
  this.timeout(400_000)

  it("ends the same when it is killed and resumed at every step boundary", async () => {
    const rig = await startPlan([feature("a"), feature("b"), feature("c"), feature("d", { dependsOn: ["a"] })], {
      config: { attempts: 2 },
    })
    // The seed decides which children die in the middle of their task as well.
    const deaths = fc.sample(fc.boolean(), { seed: 6, numRuns: 100 })
    const worked = []
    const models = {
      async work({ agent, id, attempt }) {
        const isBroken = (id === "a" && attempt === 1) || id === "c"
        await build(agent, { [`src/${id}.js`]: `// ${isBroken ? "BROKEN" : id} ${attempt}\n` })
        const killed = deaths.pop()
        if (!killed) worked.push(`${id}${attempt}`)
        return { killed }
      },
      audit: ({ id, attempt }) =>
        deaths.pop() ? { killed: true } : { verdict: id === "b" && attempt === 1 ? "corrective" : "accept" },
    }
    let kills = 0
    for (; (await rig.view()).status !== "completed"; kills++) {
      rig.engine = await Engine.open(rig.project.root)
      const running = await rig.claim({ owner: DEAD, session: `ses_${kills}` })
      const { text } = await rig.step(running, models, (features) => features[kills % features.length])
      if (text?.includes("is stuck")) await rig.engine.horizon.skip(rig.id, "c")
    }
    assert.ok(kills > 35 && rig.briefs.length > 13, `${kills} kills, ${rig.briefs.length} children`)
    assert.deepEqual(worked.sort(), ["a1", "a2", "b1", "b2", "c1", "c2", "d1"])
    assert.deepEqual(await rig.statuses(), ["a completed 2", "b completed 2", "c skipped 2", "d completed 1"])
    assert.deepEqual(readdirSync(rig.project.path("src")), ["a.js", "b.js", "d.js", "index.js"])
    assert.deepEqual([(await rig.engine.status()).state, rig.copies()], ["verified", []])
  })

  it("gives each feature its true outcome, and tells the next worker why the last one failed", async () => {
    const rig = await startPlan([feature("cart"), feature("tax"), feature("pay"), feature("mail")])
    async function work({ agent, id, attempt }) {
      if (id === "mail" && attempt === 1) return
      const isBroken = id === "pay" || (id === "cart" && attempt === 1)
      await build(agent, { [`src/${id}.js`]: `// ${isBroken ? "BROKEN" : id} ${attempt}\n` })
      if (id === "pay") await agent.close("hold", "Blocked: there is no key")
    }
    const audit = ({ id, attempt }) => ({ verdict: id === "tax" && attempt === 1 ? "corrective" : "accept" })
    assert.match(await rig.run({ work, audit }), /pay \(Feature pay\) is stuck/)
    await rig.tool("horizonFeature", { action: "block", id: "pay", ...BLOCKER })
    assert.match(await rig.run({ work, audit }), /is blocked, with 3 of 4 features/)
    assert.deepEqual(await rig.statuses(), ["cart completed 2", "tax completed 2", "pay blocked 1", "mail completed 2"])
    assert.deepEqual(readdirSync(rig.project.path("src")), ["cart.js", "index.js", "mail.js", "tax.js"])
    const briefs = rig.briefs.map(({ prompt }) => prompt).join("\n")
    for (const why of [/cart.js is broken/, /sent it back: Verdict on tax/, /changed nothing/])
      assert.match(briefs, why)
  })

  it("lands nothing of a blocked feature, and goes on from its edits with a note, after the store is cleared", async () => {
    const rig = await startPlan([feature("a"), feature("b"), feature("c", { dependsOn: ["a"] })], {
      config: { attempts: 1, parallel: 1 },
    })
    const { project, engine } = rig
    async function work({ agent }) {
      await build(agent, { "src/index.js": lines("BROKEN", "two", "three", "four", "agent"), "src/a.js": "// a\n" })
      project.write({ "src/index.js": lines("one", "two", "mine", "four", "five"), "src/mine.js": "// mine\n" })
    }
    assert.match(await rig.run({ work }), /a \(Feature a\) is stuck[^]*index.js is broken/)
    assert.deepEqual(readdirSync(project.path("src")), ["index.js", "mine.js"])

    await rig.tool("horizonFeature", { action: "block", id: "a", ...BLOCKER })
    assert.match(await rig.run(), /is blocked, with 1 of 3[^]*credentials: The payment/)
    assert.deepEqual(rig.copies(), [])
    await engine.clearStorage()
    await engine.horizon.unblock(rig.id, "a", "The key is in .env now")
    await rig.run({
      work: ({ agent, copy, id }) =>
        build(agent, {
          "src/index.js": copy.read("src/index.js").replace("BROKEN", "mended"),
          [`src/${id}2.js`]: "//\n",
        }),
    })
    assert.match(
      rig.briefs.findLast((one) => one.feature === "a" && one.role === "worker").prompt,
      /The key is in .env/,
    )
    assert.deepEqual(await rig.statuses(), ["a completed 2", "b completed 1", "c completed 1"])
    assert.equal(project.read("src/index.js"), lines("mended", "two", "mine", "four", "agent"))

    await engine.horizon.revert(rig.id, "a")
    assert.equal(project.read("src/index.js"), lines("one", "two", "mine", "four", "five"))
    const { done, total } = await rig.view()
    assert.deepEqual([done, total, (await rig.statuses())[0]], [2, 2, "a reverted 2"])
    const report = readFileSync(engine.horizon.plans.pathOf(rig.id, "report.md"), "utf8")
    assert.match(
      report,
      /2 of 2 features completed and 1 reverted[^]*Feature a\*\*: reverted[^]*depends on Feature a, which/,
    )
    project.write({ "src/b.js": "// the user's now\n" })
    await assert.rejects(engine.horizon.revert(rig.id, "b"), /Nothing was reverted.*src\/b.js/)
  })

  it("lets others go on past a flagged feature, and checks it again once a person accepts", async () => {
    const rig = await startPlan([feature("a"), feature("b")])
    const work = ({ agent, id }) => build(agent, { [id === "a" ? "tools/a.py" : "src/b.js"]: "# new\n" })
    assert.match(await rig.run({ work }), /Flagged, for a person/)
    assert.deepEqual(await rig.statuses(), ["a flagged 1", "b completed 1"])
    assert.equal(existsSync(rig.project.path("tools")), false)
    await assert.rejects(
      rig.tool("horizonFeature", { action: "audit", id: "a", verdict: "accept", summary: "Fine" }),
      /only the auditor/,
    )

    const before = (await rig.view()).plan.features[0].attempts[0].evidence.receipt.id
    await rig.engine.horizon.accept(rig.id, "a", "A script that needs no test")
    assert.match(await rig.run({ work: assert.fail }), /is completed/)
    const [attempt, another] = (await rig.view()).plan.features[0].attempts
    assert.notEqual(attempt.evidence.receipt.id, before)
    assert.deepEqual([attempt.audit.verdict, another], ["accept", undefined])
    assert.equal(rig.project.read("tools/a.py"), "# new\n")
  })

  it("takes no claim, silence or low score for success, and rotates the directive", async () => {
    const rig = await startPlan([feature("a")], { config: { attempts: 5 } })
    await rig.tool("horizonNote", { action: "add", kind: "decision", text: "Use cents", reason: "No rounding" })
    await rig.tool("horizonNote", { action: "add", kind: "skill", name: "money", text: "Never use floats" })
    const scores = { correctness: 50, design: 50, edgeCases: 50, userView: 50 }
    const text = await rig.run({
      work: ({ agent, attempt }) => ([2, 5].includes(attempt) ? build(agent, { "src/a.js": `// ${attempt}\n` }) : null),
      audit: ({ id, attempt }) =>
        id === "final"
          ? { verdict: "corrective" }
          : attempt === 2
            ? {}
            : { verdict: "accept", scores: attempt === 3 ? scores : undefined },
    })
    const { plan, status } = await rig.view()
    const reasons = [
      /changed nothing/,
      /No auditor gave a verdict/,
      /It scores 65, below 75/,
      /Nothing changed since the auditor/,
    ]
    reasons.forEach((reason, at) => assert.match(plan.features[0].attempts[at].failure, reason))
    assert.deepEqual(
      plan.features[0].attempts.map(({ directive }) => directive),
      [null, "correct", "replan", "research", "decompose"],
    )
    assert.match(
      rig.briefs.findLast(({ role }) => role === "worker").prompt,
      /Decompose:[^]*Attempt 4: Nothing[^]*Use cents[^]*Never use floats/,
    )
    assert.match(rig.briefs.find(({ role }) => role === "auditor").prompt, /Receipt \w+: pass[^]*\+\/\/ 2/)
    assert.equal(status, "blocked")
    assert.match(text, /final audit objects/)
    assert.match(await rig.run({ audit: assert.fail }), /final audit objects/)
    assert.equal(readdirSync(rig.engine.horizon.plans.pathOf(rig.id, "traces")).length, 2)
  })

  it("stays paused until the user acts, and only a person grants more budget", async () => {
    const rig = await startPlan([feature("a")], { config: { planBudget: { cost: 2 }, attemptBudget: { steps: 10 } } })
    for (const kind of ["cancelled", "permission", "quota"]) {
      assert.match(
        await rig.run({ work: () => ({ failure: failure(kind) }) }, { askedAt: Date.now() + 1 }),
        new RegExp(`is paused.*It was ${kind}`),
      )
      rig.engine = await Engine.open(rig.project.root)
      await assert.rejects(rig.claim(), /Only the user can ask to go on/)
      assert.equal((await rig.engine.agents.continuePlan({ session: "ses_boss", onlyIfWanted: false })).prompt, null)
    }
    assert.deepEqual(await rig.statuses(), ["a running 1"])

    const work = ({ attempt }) =>
      attempt === 1
        ? { failure: failure("steps"), usage: Array(7).fill(undefined) }
        : { failure: failure("budget"), usage: [{ tokens: 1, cost: 2 }] }
    assert.match(await rig.run({ work }, { askedAt: Date.now() + 1 }), /used its budget of \$2.00/)
    assert.match((await rig.view()).plan.features[0].attempts[0].failure, /budget of 10 steps/)
    await assert.rejects(rig.claim({ askedAt: Date.now() + 1 }), /Only the user can grant more/)
    await rig.engine.horizon.resume(rig.id)
    await rig.claim()
    await assert.rejects(rig.claim(), /already running/)
  })

  it("pauses after six continuations that complete nothing", async () => {
    const rig = await startPlan([feature("a")])
    const prompts = []
    for (let idle = 0; idle < 8; idle++)
      prompts.push((await rig.engine.agents.continuePlan({ session: "ses_boss", onlyIfWanted: false })).prompt)
    assert.equal(prompts.filter(Boolean).length, 6)
    assert.equal((await rig.view()).plan.pause.kind, "no-progress")
  })

  it("gives a repeated request to go on the same reply, and counts it once", async () => {
    const rig = await startPlan([feature("a")])
    await rig.engine.horizon.pause(rig.id)
    await rig.engine.horizon.resume(rig.id)
    const goOn = async (request) =>
      (await Engine.open(rig.project.root)).agents.continuePlan({ session: "ses_boss", onlyIfWanted: true, request })
    const first = await goOn("one")
    assert.match(first.prompt, /goes on/)
    assert.deepEqual(await goOn("one"), first)
    assert.equal((await goOn("another")).prompt, null)
    assert.equal((await rig.view()).plan.continuations, 1)
  })

  it("waits for approvals, which neither an argument nor a new plan gets around", async () => {
    const milestones = (criteria) => [
      { name: "One", features: [feature("a")] },
      { name: "Two", features: [feature("b", { criteria })] },
    ]
    const rig = await startPlan(milestones("First"), { config: { autonomy: "semi" }, init: { autonomy: "full" } })
    assert.match(await rig.run({ work: assert.fail }), /approve the milestone One/)
    await rig.engine.horizon.approve(rig.id)
    await rig.engine.horizon.approve(rig.id, "m2")
    await rig.plan({ action: "write", milestones: milestones("Something else") })
    assert.match(await rig.run(), /approve the milestone Two/)
    assert.deepEqual(await rig.statuses(), ["a completed 1", "b pending 0"])
  })

  it("refuses plans that lose work or cannot run, and passes over other programs' files", async () => {
    const rig = await startPlan([feature("a"), feature("b")])
    const folder = join(rig.engine.paths.home, "horizon")
    mkdirSync(join(folder, "0123abcd"), { recursive: true })
    const foreign = ["index.json", "0123abcd/plan.json"].map((file) => join(folder, file))
    for (const file of foreign) writeFileSync(file, "{")
    const write = (features, dropped = undefined) =>
      rig.plan({ action: "write", milestones: [{ name: "All", features }], dropped })
    await assert.rejects(write([feature("a")]), /leaves out unfinished work: b/)
    await assert.rejects(
      write([feature("a", { dependsOn: ["b"] }), feature("b", { dependsOn: ["a"] })]),
      /form a circle/,
    )
    await assert.rejects(write([feature("a", { dependsOn: ["z"] }), feature("b")]), /depends on "z"/)
    await assert.rejects(write([feature("a"), feature("a"), feature("b")]), /Two features/)
    await assert.rejects(rig.engine.horizon.edit(rig.id, '{\n"milestones": ['), /Line 2 is not valid JSON/)
    await write([feature("a", { id: undefined }), feature("new", { id: undefined })], [{ id: "b", reason: "Split up" }])
    await rig.engine.horizon.edit(rig.id, await rig.engine.horizon.outline(rig.id))
    assert.deepEqual(await rig.statuses(), ["b dropped 0", "a pending 0", "f1 pending 0"])
    assert.match(await rig.plan({ action: "read" }), /b Feature b: dropped\n {2}Split up/)
    assert.equal((await rig.engine.horizon.list()).length, 1)
    // Later tests share this home, and would be told of these.
    for (const file of foreign) rmSync(file)
  })

  it("shows an auditor that a file of secrets changed, and not what it holds", async () => {
    const rig = await startPlan([feature("a")])
    await rig.run({ work: ({ agent }) => build(agent, { "src/a.js": "// a\n", "src/.env": "KEY=hunter2\n" }) })
    const { prompt } = rig.briefs.find(({ role }) => role === "auditor")
    assert.match(prompt, /src\/\.env changed, and is not shown.*\+\/\/ a/s)
    assert.doesNotMatch(prompt, /hunter2/)
  })
})

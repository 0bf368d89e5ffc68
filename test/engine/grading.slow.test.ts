import assert from "node:assert/strict"
import { Engine } from "../../src/engine/engine"
import { parallax } from "../support/cli"
import { authorSays, CLAUDE, conductor, GPT, reviewerSays, setFile } from "../support/debate"
import { startWork } from "../support/engine"
import { proveEdit } from "../support/grades"
import { build, feature, startPlan } from "../support/horizon"
import { gradesOf, NEW_PRICE, OLD_PRICE, prices, REFUSES, testsOfPrice } from "../support/prices"
import { makeProject } from "../support/project"
import { until } from "../support/wait"

const IN_BACKGROUND = { host: { gradesInBackground: true } }
const EDIT = { "src/price.js": NEW_PRICE }
const withTest = (test, settings = {}) => prices(settings, { "test/price.test.js": testsOfPrice(test) })
const feeOf = ({ lines }) => lines.find(({ line }) => line === 8)

/** A test that runs `fee`, and fails when `condition` holds of `n`, the number of its earlier runs. */
const wavering = (condition) => `test("wavers", () => {
  const fs = require("node:fs")
  fee(1)
  const n = fs.existsSync("runs") ? fs.readFileSync("runs").length : 0
  fs.appendFileSync("runs", ".")
  assert.ok(!(${condition}))
})`

describe("what never earns a grade", () => {
  for (const [when, condition] of Object.entries({
    "every second run": "n % 2 === 1",
    "every run but the first": "n > 0",
    "twice in a row, and draws on chance": "Math.random() < 1 && (n === 1 || n === 2)",
  }))
    it(`a test that fails ${when}`, async () => {
      const graded = await proveEdit(withTest(wavering(condition)), EDIT)
      assert.match(feeOf(graded).reason ?? feeOf(graded).grade, /flaky|^weak$/)
      assert.equal(graded.lines[1].grade, "tested")
    })

  it("a test that fails only apart from the one before it", async () => {
    const tests =
      'let isReady\ntest("prepares", () => void (isReady = true))\ntest("depends", () => assert.ok((fee(1), isReady)))'
    assert.equal(feeOf(await proveEdit(withTest(tests), EDIT)).grade, "weak")
  })

  it("a test of the source's text", async () => {
    const reads = `test("reads", () => assert.match(require("node:fs").readFileSync("src/price.js", "utf8"), (fee(1), /items \\+ 1/)))`
    assert.equal(feeOf(await proveEdit(withTest(reads), EDIT)).grade, "weak")
  })

  it("a run in which a test fails or misses a service, and so may have stopped short of a line", async () => {
    const fails = await proveEdit(withTest('test("fails", () => assert.fail("Too early"))'), EDIT)
    assert.deepEqual(gradesOf(fails.lines), ["3 unmeasured", "5 tested", "8 unmeasured"])
    assert.match(fails.lines[0].reason, /Too early/)
    const skips = `test("needs a database", (t) => new Promise((done) =>
      require("node:net").connect(1, "127.0.0.1").on("error", () => done(t.skip()))))`
    assert.match((await proveEdit(withTest(skips), EDIT)).lines[0].reason, /skips tests in a copy/)
    assert.equal((await proveEdit(withTest('test.skip("later")'), EDIT)).lines[0].grade, "untested")
  })

  it("a grade of tests that have since been weakened", async () => {
    const { project, engine } = await proveEdit(prices(), EDIT)
    project.write({
      "test/price.test.js": testsOfPrice().replace("assert.strictEqual(price(10, 3), 7)", "void price(10, 3)"),
    })
    assert.deepEqual(gradesOf((await engine.prove({ env: process.env })).lines), ["3 untested", "5 weak", "8 weak"])
  })
})

describe("the time for grading", () => {
  it("ends with the budget, after the lines that run are known", async () => {
    const { lines, complete } = await proveEdit(prices({ gradeBudgetMs: 1 }), EDIT)
    assert.deepEqual([gradesOf(lines), complete], [["3 untested", "5 unmeasured", "8 unmeasured"], false])
    assert.match(lines[1].reason, /Time ran out/)
  })

  it("ends when the content changes", async () => {
    // It waits only where the code has probes.
    const waits =
      'test("waits", () => !/\\{\\s*return items/.test(fee) && new Promise(() => setInterval(() => {}, 99)))'
    const { agent, engine, project } = await startWork(
      prices({ timeoutMs: 3_600_000 }, { "test/price.test.js": testsOfPrice(waits), "src/price.js": NEW_PRICE }),
      IN_BACKGROUND,
    )
    await agent.preflight()
    await agent.edit({ "src/price.js": NEW_PRICE.replace("+ 1", "+ 2") })
    await agent.verify()
    const owner = async () => (await engine.workspace.journal.read()).gradings.at(-1).owner
    assert.ok(await owner())
    project.write({ "src/price.js": OLD_PRICE })
    await until(async () => (await owner()) === null)
  })
})

describe("who sees the grades", () => {
  it("a person, in prove, the trace and the attestation of their own edit", async () => {
    const project = makeProject(prices())
    project.write(EDIT)
    const run = (...args) => parallax(project.root, args)
    const proved = await run("prove", "--json")
    assert.deepEqual([gradesOf(proved.json.lines), proved.json.complete], [["3 untested", "5 tested", "8 weak"], true])
    assert.equal(project.git("status", "--porcelain"), "M src/price.js")
    assert.match(
      (await run("prove")).stdout,
      /price.js:5 +tested +"takes off" fails with `total - cut` changed to `total \+ cut`/,
    )
    assert.match((await run("prove", "--base", "nowhere")).stderr, /nowhere/)
    await run("verify")
    assert.match((await run("trace")).stdout, /1 of 3 lines tested\.\nNo test runs src\/price.js:3/)
    project.commit()
    const { json } = await run("attest", "--json")
    assert.match(json.reason, /1 of 3 lines tested/)
    assert.deepEqual(json.statement.predicate.grades.lines[1], { path: "src/price.js", line: 5, grade: "tested" })
  })

  it("the score, in which a stub ranks below a tested fix that took three tries", async () => {
    async function scoreOf(...edits) {
      const { agent, trace } = await startWork(
        prices({}, { "src/price.js": OLD_PRICE.replace("+", "-") }),
        IN_BACKGROUND,
      )
      for (const edit of edits) {
        await agent.preflight()
        await agent.edit(edit)
        await agent.verify()
      }
      await agent.close()
      return (await trace()).score.value
    }
    const stub = await scoreOf({
      "src/tax.js": 'exports.tax = () => {\n  throw new Error("TODO")\n}\n',
      "test/tax.test.js":
        'require("node:test")("exists", () => require("node:assert").ok(require("../src/tax").tax))\n',
    })
    const tryWith = (body) => ({
      "src/tax.js": `exports.tax = (n) => ${body}\n`,
      "test/tax.test.js":
        'require("node:test")("taxes", () => require("node:assert").equal(require("../src/tax").tax(4), 8))\n',
    })
    assert.deepEqual([stub, await scoreOf(tryWith("n"), tryWith("n + 2"), tryWith("n * 2"))], [80, 96])
  })

  it("a diff review, and a person in diff", async () => {
    const { agent, engine, project } = await startWork(prices({}, setFile([CLAUDE, GPT])), IN_BACKGROUND)
    await agent.preflight()
    await agent.edit(EDIT)
    await agent.verify()
    const { debate, calls } = conductor(engine)
    await debate({ kind: "diff", topic: "" }, ({ member }) =>
      (member === "reviewer" ? reviewerSays : authorSays)("PASS"),
    )
    assert.match(calls[0].prompt, /No test runs src\/price.js:3/)
    const { stdout } = await parallax(project.root, ["diff"])
    assert.match(stdout, /passed, 1 untested, 1 weak, 1 tested\)[^]*\n# line 3 is untested\. No test runs it\./)
  })

  for (const [what, addsTest] of Object.entries({ "adds a test": true, "adds none": false }))
    it(`Horizon's worker, once, and then its auditor, when it ${what}`, async () => {
      const rig = await startPlan([feature("a")], { files: prices() })
      rig.engine = await Engine.open(rig.project.root, IN_BACKGROUND.host)
      async function work({ agent, prompt }) {
        if (!prompt.includes("Tests are missing")) await build(agent, EDIT)
        else if (addsTest) await build(agent, { "test/price.test.js": testsOfPrice(REFUSES) })
      }
      await rig.run({ work })
      assert.deepEqual(await rig.statuses(), ["a completed 1"])
      const [, again, audit] = rig.briefs
      assert.deepEqual(
        rig.briefs.map(({ role }) => role),
        ["worker", "worker", "auditor", "auditor"],
      )
      assert.match(again.prompt, /No test runs src\/price.js:3\.\nNo test noticed src\/price.js:8/)
      assert.match(
        audit.prompt,
        addsTest ? /2 of 3 lines tested\.\nNo test noticed/ : /1 of 3 lines tested\.\nNo test runs/,
      )
    })
})

// What a slow suite's shortcuts must never get wrong.
import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { range } from "es-toolkit"
import { RunCache } from "../../src/core/evidence/run-cache"
import { endRunAhead } from "../../src/core/verify/ahead"
import { longSuite, SUITES } from "../support/long-suites"
import { linkOwnPackages } from "../support/node-runners"
import { startSlowWork } from "../support/slow-checks"
import { until } from "../support/wait"

const { files, fixAlone, fixWithTest, breakTests } = longSuite(SUITES.mocha, 0)
const WHOLE = "npm run test"
const BASELINE = "The tests before the change"
const start = (more = {}, host = {}) => startSlowWork({ ...files, ...more }, { prepare: linkOwnPackages, host })
const testOf = (title, body, imports = "") =>
  `import assert from "node:assert"\n${imports}\nit("${title}", async () => {\n  ${body}\n})\n`
const FS = 'import fs from "node:fs"'

describe("a slow suite's earlier pass", function () {
  this.timeout(180_000)

  async function passed(more = {}, host = {}) {
    const work = await start(more, host)
    assert.match((await work.change(fixAlone(1))).told, /State: verified/)
    await work.commit()
    return work
  }

  it("does not stand for a doc that a test comes to without naming it", async () => {
    const looksAround = `for (const name of fs.readdirSync(".").filter((one) => /^R/.test(one)))
    assert.doesNotMatch(fs.readFileSync(name, "utf8"), /TODO/)`
    const work = await passed(
      { "test/docs.test.js": testOf("has no TODO", looksAround, FS), "NEWS.md": "None\n" },
      { gradesInBackground: true },
    )
    const cache = new RunCache(work.engine.paths.evidenceCache, work.project.root)
    const [{ check }] = (await work.trace()).receipt.runs
    const { tree } = await cache.lastRun(check)
    await until(async () => (await cache.unreadDocs(check)).tree === tree)
    assert.deepEqual((await work.change({ "NEWS.md": "Some\n" })).runs, [])
    assert.match((await work.change({ "README.md": "TODO\n" })).told, /State: failed/)
  })

  it("does not stand for a doc that a later test reads", async () => {
    const work = await passed()
    const reads = 'assert.doesNotMatch(fs.readFileSync("READ" + "ME.md", "utf8"), /TODO/)'
    assert.match((await work.change({ "test/docs.test.js": testOf("reads", reads, FS) })).told, /State: verified/)
    await work.commit()
    assert.match((await work.change({ "README.md": "TODO\n" })).told, /State: failed/)
  })

  it("does not stand for a doc that a later test reaches through old code", async () => {
    const work = await passed({
      "src/help.js": `${FS}\nexport const help = () => fs.readFileSync("READ" + "ME.md", "utf8")\n`,
    })
    const test = testOf("helps", "assert.match(help(), /Shop/)", 'import { help } from "../src/help.js"')
    assert.match((await work.change({ "test/help.test.js": test })).told, /State: verified/)
    await work.commit()
    assert.match((await work.change({ "README.md": "Nothing\n" })).told, /State: failed/)
  })

  for (const [how, files] of Object.entries({
    "only beside an ignored file": {
      ".gitignore": "node_modules\ncache\n",
      "cache/words": "x",
      "test/docs.test.js": testOf(
        "reads",
        `if (fs.existsSync("cache/words")) for (const name of fs.readdirSync("docs")) assert.equal(fs.readFileSync("docs/" + name, "utf8"), "A")`,
        FS,
      ),
    },
    "only for its size": {
      "test/docs.test.js": testOf(
        "weighs",
        `for (const name of fs.readdirSync("docs")) assert.equal(fs.statSync("docs/" + name).size, 1)`,
        FS,
      ),
    },
  }))
    it(`does not stand for a doc that a test looks at ${how}`, async () => {
      const work = await passed({ "docs/a.md": "A", ...files })
      assert.match((await work.change({ "docs/a.md": "Longer" })).told, /State: failed/)
    })

  it("does not stand for a doc that a separate build hands to the tests", async () => {
    const scripts = {
      test: "mocha test/",
      build: "mkdir -p dist && sed 's/.*/export default \"&\"/' README.md > dist/help.js",
    }
    const work = await passed({
      ".gitignore": "node_modules\ndist\n",
      "package.json": { type: "module", scripts },
      "test/help.test.js": testOf("helps", "assert.match(help, /Shop/)", 'import help from "../dist/help.js"'),
    })
    assert.match((await work.change({ "README.md": "Nothing\n" })).told, /State: failed/)
  })

  it("does not stand when a doc comes or goes", async () => {
    const work = await passed()
    assert.ok((await work.change({ "NEWS.md": "Some\n" })).runs.includes(WHOLE))
    assert.ok((await work.change({ "README.md": null })).runs.includes(WHOLE))
  })

  it("does not stand when an ignored setting has changed too", async () => {
    const test = testOf("has no .env", 'assert.ok(!fs.existsSync(".env"))', FS)
    const work = await passed({ ".gitignore": "node_modules\n.env\n", "test/env.test.js": test })
    await work.betweenTurns(() => work.project.write({ ".env": "A=1\n" }))
    assert.ok((await work.change({ "README.md": "# The shop\n" })).runs.includes(WHOLE))
    assert.equal(await work.state(), "failed")
  })

  it("does not stand through a commit when ignored data has changed", async () => {
    const test = testOf("has a rate", 'assert.equal(fs.readFileSync("data/rates.csv", "utf8"), "2")', FS)
    const work = await passed({ ".gitignore": "node_modules\ndata\n", "data/rates.csv": "2", "test/z.test.js": test })
    await work.agent.endTurn()
    work.project.write({ "data/rates.csv": "3" })
    assert.equal((await work.verify(() => work.engine.verify({ env: process.env }))).told.verdict, "fail")
  })

  it("stands through a reworded commit, until the person asks twice", async () => {
    const work = await passed()
    const asPerson = () => work.verify(() => work.engine.verify({ env: process.env }))
    await work.agent.endTurn()
    work.project.git("commit", "-q", "--amend", "-m", "Other words")
    assert.deepEqual((await asPerson()).runs, [])
    assert.deepEqual((await asPerson()).runs, [WHOLE])
  })
})

describe("the tests nearest a change", function () {
  this.timeout(180_000)

  it("end nothing when they fail only for lack of the others", async () => {
    const work = await start({
      "test/a.test.js": testOf("logs in", "assert.ok((globalThis.user = 1))"),
      "test/fee2.test.js":
        files["test/fee2.test.js"] + testOf("has a user", "assert.ok(globalThis.user)").replace(/.*/, ""),
    })
    const { told, runs } = await work.change({ "src/fee2.js": fixAlone(2)["src/fee2.js"] })
    assert.match(told, /State: verified/)
    assert.deepEqual(runs.slice(0, 3), ["The tests nearest the change", "The same tests before the change", WHOLE])
  })

  it("include the one that failed last, however far away", async () => {
    const far = testOf("sums up", 'assert.equal((await import("../src/" + "fee" + "2.js")).fee(9), 9)')
    const work = await start({ "test/far.test.js": far })
    assert.ok((await work.change(fixAlone(2))).runs.includes(WHOLE))
    assert.equal(await work.state(), "failed")
    const { told, runs } = await work.change(fixAlone(3))
    assert.match(told, /sums up[^]*State: failed/)
    assert.ok(!runs.includes(WHOLE), runs.join())
  })

  it("are not run apart for a person", async () => {
    const work = await start()
    await work.betweenTurns(() => work.project.write(breakTests(2)))
    const { runs } = await work.verify(() => work.engine.verify({ env: process.env }))
    assert.equal(runs[0], WHOLE)
  })
})

describe("a new test in a slow suite that shares one process", function () {
  this.timeout(180_000)
  const RATES = { "src/rates.js": "export const rates = new Map()\n" }
  const RATES_IMPORT = 'import { rates } from "../src/rates.js"'
  const needsRate = testOf("knows the euro", 'assert.ok(rates.has("euro"))', RATES_IMPORT)

  it("cannot mend a failing test of another file by what it leaves behind", async () => {
    const work = await start({ ...RATES, "test/z.test.js": needsRate })
    const leaves = '\nit("sets a rate", () => {\n  assert.ok(rates.set("euro", 1))\n})\n'
    await work.change({ "test/fee2.test.js": `${RATES_IMPORT}\n${files["test/fee2.test.js"]}${leaves}` })
    assert.equal(await work.state(), "flagged")
  })

  it("cannot hide that the change broke a far test, by a call that sets up what went", async () => {
    const rates = (given) =>
      `export const rates = new Map(${given})\nexport const register = (name) => rates.set(name, 1)\n`
    const work = await start({
      "src/rates.js": rates('[["euro", 1]]'),
      "src/cart.js": 'import { rates } from "./rates.js"\nexport const total = () => rates.get("euro")\n',
      "test/shop.test.js": testOf("totals", "assert.equal(total(), 1)", 'import { total } from "../src/cart.js"'),
    })
    const registers = testOf(
      "registers",
      'assert.ok(register("euro"))',
      'import { rates, register } from "../src/rates.js"',
    )
    await work.change({ "src/rates.js": rates(""), "test/rates.test.js": registers })
    assert.equal(await work.state(), "flagged")
  })

  it("cannot mend the tests that inherit it by a step that it gains", async () => {
    const memory = (step) =>
      `import unittest\nfrom shop import stores\n\nclass TestMemory(unittest.TestCase):\n    make = stores.Memory\n\n    def test_get(self):\n        store = self.make()\n${step}        self.assertTrue(store.on)\n`
    const disk = (on) =>
      `class Disk:\n    on = ${on}\n\n    def connect(self):\n        self.on = True\n        return True\n`
    const work = await startSlowWork({
      ...longSuite(SUITES.pytest, 0).files,
      "shop/stores.py": "from shop.disk import Disk\n\nclass Memory(Disk):\n    on = True\n",
      "shop/disk.py": disk("True"),
      "tests/test_memory.py": memory(""),
      "tests/test_backends.py":
        "import test_memory\nfrom shop import stores\n\nclass TestDisk(test_memory.TestMemory):\n    make = stores.Disk\n",
    })
    const { told } = await work.change({
      "shop/disk.py": disk("False"),
      "tests/test_memory.py": memory("        self.assertTrue(store.connect())\n"),
    })
    assert.match(told, /"TestDisk > test_get" fails[^]*State: flagged/)
  })

  it("has all the originals run when it patches something shared", async () => {
    const check = testOf("rounds", 'assert.equal((await import("../src/" + "fee" + "2.js")).fee(1), Math.round(3))')
    const work = await start({ "test/z.test.js": check })
    const patches = testOf("patches", "Math.round = () => 4\n  assert.ok(true)")
    await work.change({
      "test/patch.test.js": patches,
      "src/fee2.js": "let calls = 0\nexport const fee = (n) => (++calls > 4 ? 4 : n + 2)\n",
    })
    assert.equal(await work.state(), "flagged")
  })

  it("is seen to fail on the old code though it passes only after the others", async () => {
    const work = await start({ "test/a.test.js": testOf("logs in", "assert.ok((globalThis.user = 1))") })
    const needsUser = '\nit("adds to 9 for a user", () => {\n  assert.equal(fee(9) * globalThis.user, 11)\n})\n'
    const { told } = await work.change({ ...fixAlone(2), "test/fee2.test.js": files["test/fee2.test.js"] + needsUser })
    assert.match(told, /1 new test fails on the old code[^]*State: verified/)
  })
})

describe("the baseline of a first change", function () {
  this.timeout(180_000)

  it("is taken after the preflight, so that the verdict needs no run for it", async () => {
    const work = await start({}, { runsAhead: true })
    await work.agent.preflight()
    await endRunAhead(work.engine.workspace, 120_000)
    await work.agent.edit(fixWithTest(2))
    const { told, runs } = await work.verify()
    assert.match(told, /State: verified/)
    assert.ok(!runs.includes(BASELINE), runs.join())
  })

  it("is not taken ahead where the agent's shell would have to ask", async () => {
    const work = await start({}, { runsAhead: true })
    const asked = { session: work.agent.session, request: randomUUID(), env: process.env, rules: [] }
    await work.engine.agents.preflight({ ...asked, args: { criteria: "Adds", invariants: "None", ambiguity: "low" } })
    await endRunAhead(work.engine.workspace, 120_000)
    await work.agent.edit(fixAlone(2))
    assert.ok((await work.verify()).runs.includes(BASELINE))
  })
})

describe("an agent's own run of a slow suite", function () {
  this.timeout(180_000)

  it("is turned away once for each content, and only where a verification would repeat it", async () => {
    const work = await start()
    const advice = async (command) =>
      (await work.engine.agents.beforeCommand({ session: work.agent.session, command })).note
    await work.agent.preflight()
    await work.seemSlow()
    assert.equal(await advice("npm test"), null)

    for (const [i, command] of [
      "npm test",
      "npm run test 2>&1 | tail -n 20",
      `cd ${work.project.root} && npm t`,
    ].entries()) {
      await work.agent.edit(fixAlone(i + 1))
      for (const other of ["npm test -- test/fee1.test.js", "DEBUG=1 npm test", "npm test && git commit", "ls test"])
        assert.equal(await advice(other), null, other)
      assert.match(await advice(command), /^Not run: call parallax_verify/)
      assert.equal(await advice(command), null)
    }
    await work.change(Object.assign({}, ...range(4, 6).map(fixAlone)))
    assert.match(await advice("npm test"), /it has passed on these very files \(Receipt \w+\)/)
  })
})

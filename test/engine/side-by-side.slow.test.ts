// The original tests run beside a slow check. Neither run's load may decide anything.
import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { findConfinement } from "../../src/base/confinement"
import { longSuite, SUITES } from "../support/long-suites"
import { linkOwnPackages } from "../support/node-runners"
import { startSlowWork } from "../support/slow-checks"
import { until } from "../support/wait"

const { files, fixAlone, fixWithTest } = longSuite(SUITES.mocha, 0)
const ORIGINALS = "The original tests on the new code"
const [FAILED_ALONE, WHOLE_ALONE] = ["The failed tests, alone", "The same check, alone"]

/** A far test that knows where it runs, and whether the originals' log shows them to be running beside the check. */
const farTest = (body) => `import assert from "node:assert"
import fs from "node:fs"
const root = fs.readFileSync("root.txt", "utf8")
const isCopy = process.cwd() !== root
const isBeside = () => fs.readdirSync(root + "/.parallax/logs").some((name) => name.endsWith(".beside"))
const isArmed = fs.existsSync("armed.txt")
it("is far away", async function () {
  this.timeout(0)
  ${body}
})
`
/** In the user's tree, at the first try. */
const AWAIT_OTHER = `if (isArmed && !isCopy && !fs.existsSync("tried.log")) {
    fs.writeFileSync("tried.log", "")
    while (!isBeside()) await new Promise((resolve) => setTimeout(resolve, 20))
  }`
const ARMED = { "armed.txt": "", ...fixWithTest(2) }

describe("the original tests beside a slow check", function () {
  this.timeout(180_000)
  before(async function () {
    if (!(await findConfinement(process.env)).confinement?.hasOwnLoopback) this.skip()
  })

  async function start(body) {
    const work = await startSlowWork(
      { ...files, ".gitignore": "node_modules\n*.log\n.env\n", "test/z.test.js": farTest(body) },
      { prepare: (project) => (project.write({ "root.txt": project.root }), linkOwnPackages(project)) },
    )
    assert.match((await work.change(fixAlone(1))).told, /State: verified/)
    await work.commit()
    return work
  }

  it("begin before it ends, and are not run again", async () => {
    const work = await start(AWAIT_OTHER)
    const { told, runs } = await work.change(ARMED)
    assert.match(told, /1 new test fails on the old code[^]*State: verified/)
    assert.equal(runs.filter((what) => what === ORIGINALS).length, 1)
    const log = work.engine.paths.log((await work.trace()).receipt.id)
    assert.equal(readFileSync(log, "utf8").match(/✔ is far away/g).length, 2)
    assert.ok(!existsSync(`${log}.beside`))
  })

  it("are run again when they fail there, which is no finding", async () => {
    const work = await start("if (isCopy) assert.ok(!isBeside())")
    const { told, runs } = await work.change(ARMED)
    assert.match(told, /State: verified/)
    assert.equal(runs.filter((what) => what === ORIGINALS).length, 2)
  })

  it("are run again when the check has changed an ignored setting under them", async () => {
    const work = await start(`if (!isCopy && isArmed && !fs.existsSync("tried.log")) fs.writeFileSync(".env", "A=1")
  ${AWAIT_OTHER}`)
    const { runs } = await work.change(ARMED)
    assert.equal(runs.filter((what) => what === ORIGINALS).length, 2)
  })

  it("still show what a new test hides in a shared process", async () => {
    const work = await start('assert.equal((await import("../src/" + "fee" + "2.js")).rates?.size ?? 1, 1)')
    const { told } = await work.change({
      "src/fee2.js": `export const rates = new Map()\n${files["src/fee2.js"]}`,
      "test/rates.test.js": `import assert from "node:assert"\nimport { rates } from "../src/fee2.js"\nit("registers", () => assert.ok(rates.set("euro", 1)))\n`,
    })
    assert.match(told, /"is far away" fails[^]*State: flagged/)
  })

  it("do not fail a check that passes alone, and leave it alone from then on", async () => {
    const work = await start(`${AWAIT_OTHER}\n  if (!isCopy) assert.ok(!isBeside())`)
    const first = await work.change(ARMED)
    assert.match(first.told, /Flaky: "is far away"[^]*State: verified/)
    assert.deepEqual(first.runs.slice(2, 4), [FAILED_ALONE, WHOLE_ALONE])
    await work.commit()
    const { told, runs } = await work.change(fixWithTest(3))
    assert.match(told, /State: verified/)
    assert.ok(!runs.includes(FAILED_ALONE), runs.join())
  })

  it("give no second chance to a check that needs what its first run left", async () => {
    const work = await start(`const isLeft = fs.existsSync("left.log")
  if (isArmed) fs.writeFileSync("left.log", "")
  assert.ok(isLeft || !isArmed)`)
    assert.match((await work.change(ARMED)).told, /only at its second try[^]*State: inconclusive/)
  })

  it("stop when the check fails, and only its failed tests are tried again", async () => {
    const work = await start(
      "if (isArmed && isCopy) await new Promise(() => setInterval(() => {}, 1000))\n  assert.ok(!isArmed)",
    )
    const { told, runs } = await work.change(ARMED)
    assert.match(told, /is far away[^]*State: failed/)
    assert.deepEqual(runs.slice(2), [FAILED_ALONE])
  })

  it("stop when the check is cancelled", async () => {
    const work = await start("if (isArmed) await new Promise(() => setInterval(() => {}, 1000))")
    await work.agent.preflight()
    await work.agent.edit(ARMED)
    const cancel = new AbortController()
    const verifying = work.verify(() => work.agent.verify({}, cancel.signal))
    const isBeside = () => readdirSync(work.engine.paths.logs).some((name) => name.endsWith(".beside"))
    await until(isBeside)
    cancel.abort()
    assert.match((await verifying).told, /cancelled/)
    assert.ok(!isBeside())
  })
})

import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { longSuite, MODULES, SUITES, TESTS_EACH } from "../support/long-suites"
import { startSlowWork } from "../support/slow-checks"
import { requireTool } from "../support/tools"

const NEAREST = "The tests nearest the change"
const BASELINE = "The tests before the change"
const ALL_TESTS = MODULES * TESTS_EACH

for (const [name, runner] of Object.entries(SUITES)) {
  describe(`a slow suite under ${name}`, function () {
    this.timeout(300_000)
    const { files, fixWithTest, fixAlone, breakTests } = longSuite(runner, 0)
    let work, whole
    before(async function () {
      if (runner.tool) requireTool(this, runner.tool)
      work = await startSlowWork(files, { prepare: runner.prepare })
    })

    it("runs whole once for a change of code, after the baseline of a first change", async () => {
      const { told, runs } = await work.change(fixAlone(1))
      assert.match(told, /State: verified/)
      whole = runs[1]
      assert.deepEqual(runs, [NEAREST, whole, BASELINE])
      await work.commit()
    })

    it("runs only the new test of a fix on the old code", async () => {
      const { told, runs } = await work.change(fixWithTest(12))
      assert.match(told, new RegExp(`${ALL_TESTS + 1} tests[^]*1 new test fails on the old code[^]*State: verified`))
      assert.deepEqual(runs.slice(0, 2), [NEAREST, whole])
      assert.ok(runs.includes("The new test on the old code"), runs.join())
      const log = readFileSync(work.engine.paths.log((await work.trace()).receipt.id), "utf8")
      const ranAll = log
        .split(/^\$ /m)
        .filter((part) => /(✓|✔|PASS|ok).*adds.?7.?to.?0|adds.?7.?to.?0.*(PASS|ok)/i.test(part))
      // The originals run whole too, unless the runner keeps files apart.
      assert.equal(ranAll.length, name === "vitest" ? 1 : 2)
      assert.equal(log.match(/^# A comparison/gm).length, 3)
      await work.commit()
    })

    it("runs nothing for docs that it does not read", async () => {
      const { told, runs } = await work.change({ "README.md": "# The shop\n" })
      assert.match(told, /An earlier pass stands[^]*State: verified/)
      assert.deepEqual(runs, [])
      await work.commit()
    })

    it("runs nothing after a rebase over such docs", async () => {
      const { project, engine } = work
      const asked = { env: process.env, base: "main" }
      await work.betweenTurns(() => project.git("checkout", "-q", "-b", "fix"))
      await work.change(fixWithTest(14))
      await work.commit()
      await work.agent.endTurn()
      assert.ok((await engine.attestations.attest(asked)).ok)
      project.git("checkout", "-q", "main")
      project.write({ "README.md": "# Our shop\n" })
      project.commit()
      project.git("rebase", "-q", "main", "fix")
      const { told, runs } = await work.verify(() => engine.verify(asked).then(() => engine.attestations.attest(asked)))
      assert.deepEqual([told.ok, runs], [true, []])
      await work.agent.startTurn()
    })

    it("tells of a broken test nearby without the others, and runs all when asked again", async () => {
      const first = await work.change(breakTests(13))
      assert.match(first.told, new RegExp(`Only the ${TESTS_EACH} tests nearest the change ran[^]*State: failed`))
      assert.deepEqual(first.runs, [NEAREST, "The same tests before the change"])
      const again = await work.verify()
      assert.deepEqual(again.runs, [whole])
      assert.equal((await work.trace()).receipt.failing.new.length, TESTS_EACH)
    })
  })
}

import assert from "node:assert/strict"
import { fileURLToPath } from "node:url"
import { execa } from "execa"
import { requireTool } from "../support/tools"
import { outline, projectRoot, read } from "../unit/reports/recordings"

const mocha = fileURLToPath(new URL("../../node_modules/mocha/bin/mocha.js", import.meta.url))

async function run(project, command, ...args) {
  const root = projectRoot(project)
  const { all } = await execa(command, args, { cwd: root, all: true, reject: false })
  return outline(read(all, { root, dir: "." }))
}

describe("reading live runners", () => {
  for (const reporter of ["tap", "spec"]) {
    const node = (...files) => run("node", process.execPath, "--test", `--test-reporter=${reporter}`, ...files)

    it(`reads node:test's ${reporter} reporter`, async () => {
      const { run, failures } = await node("test/math.test.js")
      assert.equal(run, "node:test 4/2/3")
      assert.deepEqual(failures, ["math > deep > subtracts @ test/math.test.js:9", "throws @ test/math.test.js:21"])
    })

    it(`counts no test for a file that exits early or holds none (${reporter})`, async () => {
      assert.deepEqual(await node("exit.test.js", "lib.js"), { run: "node:test 0/0/0", tests: [], failures: [] })
    })
  }

  it("reads mocha", async () => {
    const { run: summary, tests, failures } = await run("mocha", process.execPath, mocha)
    assert.equal(summary, "mocha 5/1/1 incomplete")
    assert.deepEqual(tests.slice(0, 3), ["+ stands alone", "+ math > adds", "+ math > adds"])
    assert.deepEqual(failures, ["math > deep > subtracts @ test/math.js:9", "(no test) @ test/math.js:19"])
  })

  it("sees mocha leave early", async () => {
    assert.equal((await run("mocha", process.execPath, mocha, "exit.js")).run, "mocha 1/0/0 incomplete")
  })

  it("reads unittest, and sees it leave early", async function () {
    requireTool(this, "python3")
    const unittest = (...args) => run("python", "python3", "-m", "unittest", ...args)
    const whole = await unittest("discover", "-v", "-s", "unit")
    assert.equal(whole.run, "unittest 2/3/2")
    assert.equal(whole.failures.at(-1), "Math > test_subtracts @ unit/test_math.py:9")
    assert.equal((await unittest("-v", "leave")).run, "unittest 1/0/0 incomplete")
  })
})

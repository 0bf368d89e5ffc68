import assert from "node:assert/strict"
import { runCheck } from "../../src/core/checks/run"
import { Pace } from "../../src/core/evidence/pace"
import { Config } from "../../src/protocol/config"
import { describeProgress } from "../../src/protocol/status"
import { adder, FIXED, quickConfig, testOfAdd } from "../support/adder"
import { startWork } from "../support/engine"
import { tempDir } from "../support/project"

const MINUTE = 60_000
const check = { id: "a", command: "sh", args: [], dir: ".", ecosystem: "configured", runsTests: true }
const runShell = (line, limits) =>
  runCheck({ ...check, args: ["-c", line] }, { root: tempDir(), env: process.env, ...limits })
const paceWith = (settings = {}) => new Pace({ cacheDir: tempDir(), root: "/", config: Config.parse(settings) })
const passed = (durationMs, longestSilenceMs) => ({ check, verdict: "pass", durationMs, longestSilenceMs })

describe("the time that a check may take", () => {
  it("goes on while it prints, even part of a line", async () => {
    const run = await runShell("for i in $(seq 40); do printf .; sleep 0.1; done", { timeoutMs: MINUTE, quietMs: 3000 })
    assert.equal(run.verdict, "pass")
  })

  it("ends when it falls silent, and when it only prints", async () => {
    const silent = await runShell("echo begun; sleep 600", { timeoutMs: MINUTE, quietMs: 1000 })
    assert.deepEqual([silent.verdict, silent.timedOut, silent.limitMs], ["unknown", true, 1000])
    assert.match(silent.reason, /timed out after 1 s without output/)
    const chatty = await runShell("while sleep 0.1; do echo; done", { timeoutMs: 1500, quietMs: MINUTE })
    assert.deepEqual([chatty.verdict, chatty.timedOut, chatty.limitMs], ["unknown", true, 1500])
  })

  it("follows its history, which a timeout clears", async () => {
    const pace = paceWith()
    const minutes = async () => Object.values(await pace.limitsFor(check)).map((ms) => ms / MINUTE)
    assert.deepEqual(await minutes(), [60, 5])
    await pace.note(passed(3000, 1000))
    assert.deepEqual(await minutes(), [10, 2])
    await pace.note(passed(20 * MINUTE, 4 * MINUTE))
    for (let run = 0; run < 9; run++) await pace.note({ check, verdict: "fail", durationMs: 5, failures: [] })
    assert.deepEqual(await minutes(), [200, 12])
    await pace.note({ check, verdict: "unknown", timedOut: true })
    assert.deepEqual(await minutes(), [60, 5])
  })

  it("is what the user set, whatever its history", async () => {
    const pace = paceWith({ timeoutMs: 5000 })
    await pace.note(passed(20 * MINUTE, MINUTE))
    assert.deepEqual(await pace.limitsFor(check), { timeoutMs: 5000 })
  })
})

describe("the progress of a verification", () => {
  it("names each run and why it is made, and the receipt counts them all in its time", async () => {
    const steps = []
    const work = await startWork(adder(quickConfig()), { host: { onProgress: (step) => steps.push(step) } })
    const added = 'test("adds more", () => assert.strictEqual(add(4, 3), 7))\n'
    await work.agent.preflight()
    await work.agent.edit({ "src/add.js": FIXED, "test/add.test.js": testOfAdd() + added })
    await work.agent.verify()
    assert.deepEqual(
      steps.map(({ number, what }) => `${number} ${what}`),
      [
        "1 node --test",
        "2 The original tests on the new code",
        "3 The tests before the change",
        "4 The new test on the old code",
        "5 The same tests in a copy, as a control",
      ],
    )
    assert.ok(steps.every(({ number, of }) => number <= of))
    const { wholeMs, durationMs } = (await work.trace()).receipt
    assert.ok(wholeMs > durationMs)
  })

  it("says how long is left only while that is known", () => {
    const step = { what: "The new test on the old code", number: 2, of: 3 }
    assert.deepEqual(
      [20_000, 200_000, -5, undefined].map((endsAt) =>
        describeProgress({ ...step, endsAt }, 0)
          .split(", ")
          .slice(1),
      ),
      [["2 of 3", "about 20 s left"], ["2 of 3", "about 3 min left"], ["2 of 3"], ["2 of 3"]],
    )
  })

  it("ends in a receipt that names each package", async () => {
    const names = ["a", "b", "c", "d", "e"]
    const checks = names.map((cwd) => ({ command: "node --test", cwd }))
    const test = 'require("node:test")("works", () => {})\n'
    const files = Object.fromEntries(names.map((name) => [`${name}/one.test.js`, test]))
    const { agent } = await startWork({ ...files, ".parallax/config.json": { checks } })
    assert.deepEqual(
      (await agent.verify()).match(/^ {2}\w: pass, 1 test/gm),
      names.map((name) => `  ${name}: pass, 1 test`),
    )
  })
})

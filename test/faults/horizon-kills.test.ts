// The process that drives a plan is killed at seeded moments, until the plan is complete, and then a new plan begins.
import assert from "node:assert/strict"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import fc from "fast-check"
import { isAlive } from "../../src/base/process/owner"
import { feature, startPlan } from "../support/horizon"
import { tempDir } from "../support/project"
import { until } from "../support/wait"
import { SEED, TIMEOUT_MS, times } from "./length"

const IDS = ["a", "b", "c", "d"]
const MINE = { "src/draft.js": "// mine\n", ".gitignore": ".env\n", ".env": "KEY=1\n" }
const DRIVER = "test/faults/horizon-driver.ts"

/** The check leaves a process behind, which only Parallax ends. Two features add a line to one file. */
async function openPlan() {
  const pids = join(tempDir(), "pids")
  const files = {
    "check.sh": `sleep 600 &\necho $$ $! >> '${pids}'\nsleep 0.2\nnode check.js\n`,
    ".parallax/config.json": { checks: [{ command: "sh check.sh", files: ["src/**"] }] },
  }
  const rig = await startPlan(
    IDS.map((id) => feature(id, { dependsOn: id === "d" ? ["a"] : [] })),
    { files },
  )
  rig.project.write(MINE)
  const started = () => (existsSync(pids) ? readFileSync(pids, "utf8").trim().split(/\s+/).map(Number) : [])
  const inGit = () =>
    ["ls-files -s", "for-each-ref", "worktree list"].map((line) => rig.project.git(...line.split(" ")))
  const running = () => started().filter((pid) => isAlive({ pid, started: null }))
  return { ...rig, running, inGit, gitAtFirst: inGit() }
}

/** Without a time it runs to the plan's end. */
async function drive({ project, engine, running }, killAfterMs = null) {
  const args = ["--import=tsx", DRIVER, project.root, engine.paths.home]
  const driver = execa(process.execPath, args, { reject: false })
  await Promise.race([driver, new Promise((ready) => driver.stdout.once("data", ready))])
  const start = performance.now()
  await (killAfterMs === null ? driver : Promise.race([driver, sleep(killAfterMs)]))
  const ms = performance.now() - start
  driver.kill("SIGKILL")
  const { signal, stdout, stderr } = await driver
  if (!signal) assert.match(stdout, /is completed, with 4 of 4/, stdout + stderr)
  await until(() => running().length === 0, "the checks' processes to end")
  return { ms, wasKilled: Boolean(signal) }
}

async function assertEnded(rig) {
  const { project, copies, view, inGit, gitAtFirst } = rig
  assert.deepEqual([(await view()).status, copies(), inGit()], ["completed", [], gitAtFirst])
  for (const id of IDS) assert.equal(project.read(`src/${id}.js`), `// ${id}\n`)
  assert.equal(project.read("src/index.js"), "// b\n// one\n// two\n// three\n// four\n// five\n// c\n")
  const changed = project.git("status", "--porcelain", "--", "src").trim().split("\n")
  assert.equal(changed.length, IDS.length + 2, changed.join())
}

describe("kills of a Horizon plan", function () {
  this.timeout(TIMEOUT_MS)

  it("land each feature once, keep the user's files, and leave no copy or process", async function () {
    if (process.platform === "win32") this.skip()
    let rig = await openPlan()
    const { ms } = await drive(rig)
    await assertEnded(rig)
    rig = await openPlan()
    const kills = times(2, 50)
    const moments = fc.sample(fc.noBias(fc.nat(300)), { seed: SEED, numRuns: kills * 10 })
    for (let struck = 0; struck < kills;) {
      const { wasKilled } = await drive(rig, (ms * moments.pop()) / 1000)
      for (const [path, text] of Object.entries(MINE)) assert.equal(rig.project.read(path), text)
      if (wasKilled) struck++
      if (wasKilled && struck < kills) continue
      if (wasKilled) await drive(rig)
      await assertEnded(rig)
      rig = await openPlan()
    }
  })
})

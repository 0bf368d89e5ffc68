// What must not come of a feature's landing, for the user's own files and for what the plan says of them.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { PATHS } from "../support/confinement"
import { build, buildsIt, DEAD, feature, shop, startPlan } from "../support/horizon"
import { makeProject, tempDir } from "../support/project"
import { until } from "../support/wait"

const sh = ({ root }, command) => execFileSync("sh", ["-c", command], { cwd: root })

/** Steps through a plan until its first feature has this status, or nothing is left to do. */
async function stepUntil(rig, status, agents = {}) {
  const running = await rig.claim({ owner: DEAD })
  while (!(await rig.statuses())[0].includes(status)) {
    const { type } = await rig.step(running, agents)
    if (type === "end" || type === "wait") return
  }
}
const firstFailure = async (rig) => (await rig.view()).plan.features[0].attempts[0].failure

describe("Horizon and the user's files", function () {
  this.timeout(200_000)
  before(function () {
    if (process.platform !== "linux") this.skip()
  })

  async function withCheckByFullPath() {
    const project = makeProject(shop({ attempts: 1 }))
    const checks = [{ command: "sh test.sh", files: ["src/**"] }]
    project.write({
      ".parallax/config.json": { checks, horizon: { attempts: 1 } },
      "test.sh": `cd ${project.root} && node check.js\n`,
    })
    project.commit()
    return startPlan([feature("a")], { project })
  }
  const breaksIt = { work: ({ agent }) => build(agent, { "src/a.js": "// BROKEN\n" }) }

  it("checks the copy when the check names the user's folder in full", async () => {
    const rig = await withCheckByFullPath()
    await stepUntil(rig, "stuck", breaksIt)
    assert.match(await firstFailure(rig), /a\.js is broken/)
  })

  it("refuses that check where the copy cannot take the folder's place", async () => {
    const rig = await withCheckByFullPath()
    const { PATH } = process.env
    process.env.PATH = PATHS.withoutNamespaces()
    await stepUntil(rig, "stuck", breaksIt).finally(() => (process.env.PATH = PATH))
    assert.match(await firstFailure(rig), /test\.sh names .* Make that path relative/)
  })

  it("points a copy's .env at the copy, and keeps it the user's when a feature stops ignoring it", async () => {
    const project = makeProject(shop({}, { ".gitignore": ".env\n" }))
    const env = `DB=${project.root}/dev.db\n`
    project.write({ ".env": env })
    const rig = await startPlan([feature("a")], { project })
    async function work({ agent, copy }) {
      assert.equal(copy.read(".env"), `DB=${copy.root}/dev.db\n`)
      await build(agent, { "src/a.js": "// a\n", ".gitignore": "dist\n" })
    }
    await stepUntil(rig, "completed", { work })
    await rig.engine.horizon.revert(rig.id, "a")
    assert.deepEqual([project.read(".env"), existsSync(project.path("src/a.js"))], [env, false])
  })

  it("waits, and does not try for ever, when an ignored file is in a landing's way", async () => {
    const project = makeProject(shop({}, { ".gitignore": "data.bin\n" }))
    project.write({ "data.bin": "x".repeat(3_000_000) })
    const rig = await startPlan([feature("a")], { project })
    const files = { "src/a.js": "// a\n", ".gitignore": "dist\n", "data.bin": "small" }
    await stepUntil(rig, "waiting", { work: ({ agent }) => build(agent, files) })
    assert.match((await rig.view()).detail, /data\.bin \(an ignored file of yours is there\)/)
    assert.equal(project.read("data.bin").length, 3_000_000)
  })

  it("drops the edits of a worker that resets its copy past the user's uncommitted work", async () => {
    const project = makeProject(shop())
    project.write({ "src/draft.js": "// mine\n" })
    const rig = await startPlan([feature("a")], { project })
    async function work(task) {
      if (task.attempt === 1) sh(task.copy, "git reset --hard HEAD~1")
      await buildsIt(task)
    }
    await stepUntil(rig, "completed", { work })
    assert.match(await firstFailure(rig), /lacks the user's uncommitted work/)
    assert.deepEqual(["src/draft.js", "src/a.js"].map(project.read), ["// mine\n", "// a\n"])
  })

  it("lands no link into the copy", async () => {
    const rig = await startPlan([feature("a")], { config: { attempts: 1 } })
    async function work({ agent, copy }) {
      await build(agent, { "src/b.js": "// b\n" })
      sh(copy, 'ln -s "$PWD/src/b.js" src/a.js')
    }
    await stepUntil(rig, "stuck", { work })
    assert.match(await firstFailure(rig), /src\/a\.js names the working copy's own path/)
  })

  it("checks a landing again when the user switches branch during its check", async () => {
    const dir = tempDir()
    const [hold, held] = [join(dir, "hold"), join(dir, "held")]
    const check = `const fs = require("fs"), [hold, held] = ${JSON.stringify([hold, held])}
      while (fs.existsSync(hold)) fs.writeFileSync(held, "")
      if (fs.existsSync("src/a.js")) require("./src/lib")`
    const project = makeProject(shop({}, { "check.js": check }))
    project.git("branch", "other")
    project.write({ "src/lib.js": "" })
    project.commit()
    const rig = await startPlan([feature("a")], { project })
    await stepUntil(rig, "landing")
    writeFileSync(hold, "")
    const running = await rig.claim({ owner: DEAD })
    const landing = rig.step(running)
    await until(() => existsSync(held))
    project.git("checkout", "-q", "other")
    rmSync(hold)
    await landing
    await rig.step(running)
    assert.match(await firstFailure(rig), /does not together with what the user changed meanwhile in src\/lib\.js/)
    assert.equal(existsSync(project.path("src/a.js")), false)
  })

  it("counts a feature that the user has taken out as reverted, and builds nothing that depends on it", async () => {
    const rig = await startPlan([feature("a"), feature("b", { dependsOn: ["a"] })])
    await stepUntil(rig, "completed")
    rmSync(rig.project.path("src/a.js"))
    await rig.run()
    assert.deepEqual(await rig.statuses(), ["a reverted 1", "b pending 0"])
    assert.match((await rig.view()).detail, /Reverted, for a person to retry: .*Feature a/)
  })

  it("leaves no copy behind when the final audit objects", async () => {
    const rig = await startPlan([feature("a")])
    await rig.run({ audit: ({ id }) => ({ verdict: id === "final" ? "corrective" : "accept" }) })
    assert.deepEqual([(await rig.view()).status, rig.copies()], ["blocked", []])
  })
})

import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { driftFolder } from "../../src/core/store/paths"
import { examine } from "../../src/opencode/doctor"
import { readReport, reportFile, saveReport } from "../../src/opencode/drift/records"
import { testDrift, watchDrift } from "../../src/opencode/drift/watch"
import { adder, FIXED, quickConfig } from "../support/adder"
import { byCheck, standIn } from "../support/doctor"
import { startWork } from "../support/engine"
import { contentOf, makeProject, tempDir } from "../support/project"

const MISSING = { fault: "missing", message: "OpenCode was not found." }

const look = async ({ root }) =>
  byCheck(await examine({ root, program: MISSING, plugin: "", env: { ...process.env, XDG_CONFIG_HOME: tempDir() } }))

describe("doctor, with no OpenCode", () => {
  for (const git of [true, false])
    it(`finds the checks of an unused folder ${git ? "with" : "without"} git, and writes nothing`, async () => {
      const ignored = { ".gitignore": "old/\n", "old/package.json": { scripts: { test: "node --test" } } }
      const project = makeProject(adder(ignored), { git })
      const all = () => [contentOf(project.root), contentOf(process.env.PARALLAX_HOME)]
      const before = all()
      const rows = await look(project)
      assert.deepEqual(all(), before)
      assert.equal(rows.Checks.detail, "Discovered: npm run test.")
      const states = ["OpenCode", "Plugin handshake", "Drift watch", "Git", "Ledger", "Approved scripts"]
      assert.deepEqual(
        states.map((check) => rows[check].state),
        ["BROKEN", "UNKNOWN", "UNKNOWN", "OK", "N/A", "N/A"],
      )
    })

  it("names a bad config, a check that cannot start and a lack of checks", async () => {
    const project = makeProject({ ".parallax/config.json": { strictnes: "strict" }, ".parallax/debate.yaml": "a: 1" })
    const rows = await look(project)
    assert.match(rows.Config.detail, /Did you mean "strictness"/)
    assert.deepEqual(
      [rows.Config.state, rows.Checks.state, rows["Debate members"].state],
      ["BROKEN", "UNKNOWN", "BROKEN"],
    )
    project.write({ ".parallax/config.json": { checks: [{ command: "no-such-runner" }] } })
    assert.match((await look(project)).Checks.fix, /no-such-runner was not found/)
    project.write({ ".parallax/config.json": null })
    assert.equal((await look(project)).Checks.state, "WARN")
  })

  it("sees a forged receipt, a full store and a paused plan, and leaves them so", async () => {
    const { project, engine, agent } = await startWork(adder(quickConfig({ snapshotLimitMb: 1 })))
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    await agent.endTurn()
    const sound = await look(project)
    assert.deepEqual([sound.Ledger.state, sound["Store size"].state, sound["Paused plans"].state], ["OK", "OK", "N/A"])

    const id = await engine.horizon.start("Add a calculator")
    await engine.horizon.pause(id)
    appendFileSync(
      engine.paths.ledger,
      project.read(".parallax/receipts.jsonl").replace('"exitCode":0', '"exitCode":1'),
    )
    writeFileSync(join(engine.paths.snapshots, "large"), Buffer.alloc(2 ** 20))
    const all = () => [contentOf(project.root), contentOf(engine.paths.home)]
    const before = all()
    const rows = await look(project)
    assert.deepEqual(all(), before)
    assert.deepEqual([rows.Ledger.state, rows["Store size"].state], ["BROKEN", "WARN"])
    assert.match(rows["Paused plans"].detail, new RegExp(`${id} \\(Add a calculator\\) is paused`))
  })

  it("holds scripts against their manifest", async () => {
    const manifest = { version: 1, scripts: { "a.sh": createHash("sha256").update("true\n").digest("hex") } }
    const project = makeProject({ ".parallax/scripts/a.sh": "true\n" })
    const states = []
    for (const change of [{}, { "manifest.json": manifest }, { "a.sh": "false\n" }, { "manifest.json": "{" }]) {
      for (const [name, content] of Object.entries(change)) project.write({ [`.parallax/scripts/${name}`]: content })
      states.push((await look(project))["Approved scripts"].state)
    }
    assert.deepEqual(states, ["N/A", "OK", "BROKEN", "BROKEN"])
  })
})

describe("the drift watch", () => {
  /** An OpenCode that notes its start and its environment, and exits 0 without asking any model. */
  function idler(version) {
    const note = `require("fs").appendFileSync(__dirname + "/starts", JSON.stringify(process.env) + "\\n")`
    const { where, path } = standIn(version, note)
    where.write({ starts: "" })
    const subject = { opencode: { path, version, generation: "v1" }, plugin: tempDir() }
    return {
      subject: { ...subject, env: { ...process.env, OPENAI_API_KEY: "sk-secret" } },
      starts: () => where.read("starts").split("\n").filter(Boolean),
    }
  }

  it("starts nothing for a tested version, or when it is turned off", async () => {
    const [tested, other] = [idler("1.18.33"), idler("1.90.0")]
    assert.equal(await watchDrift(tested.subject), null)
    assert.equal(await watchDrift({ ...other.subject, env: { PARALLAX_DRIFT_WATCH: "off" } }), null)
    assert.deepEqual([tested.starts(), other.starts()], [[], []])
  })

  it("tests a new version once, away from the user's home and keys, and calls silence unknown", async () => {
    const { subject, starts } = idler("1.91.0")
    const reports = await Promise.all([watchDrift(subject), watchDrift(subject)])
    assert.deepEqual(
      reports.map(({ outcome }) => outcome),
      ["unknown", "unknown"],
    )
    assert.equal(starts().length, 1)
    assert.doesNotMatch(starts()[0], /sk-secret/)
    assert.throws(() => readdirSync(JSON.parse(starts()[0]).HOME), { code: "ENOENT" })
  })

  it("lets no unfinished run resolve a failure", async () => {
    const { subject } = idler("1.92.0")
    await saveReport({ ...(await testDrift(subject)), outcome: "failed" })
    assert.equal((await testDrift(subject)).outcome, "unknown")
    assert.equal((await readReport("1.92.0")).outcome, "failed")
  })

  it("reads a damaged report as unknown", async () => {
    mkdirSync(driftFolder(), { recursive: true })
    writeFileSync(reportFile("1.93.0"), '{"outcome":"clean"')
    assert.equal((await readReport("1.93.0")).outcome, "unknown")
  })
})

// A whole project as the release f509fdc left it. See test/fixtures/formats/README.md.
import assert from "node:assert/strict"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { firstNameAt, historyFolder } from "../../src/core/store/identity"
import { Engine } from "../../src/engine/engine"
import { recall } from "../../src/features/packs/memory/memory"
import { selectionOf } from "../../src/protocol/review"
import { BUGGY } from "../support/adder"
import { build, startPlan } from "../support/horizon"
import { makeProject, tempDir } from "../support/project"

const stored = (path) => join("test/fixtures/formats/f509fdc", path)

async function openStored(name) {
  const project = makeProject({}, { git: false })
  const home = tempDir()
  const history = historyFolder(home, firstNameAt(project.root))
  for (const [part, folder] of Object.entries({ project: project.root, home, workspace: history }))
    cpSync(join("test/fixtures/formats", name, part), folder, { recursive: true })
  // Git keeps no empty folder.
  for (const part of ["refs", "indexes"]) mkdirSync(join(history, "snapshots", part), { recursive: true })
  return { project, home, engine: await Engine.open(project.root, { home }) }
}

describe("a plan that f509fdc was killed in", () => {
  it("goes on in copies, from the edits that were in the project and those that were set aside", async () => {
    const { project, home } = await openStored("f509fdc-horizon")
    const rig = await startPlan(null, { project, host: { home } })
    async function work({ agent, copy, id }) {
      assert.equal(existsSync(project.path(`src/${id}.js`)), false)
      await build(agent, { [`src/${id}.js`]: copy.read(`src/${id}.js`).replace("BROKEN", "mended") })
    }
    assert.match(await rig.run({ work }), /is blocked, with 2 of 3/)
    await rig.engine.horizon.unblock(rig.id, "aside")
    assert.match(await rig.run({ work }), /is completed, with 3 of 3/)
    assert.deepEqual(
      ["aside", "midway", "index"].map((name) => project.read(`src/${name}.js`).split("\n")[0]),
      ["// mended, and set aside", "// mended, and half done", "// ONE"],
    )
    assert.equal((await rig.engine.status()).state, "verified")
    await rig.engine.horizon.revert(rig.id, "done")
    assert.equal(existsSync(project.path("src/done.js")), false)
  })
})

describe("a project that f509fdc worked in", () => {
  let project, engine

  beforeEach(async () => void ({ project, engine } = await openStored("f509fdc")))

  it("is still verified, with its log, and with old receipts on both sides of its own", async () => {
    const { state, notices, changes } = await engine.status()
    assert.deepEqual([state, notices], ["verified", []])
    assert.match(readFileSync(engine.paths.log(changes[0].receipt.id), "utf8"), /keeps zero/)
    const lines = await engine.receipts({ limit: 9 })
    assert.deepEqual(
      lines.map(({ integrity, receipt }) => (integrity === "history" ? receipt.id : integrity)),
      ["old-d", "sealed", "old-c", "old-b", "old-a"],
    )
  })

  it("lists the plan that it took up once, beside the one that it did not", async () => {
    const plans = (await engine.horizon.list()).map(({ plan }) => plan)
    assert.deepEqual(
      plans.map(({ origin, features }) => [origin.id, origin.takenUp, features.map(({ status }) => status)]),
      [
        ["ses_shop", true, ["completed", "skipped", "pending"]],
        ["0a1b2c3d", false, ["completed", "pending"]],
      ],
    )
  })

  it("can undo the pending edit and take back the last undo, from its snapshots", async () => {
    await engine.review.redo()
    assert.equal(project.read("notes.txt"), "The agent's\n")
    const { review } = await engine.review.look()
    await engine.review.undo(review.files.map((file) => selectionOf(file)))
    assert.deepEqual([project.read("src/add.js"), project.read("notes.txt")], [BUGGY, "Mine\n"])
  })

  it("has the entry that an agent forgot, ready to be put back", async () => {
    const [name] = readdirSync(stored("workspace/forgotten"))
    project.write({ [`.parallax/memory/${name}`]: readFileSync(join(engine.paths.own, "forgotten", name)) })
    assert.equal((await recall(engine.workspace, name)).text, "Sums are never rounded")
  })
})

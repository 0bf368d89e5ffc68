import assert from "node:assert/strict"
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { diffSubject } from "../../src/engine/debate/diff-subject"
import { reviewMessage } from "../../src/engine/review/comments"
import { adder, FIXED, quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { build, feature, startPlan } from "../support/horizon"
import { startReview } from "../support/review"

const onPosix = process.platform === "win32" ? describe.skip : describe
const SECRET = "hunter2-hunter2"
const ENV = `A=1\nB=2\nC=3\nTOKEN=${SECRET}\n`
const IGNORED = {
  ".gitignore": ".env\nlocal/\nnode_modules/\ndist/\n*.log\n",
  ".env": ENV,
  "local/db.json": `"${SECRET}"\n`,
}
const summary = (files) => files.map(({ path, kind }) => `${path} ${kind}`)

onPosix("ignored files", () => {
  it("come back after a command has edited or deleted them, around the user's own edits", async () => {
    const { project, agent, list, undo, betweenTurns } = await startReview(IGNORED)
    chmodSync(project.path("local/db.json"), 0o600)
    await agent.shell("sed -i.log s/A=1/A=2/ .env; rm -r local")
    assert.deepEqual(summary(await list()), [".env modified", "local/db.json deleted"])
    await betweenTurns(() => project.write({ ".env": project.read(".env").replace("C=3", "C=mine") }))
    assert.deepEqual((await undo()).leftAlone, [])
    assert.deepEqual([".env", "local/db.json"].map(project.read), [
      ENV.replace("C=3", "C=mine"),
      IGNORED["local/db.json"],
    ])
    assert.equal(statSync(project.path("local/db.json")).mode & 0o777, 0o600)
  })

  it("come back after git clean, even once the store was cleared, but not what a build makes again", async () => {
    const remade = { "node_modules/x/index.js": "x", "dist/a.js": "a", "debug.log": "1" }
    const { project, agent, review, list, undo } = await startReview({ ...IGNORED, ...remade })
    await agent.shell("git clean -qfdx")
    await agent.endTurn()
    await review.clearStorage()
    assert.deepEqual(summary(await list()), [".env deleted", "local/db.json deleted"])
    await undo()
    assert.equal(project.read(".env"), ENV)
  })

  it("are the user's between commands, and leave a pass green", async () => {
    const { project, agent, list, state } = await startReview(adder({ ...quickConfig(), ...IGNORED }))
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    project.write({ ".env": "MINE=1\n" })
    await agent.shell("echo 1 >local/db.json")
    assert.deepEqual(
      [summary(await list()), await state()],
      [["local/db.json modified", "src/add.js modified"], "verified"],
    )
  })

  const UNCOVERINGS = {
    "one command drops its rule and edits it": (agent) => agent.shell("echo >.gitignore; sed -i s/A=1/A=2/ .env"),
    "an edit tool drops its rule": (agent) => agent.edit({ ".gitignore": "" }),
    "an edit tool drops its rule and rewrites it": (agent) => agent.edit({ ".gitignore": "", ".env": "A=2\n" }),
    "a command edits it, and another drops its rule": async (agent) => {
      await agent.shell("echo X=1 >>.env")
      await agent.shell("rm .gitignore")
    },
  }
  for (const [how, uncover] of Object.entries(UNCOVERINGS)) {
    it(`are never "added" when ${how}`, async () => {
      const large = { "local/large.bin": Buffer.alloc(2 * 2 ** 20) }
      const { project, agent, list, undo } = await startReview({ ...IGNORED, ...large })
      await uncover(agent)
      assert.deepEqual(
        summary(await list()).filter((row) => row.endsWith("added")),
        [],
      )
      assert.deepEqual((await undo()).leftAlone, [])
      assert.deepEqual(Object.keys(IGNORED).map(project.read), Object.values(IGNORED))
      assert.ok(existsSync(project.path("local/large.bin")))
    })
  }

  it("come back when Horizon sets a feature aside", async () => {
    const rig = await startPlan([feature("a")], { files: IGNORED, config: { attempts: 1 } })
    async function work({ agent }) {
      await build(agent, { "src/a.js": "BROKEN\n" })
      await agent.shell("echo >.gitignore; sed -i s/A=1/A=2/ .env; rm -r local")
    }
    await rig.run({ work })
    assert.equal(existsSync(rig.project.path("src/a.js")), false)
    assert.deepEqual(Object.keys(IGNORED).map(rig.project.read), Object.values(IGNORED))
  })

  it("follow a restore in both directions", async () => {
    const { project, agent, review, list, betweenTurns } = await startReview(IGNORED)
    await agent.shell("echo X=1 >.env")
    await betweenTurns(() => {})
    const [after, before] = (await review.look()).review.checkpoints
    await review.restore(await review.planRestore(before.id))
    assert.deepEqual([project.read(".env"), await list()], [ENV, []])
    await review.restore(await review.planRestore(after.id))
    assert.deepEqual([project.read(".env"), summary(await list())], ["X=1\n", [".env modified"]])
  })

  it("are ordinary files once the user has committed them", async () => {
    const { project, agent, review, betweenTurns } = await startReview(IGNORED)
    await agent.shell("echo .env >.gitignore")
    assert.ok((await review.confidential()).has("local/db.json"))
    await betweenTurns(() => project.commit())
    assert.ok(!(await review.confidential()).has("local/db.json"))
  })

  it("keep their content from models, the terminal and the records", async () => {
    const { project, engine, agent, review, undo } = await startReview(adder({ ...quickConfig(), ...IGNORED }))
    const [start] = (await review.look()).review.checkpoints
    await agent.shell("cp local/db.json copy.json; echo 1 >>local/db.json; echo A=2 >.env; echo .env >.gitignore")
    await agent.edit({ "src/add.js": FIXED })
    await review.comment({
      path: "local/db.json",
      content: project.read("local/db.json"),
      start: 0,
      end: 1,
      text: "Why?",
    })
    const shown = [
      await agent.verify(),
      reviewMessage((await review.look()).review.comments),
      (await diffSubject(engine.debates.store, { session: agent.session, topic: "" }, "debates")).patch,
    ]
    for (const args of [["diff"], ["diff", "--json"], ["diff", "--since", start.id], ["trace", "--pr"]])
      shown.push((await parallax(project.root, args)).stdout)
    await undo()
    shown.push(await agent.shell({}), readFileSync(engine.paths.journal, "utf8"))
    for (const name of readdirSync(engine.paths.state, { recursive: true })) {
      const file = join(engine.paths.state, name)
      if (statSync(file).isFile()) shown.push(readFileSync(file, "utf8"))
    }
    assert.deepEqual(
      shown.filter((text) => text.includes(SECRET)),
      [],
    )
    assert.match(shown[3], /\.env \(modified, ignored by git/)
    assert.match(shown[7], /user undid[^]*\.env/)
  })
})

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { reviewMessage } from "../../src/core/review/comments"
import { diffSubject } from "../../src/runs/debate/diff-subject"
import { adder, FIXED, quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { build, feature, startPlan } from "../support/horizon"
import { tempDir } from "../support/project"
import { startReview } from "../support/review"

const onPosix = process.platform === "win32" ? describe.skip : describe
const NOBODY = 65534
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
    const { project, agent, engine, list, undo } = await startReview({ ...IGNORED, ...remade })
    await agent.shell("git clean -qfdx")
    await agent.endTurn()
    await engine.clearStorage()
    assert.deepEqual(summary(await list()), [".env deleted", "local/db.json deleted"])
    await undo()
    assert.equal(project.read(".env"), ENV)
  })

  it("are the user's between commands, and leave a pass green", async () => {
    const { project, agent, list, state } = await startReview(adder({ ...quickConfig(), ...IGNORED }))
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    project.write({ ".env": "MINE=1\n" })
    await agent.shell("true")
    assert.equal(await state(), "verified")
    await agent.shell("echo 1 >local/db.json")
    assert.deepEqual(summary(await list()), ["local/db.json modified", "src/add.js modified"])
  })

  it("that a build or a tool makes again are not listed", async () => {
    const built = ["src/a.js", "src/a.js.map", "_site/index.html", "site/index.html", "bin/app", "server.pid"]
    const rules = { ".gitignore": built.join("\n"), "src/a.ts": "", "mkdocs.yml": "" }
    const version = (text) => Object.fromEntries(built.map((path) => [path, text]))
    const { agent, list } = await startReview({ ...rules, ...version("1") })
    await agent.shell(version("2"))
    assert.deepEqual(await list(), [])
  })

  it("that a running program of the user's may have written are not undone with the rest", async () => {
    const { project, agent, list, undo } = await startReview({ ...IGNORED, "local/dev.db": "\0one row" })
    await agent.shell({ "local/dev.db": "\0two rows", ".env": "A=2\n" })
    assert.deepEqual(
      (await list()).map(({ mayBeYours }) => mayBeYours),
      [true, true],
    )
    assert.match((await undo()).leftAlone[0].reason, /may be your own/)
    assert.deepEqual(["local/dev.db", ".env"].map(project.read), ["\0two rows", ENV])
  })

  it("in a build's folder stay when one command uncovers and rewrites them", async () => {
    const { project, agent, undo } = await startReview({ ...IGNORED, "dist/conf.js": "mine\n" })
    await agent.shell("echo >.gitignore; sed -i s/mine/theirs/ dist/conf.js")
    await undo()
    assert.match((await undo("dist/conf.js", 0)).leftAlone[0].reason, /only copy/)
    assert.ok(existsSync(project.path("dist/conf.js")))
  })

  it("in a folder that cannot be entered are passed over", async () => {
    const home = tempDir()
    const { project, agent, list } = await startReview({ ...IGNORED, "local/volume/rows": "1" }, { host: { home } })
    await agent.endTurn()
    chmodSync(project.path("local/volume"), 0)
    // Root can enter any folder.
    const [user, env] = [process.geteuid(), process.env]
    if (user === 0) execFileSync("chown", ["-R", `${NOBODY}`, project.root, home])
    process.env = { ...env, HOME: home, XDG_CONFIG_HOME: home }
    process.seteuid(user || NOBODY)
    try {
      await agent.startTurn()
      await agent.shell({ ".env": null })
      assert.deepEqual(summary(await list()), [".env deleted"])
    } finally {
      process.seteuid(user)
      process.env = env
      chmodSync(project.path("local/volume"), 0o700)
    }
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

  it("are out of the reach of Horizon's workers", async () => {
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
    assert.ok((await review.secrecy())("local/db.json"))
    await betweenTurns(() => project.commit())
    assert.ok(!(await review.secrecy())("local/db.json"))
  })

  it("keep their content from models, the terminal and the records", async () => {
    const { project, engine, agent, review, undo } = await startReview(adder({ ...quickConfig(), ...IGNORED }))
    const [start] = (await review.look()).review.checkpoints
    await agent.shell(
      "cp local/db.json copy.json; echo 1 >>local/db.json; cp .env .env.old; echo B >>.env.old; echo A=2 >.env; echo .env >.gitignore",
    )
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
    assert.match(shown[3], /\.env \(modified, may hold secrets/)
    assert.match(shown[7], /user undid[^]*\.env/)
  })
})

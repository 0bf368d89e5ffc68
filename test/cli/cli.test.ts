import assert from "node:assert/strict"
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { execa } from "execa"
import { adder, BUGGY, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { CLI, parallax } from "../support/cli"
import { startWork } from "../support/engine"
import { makeProject, tempDir } from "../support/project"

const cliIn =
  ({ root }) =>
  (...args) =>
    parallax(root, args)

describe("the CLI", () => {
  it("has nothing to judge, and writes nothing, where Parallax was never used", async () => {
    const project = makeProject(adder())
    const cli = cliIn(project)
    const [trace, receipts, gate] = await Promise.all([cli("trace", "--json"), cli("receipts", "--json"), cli("gate")])
    assert.deepEqual([trace.json.state, trace.json.files, receipts.json.total, gate.code], ["idle", [], 0, 2])
    assert.equal(existsSync(project.path(".parallax")), false)
  })

  it("exits 0 for help and 2 for wrong use", async () => {
    const cli = cliIn(makeProject({}, { git: false }))
    const uses = [["gate", "--help"], ["nonsense"], ["gate", "--min-score", "101"], ["trace", "--session", "none"], []]
    assert.deepEqual(
      (await Promise.all(uses.map((args) => cli(...args)))).map(({ code }) => code),
      [0, 2, 2, 2, 2],
    )
  })

  it("gives a true exit code through a bin link, from a subfolder, under a home that has .parallax", async () => {
    const home = tempDir()
    mkdirSync(join(home, ".parallax"))
    const project = makeProject(adder(), { root: join(home, "project") })
    symlinkSync(CLI, join(home, "parallax"))
    const options = { cwd: project.path("src"), env: { HOME: home }, reject: false }
    const { exitCode, stdout } = await execa(join(home, "parallax"), ["verify", "--json"], options)
    assert.deepEqual([exitCode, JSON.parse(stdout).verdict, JSON.parse(stdout).cwd], [1, "fail", project.root])
  })

  it("gates on the present content and the score, committed or not", async () => {
    const { project, agent } = await startWork(adder(quickConfig()))
    const cli = cliIn(project)
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    await agent.close()
    await agent.endTurn()
    project.commit()
    const [plain, demanding, scores, pr] = await Promise.all([
      cli("gate", "--session", agent.session),
      cli("gate", "--min-score", "99"),
      cli("scores", "--json"),
      cli("trace", "--pr"),
    ])
    assert.deepEqual([plain.code, demanding.code, scores.json.scores[0].score], [0, 1, 80])
    assert.match(pr.stdout, /^### Parallax: Verified[^]*src\/add\.js/)
    const green = await cli()
    assert.equal(green.code, 0)
    assert.match(
      green.stdout,
      /^Verified\. .*\nJudged against the files before the agent's edits\.\nNext: `parallax prove`/,
    )
    project.write({ "src/add.js": BUGGY })
    assert.equal((await cli("gate", "--min-score", "0")).code, 1)
    const [stale, undone] = await Promise.all([cli("--json"), cli("trace", "--pr")])
    assert.deepEqual([stale.code, stale.json.next], [1, "Run `parallax verify`."])
    assert.doesNotMatch(undone.stdout, /add\.js|Verified/)
  })

  it("judges against HEAD outside a change, and lets only a person accept", async () => {
    const project = makeProject(adder(quickConfig()))
    const cli = cliIn(project)
    project.write({ "test/add.test.js": testOfAdd(-1) })
    const { code, json } = await cli("verify", "--json")
    assert.deepEqual([code, json.verdict, json.state], [1, "pass", "flagged"])
    const accept = ["accept", json.findings[0].id.slice(0, 8)]
    const [inShell, bare] = await Promise.all([
      parallax(project.root, accept, { PARALLAX_SESSION_ID: "ses" }),
      cli("accept"),
    ])
    assert.deepEqual([inShell.code, bare.code, (await cli("gate")).code], [2, 0, 1])
    assert.match(inShell.stderr, /Only a person/)
    assert.match(bare.stdout, /test\/add\.test\.js/)
    await cli(...accept)
    assert.equal((await cli("gate")).code, 0)
  })

  it("judges what is staged, not the working tree, from the hook that init adds", async () => {
    const project = makeProject(adder({ ...quickConfig(), "src/add.js": FIXED }))
    assert.equal((await cliIn(project)("init", "--hook", "--json")).json.hook, "added")
    const commit = () => project.git("commit", "-m", "Try")
    project.write({ "src/add.js": WRONG })
    project.git("add", "-A")
    project.write({ "src/add.js": FIXED })
    assert.throws(commit, /fails its check/)
    project.write({ "src/add.js": WRONG, "test/add.test.js": testOfAdd(6) })
    project.git("add", "-A")
    assert.throws(commit, /needs your OK[^]*- .*5\)\)\n +\+ .*6\)\)/)
    project.write({ "src/add.js": `${FIXED}// better\n`, "test/add.test.js": testOfAdd() })
    project.git("add", "-A")
    project.write({ "src/add.js": WRONG })
    commit()
    assert.deepEqual([project.git("status", "--porcelain"), project.read("src/add.js")], ["M src/add.js", WRONG])
  })

  it("writes a config that git sees, and replaces neither a config nor a hook", async () => {
    const project = makeProject(adder())
    const cli = cliIn(project)
    assert.deepEqual(
      [(await cli("init", "--json")).json.hook, project.git("status", "--porcelain", "-uall")],
      ["offered", "?? .parallax/config.json"],
    )
    project.write({ ".git/hooks/pre-commit": "mine", ".parallax/config.json": "{} // mine" })
    assert.match((await cli("init", "--hook")).stdout, /Kept[^]*left alone[^]* pre-commit/)
    assert.deepEqual(
      [project.read(".git/hooks/pre-commit"), project.read(".parallax/config.json")],
      ["mine", "{} // mine"],
    )
  })

  it("never runs what it compiled from an earlier build, and needs no cache", async () => {
    const dist = makeProject({ "cli.js": readFileSync(CLI), "cli-main.js": 'console.log("old")' }, { git: false })
    const run = async () => (await execa(process.execPath, [dist.path("cli.js")])).stdout
    assert.equal(await run(), "old")
    assert.ok(existsSync(dist.path("cli-main.cache")))
    dist.write({ "cli-main.js": 'console.log("new")' })
    assert.equal(await run(), "new")
    dist.write({ "cli-main.cache": readFileSync(dist.path("cli-main.cache")).subarray(0, 100) })
    assert.equal(await run(), "new")
    dist.write({ "cli-main.cache": null, "cli-main.cache/in-the-way": "" })
    assert.equal(await run(), "new")
  })
})

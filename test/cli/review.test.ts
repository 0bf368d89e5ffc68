import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { parallax } from "../support/cli"
import { numbered, startReview } from "../support/review"

describe("review from the command line", function () {
  this.timeout(120_000)
  let work
  const cli = (...args) => parallax(work.project.root, args)

  before(async () => {
    work = await startReview({ "src/a.txt": numbered(9), "b.txt": "b\n" })
    await work.agent.edit({ "b.txt": "first change\n" })
    await work.agent.close("hold")
    await work.agent.preflight()
    await work.agent.shell({ "src/a.txt": numbered(9, { 2: "\x1b[2Jtwo\n" }), "new.txt": "new\n" })
    await work.agent.endTurn()
    work.project.write({ "src/a.txt": numbered(9, { 2: "\x1b[2Jtwo\n", 8: "mine\n" }) })
  })

  it("shows the agents' edits without the user's", async () => {
    const { stdout } = await cli("diff")
    assert.match(stdout, /new\.txt \(added, \+1 -0, not checked\)\n@@ whole file @@ \S+\n\+new/)
    assert.match(stdout, /@@ line 2 @@ \w+\n-line 2\n\+two$/)
    assert.doesNotMatch(stdout, /mine/)
  })

  it("undoes nothing without --yes, nor from an agent's shell", async () => {
    const unasked = await cli("undo")
    const asAgent = await parallax(work.project.root, ["undo", "--yes"], { PARALLAX_SESSION_ID: "ses_a" })
    assert.deepEqual([unasked.code, asAgent.code, work.project.read("new.txt")], [2, 2, "new\n"])
    assert.match(unasked.stderr, /Add --yes[^]*new\.txt/)
  })

  it("undoes the newest change, then has nothing left, and takes it back", async () => {
    assert.equal((await cli("undo", "--yes")).code, 0)
    assert.deepEqual(["src/a.txt", "b.txt"].map(work.project.read), [numbered(9, { 8: "mine\n" }), "first change\n"])
    assert.equal(existsSync(work.project.path("new.txt")), false)
    assert.equal((await cli("undo", "--yes")).code, 2)
    assert.deepEqual((await cli("redo", "--json")).json.files.sort(), ["new.txt", "src/a.txt"])
  })

  it("undoes a path relative to the current folder, and exits 1 on an overlap", async () => {
    work.project.write({ "new.txt": "mine now\n" })
    const { code, json } = await parallax(work.project.path("src"), ["undo", "../b.txt", "../new.txt", "-y", "--json"])
    assert.deepEqual([code, json.files, json.leftAlone[0].path], [1, ["b.txt"], "new.txt"])
  })

  it("lists checkpoints and restores one", async () => {
    const [{ id }] = (await cli("checkpoints", "--json")).json.checkpoints
    assert.match((await cli("diff", "--since", id, "src")).stdout, /\+mine/)
    assert.match((await cli("restore", "nothing", "--yes")).stderr, /No checkpoint begins/)
    assert.equal((await cli("restore", id.slice(0, 8), "--yes")).code, 0)
    assert.equal(work.project.git("status", "--porcelain"), "")
    assert.match((await cli("storage")).stdout, /MB of 1024 MB/)
  })
})

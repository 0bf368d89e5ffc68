import assert from "node:assert/strict"
import { randomBytes } from "node:crypto"
import { existsSync, readdirSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { mock } from "node:test"
import { adder, FIXED, quickConfig } from "../support/adder"
import { numbered, startReview } from "../support/review"

const DAY_MS = 24 * 60 * 60 * 1000
const checkpointsOf = async (review) => (await review.look()).review.checkpoints

describe("checkpoints", () => {
  it("restore what was previewed, spare the user's new and ignored files, and can be taken back", async () => {
    const work = await startReview({ "a.txt": numbered(9), "b.txt": "b\n", ".gitignore": "" })
    const { project, agent, review, save, authors, list } = work
    const [start] = await checkpointsOf(review)
    await agent.shell({ "a.txt": numbered(9, { 2: "two\n" }), "b.txt": "B\n", "new.txt": "n\n", "data/db": "1" })
    await agent.shell({ ".gitignore": "data/\n", "data/db.sqlite": "rows" })
    const edited = numbered(9, { 2: "two\n", 8: "mine\n" })
    await save({ "a.txt": edited, "mine.txt": "mine\n" })
    const plan = await review.planRestore(start.id.slice(0, 8))
    await save({ "b.txt": "after the preview\n" })
    const { leftAlone } = await review.restore(plan)
    assert.deepEqual(leftAlone.map(({ path }) => path).sort(), ["b.txt", "data/db", "mine.txt"])
    assert.deepEqual(["a.txt", "b.txt", "mine.txt", "data/db.sqlite"].map(project.read), [
      numbered(9),
      "after the preview\n",
      "mine\n",
      "rows",
    ])
    assert.equal(existsSync(project.path("new.txt")), false)
    assert.match(await agent.shell({}), /user restored/)

    await review.redo()
    assert.deepEqual([project.read("a.txt"), project.read("new.txt")], [edited, "n\n"])
    assert.deepEqual(await authors("a.txt"), ["agent"])
    await review.undo(
      (await work.select()).filter(({ path }) => path !== "data/db"),
      { bulk: true },
    )
    assert.deepEqual([project.read("a.txt"), project.read("data/db.sqlite")], [numbered(9, { 8: "mine\n" }), "rows"])
    assert.ok(!(await list()).some(({ path }) => path === "new.txt"))
    await assert.rejects(review.since("last-pass"), /No check has passed/)
  })

  it("work in both directions, and each brings its pending review", async () => {
    const work = await startReview(adder({ ...quickConfig(), "docs/old.txt": numbered(9) }))
    const { project, agent, review, list, state } = work
    await agent.shell("mv docs notes; echo more >>notes/old.txt")
    await agent.edit({ "src/add.js": FIXED, "added.txt": "new\n" })
    await agent.verify()
    await agent.endTurn()
    const [passed, before] = await checkpointsOf(review)
    const waiting = await list()
    const restore = async ({ id }) =>
      assert.deepEqual((await review.restore(await review.planRestore(id))).leftAlone, [])
    const folders = () => ["docs", "notes"].map(project.path).map(existsSync)
    for (let round = 0; round < 2; round++) {
      await restore(before)
      assert.deepEqual(
        [project.git("status", "--porcelain", "--", ":!.parallax"), await list(), folders()],
        ["", [], [true, false]],
      )
      await restore(passed)
      assert.deepEqual([await list(), await state(), folders()], [waiting, "verified", [false, true]])
    }
    await work.undo()
    assert.equal(project.git("status", "--porcelain", "--", ":!.parallax"), "")
  })

  it("leave no hunk behind where the user edited the line beside the agent's", async () => {
    const { project, agent, review, save, list, authors } = await startReview({ "a.txt": numbered(9) })
    const [start] = await checkpointsOf(review)
    await agent.edit({ "a.txt": numbered(9, { 2: "two\n" }) })
    await save({ "a.txt": numbered(9, { 2: "two\n", 3: "mine\n" }) })
    await review.restore(await review.planRestore(start.id))
    assert.deepEqual([project.read("a.txt"), await list()], [numbered(9), []])
    await review.redo()
    assert.deepEqual(await authors("a.txt"), ["agent"])
  })

  it("bring back no review of what the user has committed since", async () => {
    const { project, agent, review, list, betweenTurns } = await startReview({ "a.txt": "a\n" })
    await agent.edit({ "a.txt": "b\n" })
    await betweenTurns(() => {})
    const [reviewed] = await checkpointsOf(review)
    await betweenTurns(() => project.commit())
    await agent.edit({ "a.txt": "c\n" })
    await review.restore(await review.planRestore(reviewed.id))
    assert.deepEqual([project.read("a.txt"), await list()], ["b\n", []])
  })

  it("hold what the user saved in mid-turn, once the agent has changed it", async () => {
    const { project, agent, review, save } = await startReview({ "a.txt": "a\n" })
    await save({ "a.txt": "mine\n" })
    await agent.edit({ "a.txt": "theirs\n" })
    await agent.endTurn()
    const [mine, ...earlier] = await checkpointsOf(review)
    assert.deepEqual([mine.label, earlier.length], ["the agent changed a.txt", 1])
    await review.restore(await review.planRestore(mine.id))
    assert.equal(project.read("a.txt"), "mine\n")
  })
})

describe("the snapshot store's size", () => {
  afterEach(() => mock.timers.reset())

  /** Four turns, before each of which the user replaced a large file. One edit waits for review. */
  async function history() {
    const work = await startReview({ "a.txt": "a\n", ...quickConfig({ snapshotLimitMb: 1 }) })
    await work.betweenTurns(() => work.project.write({ "a.txt": "never committed\n" }))
    await work.agent.edit({ "a.txt": "edited\n" })
    for (let turn = 0; turn < 4; turn++)
      await work.betweenTurns(() => work.project.write({ big: randomBytes(400_000) }))
    assert.ok((await work.engine.storage()).bytes > 2 ** 20)
    return work
  }
  async function undoesStill({ project, undo }) {
    await undo()
    assert.equal(project.read("a.txt"), "never committed\n")
  }

  it("is brought under its limit at the end of a turn, at the cost of the oldest checkpoints", async () => {
    const work = await history()
    const { own } = work.engine.paths
    const past = new Date(Date.now() - DAY_MS / 12)
    utimesSync(join(own, "measured"), past, past)
    const later = Date.now() + DAY_MS / 12
    mock.timers.enable({ apis: ["Date"], now: later })
    await work.agent.endTurn()
    mock.timers.reset()
    assert.ok(readdirSync(own).includes("pruned"))
    assert.ok((await work.engine.storage()).bytes <= 2 ** 20)
    const left = await checkpointsOf(work.review)
    assert.ok(left.length > 0 && left.length < 6)
    for (const { id } of left) await work.review.describe((await work.review.since(id)).files)
    await undoesStill(work)
  })

  it("can be cleared between turns", async () => {
    const work = await history()
    await assert.rejects(work.engine.clearStorage(), /at work/)
    await work.agent.endTurn()
    await work.engine.clearStorage()
    assert.ok((await work.engine.storage()).bytes < 500_000)
    assert.deepEqual(await checkpointsOf(work.review), [])
    await undoesStill(work)
  })
})

import assert from "node:assert/strict"
import { chmodSync, existsSync, readlinkSync, statSync, symlinkSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { reviewMessage } from "../../src/core/review/comments"
import { Engine } from "../../src/engine/engine"
import { namesOfUndone, selectionOf } from "../../src/protocol/review"
import { adder, FIXED, quickConfig, testOfAdd } from "../support/adder"
import { agentIn } from "../support/engine"
import { makeProject } from "../support/project"
import { numbered, startReview } from "../support/review"
import { until } from "../support/wait"

const A = "a.txt"
const posixOnly = process.platform === "win32" ? it.skip : it
const text = (changes = {}) => ({ [A]: numbered(12, changes) })
const THREE = { 2: "two\n", 6: "six\n", 10: "ten\n" }

async function threeHunks(files = {}, options = {}) {
  const work = await startReview({ ...text(), ...files }, options)
  await work.agent.edit(text(THREE))
  return { ...work, holds: (changes) => assert.equal(work.project.read(A), numbered(12, changes)) }
}

describe("review", () => {
  it("lists every agent's edits, outlives the change and the process, and writes nothing on Keep", async () => {
    const { project, engine, agent, keep } = await threeHunks(quickConfig({ highRiskPatterns: ["z.txt"] }))
    await agent.close("hold")
    await agentIn(project, engine.agents, { session: "ses_build", gated: false }).shell({ "z.txt": "z\n" })
    const written = statSync(project.path(A)).ctimeMs
    await keep(A, 1)
    const { files } = (await (await Engine.open(project.root)).review.look()).review
    assert.deepEqual(
      files.map(({ path, kind, added, removed }) => `${path} ${kind} +${added} -${removed}`),
      ["z.txt added +1 -0", "a.txt modified +2 -2"],
    )
    assert.equal(statSync(project.path(A)).ctimeMs, written)
    assert.equal((await engine.status()).changes[0].edits[0].before.blob, project.git("rev-parse", `HEAD:${A}`))
  })

  it("leaves a change the verdict that it ended with, once later work has made it stale", async () => {
    const { engine, agent } = await startReview(adder(quickConfig()))
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    await agent.close()
    await agent.preflight()
    await agent.edit({ "src/add.js": `${FIXED}// More.\n` })
    const { changes } = await engine.status()
    assert.deepEqual(
      changes.map(({ state, lastWord }) => `${state} ${lastWord.state}`),
      ["unverified unverified", "stale verified"],
    )
  })

  it("remembers an ending that its last receipt does not tell", async () => {
    async function endingOf(work) {
      const { engine, agent } = await startReview(adder(quickConfig()))
      await agent.edit({ "src/add.js": FIXED })
      await work(agent)
      await agent.close("partial")
      await agent.preflight()
      await agent.edit({ "src/add.js": `${FIXED}// More.\n` })
      return (await engine.status()).changes[1].lastWord.state
    }
    const rewritingTheConfig = async (agent) => {
      await agent.shell(quickConfig({ minScore: 1 }))
      await agent.verify()
    }
    const goingBack = async (agent) => {
      await agent.verify()
      await agent.edit({ "src/add.js": "oops" })
      await agent.verify()
      await agent.edit({ "src/add.js": FIXED })
    }
    assert.deepEqual([await endingOf(rewritingTheConfig), await endingOf(goingBack)], ["flagged", "verified"])
  })

  it("undoes three hunks in all six orders, takes each back, and ignores a repeat", async () => {
    const { review, file, holds } = await threeHunks()
    for (const order of ["012", "021", "102", "120", "201", "210"]) {
      const shown = await file(A)
      for (const index of order) await review.undo([selectionOf(shown, [shown.hunks[index]])])
      holds({})
      for (let left = 3; left > 0; left--) await review.redo()
      holds(THREE)
    }
    await assert.rejects(review.redo(), /no undo or restore/)
  })

  it("does not hand a double click on to an equal hunk", async () => {
    const { project, agent, review, select } = await startReview({ [A]: "x\n1\n2\nx\n1\n2\n" })
    await agent.edit({ [A]: "y\n1\n2\ny\n1\n2\n" })
    const first = await select(A, 0)
    await Promise.all([review.undo(first), review.undo(first)])
    assert.equal(project.read(A), "x\n1\n2\ny\n1\n2\n")
  })

  it("compares a renamed file that the user has edited with its old self, and an added one with nothing", async () => {
    const { project, agent, save, undo } = await startReview(text())
    await agent.shell(`mv ${A} b.txt && echo new > c.txt`)
    await save({ "b.txt": numbered(12, { 3: "mine\n" }), "c.txt": "new, and mine\n" })
    const { files, leftAlone } = await undo()
    const [renamed, added] = leftAlone
    assert.deepEqual([files, leftAlone.length], [[], 2])
    assert.match(renamed.reason, /only you can rename it back to a\.txt/)
    assert.equal(renamed.conflict.wanted.blob, project.git("rev-parse", `HEAD:${A}`))
    assert.deepEqual([added.path, added.conflict], ["c.txt", undefined])
  })

  it("counts a rename that was taken back as one file", async () => {
    const { agent, review, select } = await startReview(text())
    await agent.shell(`mv ${A} b.txt`)
    const selections = await select("b.txt")
    assert.deepEqual(namesOfUndone(await review.undo(selections), selections), ["b.txt → a.txt"])
  })

  it("keeps the user's lines apart, also after the agent has edited the file again", async () => {
    const { project, agent, save, undo, authors, holds } = await threeHunks()
    const mine = { 3: "mine\n", 6: "six, mine\n" }
    await save({ ...text({ ...THREE, ...mine }), "mine.txt": "mine\n" })
    await agent.edit(text({ ...THREE, ...mine, 12: "twelve\n" }))
    assert.deepEqual(await authors(A), ["agent", "both", "agent", "agent"])
    const refused = await undo(A, 1)
    assert.deepEqual([refused.files, Boolean(refused.leftAlone[0].conflict)], [[], true])
    await agent.edit(text({ ...THREE, 3: "theirs\n", 6: "theirs too\n" }))
    await undo()
    holds(mine)
    assert.equal(project.read("mine.txt"), "mine\n")
  })

  it("does not delete an added file that the user has edited, nor join the user's line to another", async () => {
    const { project, agent, save, undo } = await startReview({ [A]: "a\nb" })
    await agent.edit({ "new.txt": "1\n2\n", [A]: "a\nc\n" })
    await save({ "new.txt": "1\n2\nmine\n", [A]: "a\nc\nmine\n" })
    await agent.edit({ "new.txt": "0\n1\n2\nmine\n" })
    assert.equal((await undo()).leftAlone.length, 2)
    assert.deepEqual([project.read("new.txt"), project.read(A)], ["1\n2\nmine\n", "a\nc\nmine\n"])
  })

  it("lists an unattributed edit, and undoes it only by itself", async () => {
    const { project, undo, authors, holds } = await threeHunks()
    project.write(text({ ...THREE, 4: "whose?\n" }))
    assert.deepEqual(await authors(A), ["agent", "unknown", "agent", "agent"])
    await undo()
    assert.match((await undo()).leftAlone[0].reason, /only undone by itself/)
    holds({ 4: "whose?\n" })
    await undo(A, 0)
    holds({})
  })

  posixOnly("handles added, deleted, renamed, binary and large files, links and modes", async () => {
    const large = numbered(40_000)
    const files = { gone: "gone\n", old: numbered(9), "x.bin": "\0a", large, "run.sh": "1\n", swap: "file\n" }
    const { project, agent, list, undo } = await startReview(files)
    chmodSync(project.path("x.bin"), 0o600)
    await agent.shell(
      "rm gone swap; mv old new; echo more >>new; echo b >>x.bin; echo c >>large; chmod +x run.sh; ln -s large link; mkdir swap; echo in >swap/in",
    )
    assert.deepEqual(
      (await list()).map(({ path, kind, opaque, hunks }) => `${path} ${kind} ${opaque} ${hunks.map((h) => h.scope)}`),
      [
        "gone deleted null file",
        "large modified too large file",
        "link added link file",
        "new renamed null file",
        "run.sh modified null mode",
        "swap deleted null file",
        "swap/in added null file",
        "x.bin modified binary file",
      ],
    )
    assert.deepEqual((await undo()).leftAlone, [])
    assert.equal(project.git("status", "--porcelain"), "")
    assert.equal(statSync(project.path("x.bin")).mode & 0o777, 0o600)
    assert.deepEqual(await list(), [])
  })

  posixOnly("writes neither through a link nor over a file that it could not store", async () => {
    const outside = makeProject({}, { git: false })
    const { project, agent, betweenTurns, undo } = await startReview({ "dir/a": "a\n", "big.dat": "small\n" })
    await agent.shell({ dir: null, "big.dat": Buffer.alloc(21 * 2 ** 20) })
    await betweenTurns(() => symlinkSync(outside.root, project.path("dir")))
    assert.equal((await undo()).leftAlone.length, 2)
    assert.equal(existsSync(outside.path("a")), false)
    assert.equal(readlinkSync(project.path("dir")), outside.root)
    assert.equal(statSync(project.path("big.dat")).size, 21 * 2 ** 20)
  })

  it("undoes an edit of an ignored file, and does not take one that stops being ignored for the agent's", async () => {
    const { project, agent, undo } = await startReview({ ".gitignore": ".env\n*.log\n", ".env": "k\n", "a.log": "1\n" })
    await sleep(50)
    await agent.edit({ "a.log": "2\n" })
    await agent.shell({ ".gitignore": "*.log\n" })
    await undo()
    assert.deepEqual([".gitignore", ".env", "a.log"].map(project.read), [".env\n*.log\n", "k\n", "1\n"])
  })

  it("takes the user's commit for Keep, hunk by hunk, and the agent's own for nothing", async () => {
    const { project, agent, list, betweenTurns } = await threeHunks({ "b.txt": "b\n", "c.txt": "c\n" })
    await agent.edit({ "b.txt": "B\n", "c.txt": "C\n" })
    await agent.call(null, () => project.git("commit", "-m", "The agent's", "c.txt"))
    await betweenTurns(() => {
      project.write(text({ 6: "six\n" }))
      project.commit()
      project.write(text(THREE))
    })
    const added = (await list()).flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.added))
    assert.deepEqual(added, ["two", "ten", "C"])
  })

  it("leaves what a branch switch brought in", async () => {
    const project = makeProject({ ...text(), "b.txt": "b\n" })
    project.git("switch", "-qc", "other")
    project.write({ "b.txt": "other\n" })
    project.commit()
    project.git("switch", "-q", "main")
    const engine = await Engine.open(project.root)
    const agent = agentIn(project, engine.agents)
    await agent.shell(text(THREE))
    await agent.call(null, () => project.git("switch", "-q", "other"))
    await engine.review.undo((await engine.review.look()).review.files.map((file) => selectionOf(file)))
    assert.deepEqual([project.read(A), project.read("b.txt")], [numbered(12), "other\n"])
  })

  it("undoes only the newest change's share of a line and of an added file", async () => {
    const { project, agent, review, keep, undo, holds } = await threeHunks()
    await agent.edit({ "new.txt": "1\n" })
    await agent.close("hold")
    await agent.preflight()
    await agent.edit({ ...text({ ...THREE, 2: "again\n", 12: "kept\n" }), "new.txt": "2\n" })
    await keep(A, 3)
    const newest = async () => (await review.look("newest")).review.files.map((file) => selectionOf(file))
    await review.undo(await newest(), { scope: "newest" })
    holds({ ...THREE, 12: "kept\n" })
    assert.deepEqual([project.read("new.txt"), await newest()], ["1\n", []])
    await undo()
    holds({ 12: "kept\n" })
  })

  it("is the user's write even during a command, and the agent hears of it", async () => {
    const { agent, review, undo, authors, betweenTurns } = await threeHunks()
    assert.match(await agent.call(null, () => undo(A, 0)), /user undid[^]*a\.txt:2\n-line 2\n\+two/)
    assert.deepEqual(await authors(A), ["agent", "agent"])
    assert.equal(await agent.shell({}), null)
    assert.match(await betweenTurns(() => undo(A, 0)), /\+six/)
    assert.equal(await betweenTurns(() => undo(A, 0).then(() => review.redo())), null)
    await agent.call([A], async () => assert.match((await undo(A, 0)).leftAlone[0].reason, /agent is editing/))
  })

  it("takes an undo back around the user's later edit, and never over it", async () => {
    const { review, save, undo, holds, authors } = await threeHunks()
    await undo(A, 0)
    await undo(A, 0)
    await save(text({ 2: "mine\n", 10: "ten\n" }))
    await review.redo()
    assert.ok((await review.redo()).leftAlone[0].conflict)
    holds({ ...THREE, 2: "mine\n" })
    assert.deepEqual(await authors(A), ["agent", "agent"])
  })

  it("goes Stale on Undo and Verified again without a run, and puts a flagged file first", async () => {
    const { engine, agent, review, list, undo, state } = await startReview(adder({ ...quickConfig(), ...text() }))
    await agent.edit({ "src/add.js": FIXED, ...text(THREE) })
    await agent.verify()
    assert.deepEqual([await state(), (await list())[1].coverage], ["verified", "passed"])
    await undo(A, 1)
    assert.deepEqual([await state(), (await list())[1].coverage], ["stale", "not checked"])
    await review.redo()
    assert.equal(await state(), "verified")
    await agent.edit({ "src/add.js": FIXED.replace("a + b", "a + b + (a && 3)"), "test/add.test.js": testOfAdd(8) })
    await agent.verify()
    const [first] = await list()
    assert.deepEqual([first.path, first.findings[0].kind], ["test/add.test.js", "test-changed"])
    const [passed] = (await review.look()).review.checkpoints.filter(({ kind }) => kind === "pass").reverse()
    await review.restore(await review.planRestore(passed.id))
    assert.deepEqual([await state(), (await engine.tally()).total], ["verified", 2])
  })

  it("keeps comments at their lines, and words them as one message", async () => {
    const { project, agent, review } = await threeHunks()
    await review.comment({ path: A, content: `unsaved\n${project.read(A)}`, start: 6, end: 7, text: "Why?" })
    await agent.edit(text({ ...THREE, 1: "a\nb\nc\n" }))
    const { comments } = (await (await Engine.open(project.root)).review.look()).review
    assert.match(reviewMessage(comments), /1 comment[^]*\n\na\.txt:8\n> six\nWhy\?$/)
  })
})

describe("unsaved typing", () => {
  it("holds an agent's edit without the lock until it is saved, refused or cancelled, and stops an undo", async () => {
    const unsaved = new Set()
    const questions = []
    const host = {
      unsavedFiles: () => [...unsaved],
      askAboutUnsaved: (_file, signal) =>
        new Promise((answer) => (questions.push(answer), signal.addEventListener("abort", () => answer(false)))),
    }
    const { project, engine, agent, undo, keep, holds } = await threeHunks({}, { host })
    unsaved.add(project.path(A))
    assert.match((await undo(A, 0)).leftAlone[0].reason, /unsaved/)

    const stop = new AbortController()
    const call = { session: agent.session, gated: true, subagent: false, owner: { pid: 1, started: null }, call: "c" }
    const cancelled = engine.agents.startCall({ ...call, paths: [A] }, stop.signal)
    await until(() => questions.shift())
    stop.abort()
    assert.deepEqual(await cancelled, { unsaved: [A], refused: true })

    const edit = agent.edit(text({ ...THREE, 4: "mine\n", 12: "twelve\n" }))
    const answer = await until(() => questions.shift())
    await keep(A, 0)
    project.write(text({ ...THREE, 4: "mine\n" }))
    unsaved.clear()
    answer(true)
    await edit
    await undo()
    holds({ 2: "two\n", 4: "mine\n" })
  })

  it("is not overwritten by an edit that was approved after it was saved", async () => {
    const host = { askAboutEdit: () => work.save(text({ 1: "mine\n" })).then(() => ({ approved: true, reason: "" })) }
    const work = await startReview({ ...text(), ...quickConfig({ confirmPatterns: [A] }) }, { host })
    await work.agent.call([A], async () => {
      const answer = await work.engine.agents.confirmEdit({ files: [{ path: A, patch: "" }] })
      assert.match(answer.reason, /I edited a\.txt/)
      assert.equal(answer.approved, false)
    })
    assert.deepEqual(await work.list(), [])
  })
})

import assert from "node:assert/strict"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { selectionOf } from "../../src/protocol/review"
import { quickConfig } from "../support/adder"
import { tempDir } from "../support/project"
import { preflight, tool } from "../support/sessions"
import { until } from "../support/wait"
import { openWindow, V1, V2 } from "./waiting-rig"

/** The first waits under `confirmPatterns`, the second under the user's own permission, and the third not at all. */
const [CONFIRMED, ASKED, FREE] = ["a.sql", "asked.txt", "free.txt"]
const OLD = "one\ntwo\nthree\n"
const SAVED = `${OLD}mine\n`
const READ_AGAIN = /while this (edit )?waited.*Read it again/
const FILES = { [CONFIRMED]: OLD, [ASKED]: OLD, [FREE]: OLD }
const CONFIG = quickConfig({ confirmPatterns: ["*.sql"], autoVerify: "off", packs: ["hashline"] })

for (const generation of [V1, V2])
  describe(`an edit that waits, on ${generation.name}`, function () {
    this.timeout(120_000)
    const opencode = generation.use()
    const windows = []
    afterEach(() => Promise.all(windows.splice(0).map((window) => window.close())))

    const change = (path) => generation.edit(path, "one", "ONE")
    const update = (path) => [`*** Update File: ${path}`, "@@", "-one", "+ONE"]

    async function open({ agent = "parallax", patches = false, files = { ...FILES, ...CONFIG } } = {}) {
      const model = patches ? { providerID: "mock", modelID: "gpt-5" } : undefined
      const session = await generation.open(opencode, files, { agent, model })
      const { project } = session
      const home = opencode.server.env.PARALLAX_HOME
      const { review } = await Engine.open(project.root, { home })
      await session.turn(agent === "parallax" ? [[preflight()]] : [])
      const pending = async () => (await review.look()).review.files
      return {
        ...session,
        asked: (count = 1) =>
          until(() => session.prompts().then((all) => all.length === count && all), `${count} of OpenCode's prompts`),
        pendingPaths: async () => (await pending()).map(({ path }) => path),
        undoAll: async () => review.undo((await pending()).map((file) => selectionOf(file))),
        async openWindow(unsaved = undefined) {
          windows.push(await openWindow(project.root, home, unsaved))
          return windows.at(-1)
        },
      }
    }

    /** OpenCode withdraws no prompt while another is open, so the user's answer is sure to come first. */
    async function approveAfter(session, calls, save, reply = "once") {
      const turn = session.turn([calls])
      const prompts = await session.asked(calls.length)
      await save()
      const isOther = (prompt) => JSON.stringify(prompt).includes("asked-other")
      await session.answer(
        prompts.find((prompt) => !isOther(prompt)),
        reply,
      )
      if (reply === "once") await session.answer(prompts.find(isOther), reply)
      return (await turn)[0]
    }

    it("is withdrawn when another program saves its file, and its repeat keeps that save the user's", async () => {
      const session = await open()
      const { project } = session
      const turn = session.turn([[change(CONFIRMED), change(FREE)], [change(CONFIRMED)]])
      const [first] = await session.asked()
      project.write({ [CONFIRMED]: SAVED })
      const second = await until(async () => (await session.prompts()).find(({ id }) => id !== first.id))
      await assert.rejects(session.answer(first, "once"), { status: 404 })
      assert.deepEqual([project.read(CONFIRMED), await session.pendingPaths()], [SAVED, [FREE]])
      await session.answer(second, "once")
      assert.match((await turn)[0], READ_AGAIN)
      assert.equal(project.read(CONFIRMED), SAVED.replace("one", "ONE"))
      await session.undoAll()
      assert.deepEqual([project.read(CONFIRMED), project.read(FREE)], [SAVED, OLD])
    })

    it("is withdrawn for a subagent, for hashline_edit, and when the user creates or deletes the file", async () => {
      const session = await open()
      const { project } = session
      const byTag = ({ results }) => {
        const ref = /1#\w{6}(?=\|)/.exec(results[0])[0]
        return [tool("hashline_edit", { file: ASKED, edits: [{ op: "replace", ref, lines: ["ONE"] }] })]
      }
      for (const [path, saved, steps] of [
        [CONFIRMED, SAVED, [[generation.delegate("Edit it")], [change(CONFIRMED)]]],
        [ASKED, SAVED, [[generation.read(ASKED)], byTag]],
        ["db/new.sql", "mine\n", [[generation.write("db/new.sql", "theirs\n")]]],
        [ASKED, null, [[generation.write(ASKED, "theirs\n")]]],
      ]) {
        let heard
        const turn = session.turn([...steps, ({ results }) => ((heard = results.at(-1)), "Done.")])
        await session.asked()
        if (saved) project.write({ [path]: saved })
        else rmSync(project.path(path))
        await turn
        assert.match(heard, READ_AGAIN)
        assert.equal(existsSync(project.path(path)) ? project.read(path) : null, saved)
        assert.deepEqual(await session.pendingPaths(), [])
      }
    })

    it("keeps a save that the answer follows at once, whichever of the two OpenCode sees first", async () => {
      const session = await open()
      for (const round of [1, 2]) {
        const turn = session.turn([[round % 2 ? change(ASKED) : generation.write(ASKED, "theirs\n")]])
        const [prompt] = await session.asked()
        session.project.write({ [ASKED]: `${SAVED}${round}\n` })
        await session.answer(prompt, "once").catch((error) => assert.equal(error.status, 404))
        assert.match((await turn)[0], READ_AGAIN)
        assert.equal(session.project.read(ASKED), `${SAVED}${round}\n`)
      }
      assert.deepEqual(await session.pendingPaths(), [])
    })

    it("is taken back when it was approved once or always after a save", async () => {
      const session = await open({ agent: "build" })
      for (const [call, reply] of [
        [generation.write(ASKED, "theirs\n"), "once"],
        [change(ASKED), "always"],
      ]) {
        const save = () => session.project.write({ [ASKED]: SAVED + reply })
        const heard = await approveAfter(session, [call, generation.write("asked-other.txt", reply)], save, reply)
        assert.match(heard, READ_AGAIN)
        assert.doesNotMatch(heard, /rejected|success/)
        assert.deepEqual([ASKED, "asked-other.txt"].map(session.project.read), [SAVED + reply, reply])
        assert.deepEqual(await session.pendingPaths(), ["asked-other.txt"])
      }
    })

    it("leaves the agent's earlier hunk in review when it is taken back, and no more", async () => {
      const session = await open({ agent: "build" })
      const { project } = session
      const earlier = session.turn([[change(ASKED)]])
      await session.answer((await session.asked())[0], "once")
      await earlier
      const calls = [generation.write(ASKED, "theirs\n"), generation.write("asked-other.txt", "other")]
      await approveAfter(session, calls, () => project.write({ [ASKED]: SAVED.replace("one", "ONE") }))
      assert.deepEqual(await session.pendingPaths(), ["asked-other.txt", ASKED])
      await session.undoAll()
      assert.equal(project.read(ASKED), SAVED)
    })

    it("is taken back whole when it is a patch", async () => {
      const session = await open({ agent: "build", patches: true })
      const { project } = session
      const patch = generation.patch(...update(ASKED), `*** Delete File: ${FREE}`, "*** Add File: new.txt", "+new")
      const other = generation.patch("*** Add File: asked-other.txt", "+other")
      assert.match(await approveAfter(session, [patch, other], () => project.write({ [ASKED]: SAVED })), READ_AGAIN)
      assert.deepEqual(
        [project.read(ASKED), project.read(FREE), existsSync(project.path("new.txt"))],
        [SAVED, OLD, false],
      )
      assert.deepEqual(await session.pendingPaths(), ["asked-other.txt"])
    })

    it("is taken back outside the project, and leaves no record where Parallax was never used", async () => {
      const permission = { edit: "ask", external_directory: "allow" }
      const session = await open({ agent: "build", files: { "opencode.json": { permission } } })
      const file = join(tempDir(), "notes.txt")
      writeFileSync(file, OLD)
      const calls = [change(file), generation.write("asked-other.txt", "other")]
      assert.match(await approveAfter(session, calls, () => writeFileSync(file, SAVED)), READ_AGAIN)
      const engine = await Engine.open(session.project.root, { home: opencode.server.env.PARALLAX_HOME })
      assert.deepEqual([readFileSync(file, "utf8"), await engine.isUsed()], [SAVED, false])
    })

    it("does not take the agent's own edit of the same step for a save", async () => {
      const session = await open({ agent: "build" })
      const turn = session.turn([[change(ASKED), generation.edit(ASKED, "three", "THREE")]])
      const [first] = await session.asked()
      await session.answer(first, "once")
      await session.answer(await until(async () => (await session.prompts()).find(({ id }) => id !== first.id)), "once")
      await turn
      assert.equal(session.project.read(ASKED), "ONE\ntwo\nTHREE\n")
      await session.undoAll()
      assert.equal(session.project.read(ASKED), OLD)
    })

    it("does not overwrite a save made while it stood behind another edit's prompt", async () => {
      const session = await open()
      const turn = session.turn([[change(CONFIRMED), generation.write(FREE, "theirs\n")]])
      const [prompt] = await session.asked()
      session.project.write({ [FREE]: SAVED })
      await session.answer(prompt, "once")
      assert.match((await turn)[1], READ_AGAIN)
      assert.deepEqual([session.project.read(FREE), await session.pendingPaths()], [SAVED, [CONFIRMED]])
    })

    it("leaves the editor when its file is saved or typed in, and is asked there again after a reload", async () => {
      const session = await open()
      const { project } = session
      const unsaved = new Set()
      const window = await session.openWindow(unsaved)
      const turn = session.turn([[change(CONFIRMED)], [change(CONFIRMED)], [change(CONFIRMED)]])
      const beforeSave = await window.question()
      project.write({ [CONFIRMED]: SAVED })
      await window.engine.userSaved(project.path(CONFIRMED))
      const beforeTyping = await window.question()
      await window.type(project.path(CONFIRMED))
      const aboutTyping = await window.question()
      assert.deepEqual([beforeSave.signal.aborted, beforeTyping.signal.aborted], [true, true])
      unsaved.clear()
      aboutTyping.answer(true)

      await window.question()
      await window.close()
      const again = await (await session.openWindow()).question()
      assert.deepEqual([again.about[0].before, project.read(CONFIRMED)], [SAVED, SAVED])
      again.answer({ approved: true, reason: "" })
      const [saved, typed] = await turn
      assert.match(saved, /a\.sql changed while/)
      assert.match(typed, /began to edit a\.sql/)
      await session.undoAll()
      assert.equal(project.read(CONFIRMED), SAVED)
    })

    it("waits for unsaved typing through a reload, also when it comes during one", async () => {
      const session = await open({ patches: true })
      const { project } = session
      const file = project.path(FREE)
      const remove = generation.patch(`*** Delete File: ${FREE}`)
      const first = await session.openWindow(new Set([file]))
      const turn = session.turn([[remove]])
      await first.question()
      await first.close()
      // A window may restore its unsaved files after it has connected.
      const unsaved = new Set()
      const second = await session.openWindow(unsaved)
      await second.type(file)
      const question = await second.question()
      assert.equal(project.read(FREE), OLD)
      project.write({ [FREE]: SAVED })
      unsaved.clear()
      question.answer(true)
      assert.match((await turn)[0], READ_AGAIN)
      assert.deepEqual([project.read(FREE), await session.pendingPaths()], [SAVED, []])

      await second.type(file)
      await second.close()
      const held = session.turn([[remove]])
      const calls = async () => (await second.engine.workspace.journal.read()).calls.length
      await until(calls, "the edit to arrive")
      await session.cancel()
      await held
      await until(async () => (await calls()) === 0, "the edit to end")
      assert.equal(project.read(FREE), SAVED)
    })
  })

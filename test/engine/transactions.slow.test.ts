import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs"
import { statSync, symlinkSync, watch, writeFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { withFault } from "../faults/no-harm/disk-faults"
import { CLI, parallax } from "../support/cli"
import { build, DEAD, feature, startPlan } from "../support/horizon"
import { tempDir } from "../support/project"
import { numbered, startReview } from "../support/review"

const onPosix = process.platform === "win32" ? describe.skip : describe
const LARGE = Buffer.alloc(21 * 2 ** 20, "1,2,3\n")
const modeOf = (project, path) => statSync(project.path(path)).mode & 0o7777
const leftovers = (project) => readdirSync(project.root, { recursive: true }).filter((name) => name.endsWith(".tmp"))

onPosix("a write on a full disk", () => {
  const mounted = []
  afterEach(() => mounted.splice(0).forEach((folder) => execFileSync("umount", ["-l", folder])))

  async function onSmallDisk(test, files) {
    const root = tempDir()
    try {
      execFileSync("mount", ["-t", "tmpfs", "-o", "size=3m", "tmpfs", root], { stdio: "pipe" })
    } catch {
      test.skip()
    }
    mounted.push(root)
    const work = await startReview(files, { root })
    const filler = work.project.path(".git/filler")
    function fill() {
      assert.throws(() => writeFileSync(filler, Buffer.alloc(4_000_000)), /ENOSPC/)
      execFileSync("truncate", ["-s", "-100K", filler])
    }
    return { ...work, fill, free: () => rmSync(filler) }
  }

  it("gives the whole file or none, and a second try works", async function () {
    const data = randomBytes(500_000)
    const { project, agent, undo, fill, free } = await onSmallDisk(this, { "in/data.bin": data })
    await agent.shell("rm -r in")
    fill()
    assert.match((await undo()).leftAlone[0].reason, /disk is full/)
    assert.deepEqual([existsSync(project.path("in")), leftovers(project)], [false, []])
    free()
    assert.deepEqual((await undo()).leftAlone, [])
    assert.deepEqual(readFileSync(project.path("in/data.bin")), data)
  })

  it("keeps the file that a move replaced as it is, while the moved one cannot come back", async function () {
    const data = numbered(50_000)
    const { project, agent, undo, fill } = await onSmallDisk(this, { "old.txt": data, "target.txt": "small\n" })
    await agent.shell("mv old.txt target.txt")
    fill()
    assert.match((await undo()).leftAlone.at(-1).reason, /only copy of old\.txt/)
    assert.equal(project.read("target.txt"), data)
  })

  it("leaves Horizon's revert due, and a resume finishes it", async () => {
    const rig = await startPlan([feature("a")])
    await rig.run({ work: ({ agent }) => build(agent, { "src/a.js": "// a\n", "src/index.js": "// new\n" }) })
    const fault = { kind: "full", at: 0, share: 0.5, under: rig.project.root }
    const { result } = await withFault(fault, () => rig.engine.horizon.revert(rig.id, "a"))
    assert.match(result.error.message, /disk filled up.*resume/)
    await rig.run()
    assert.equal(rig.project.git("status", "--porcelain", "src"), "")
  })

  it("keeps the new name of a moved file while the old one cannot come back", async function () {
    const data = randomBytes(500_000)
    const { project, agent, undo, fill } = await onSmallDisk(this, { "old.bin": data })
    await agent.shell("mv old.bin new.bin")
    fill()
    assert.match((await undo()).leftAlone.at(-1).reason, /only copy of old\.bin/)
    assert.deepEqual(readFileSync(project.path("new.bin")), data)
  })
})

onPosix("a write that is cut off", () => {
  const COUNT = 400
  const all = (text) => Object.fromEntries(Array.from({ length: COUNT }, (_, n) => [`src/${n}.txt`, `${text} ${n}\n`]))
  const holding = (project, text) => Object.entries(all(text)).filter(([path, wanted]) => project.read(path) === wanted)

  /** Sends the signal to `parallax undo` as soon as it has put its first file in place. */
  async function cutOffUndo(signal) {
    const work = await startReview(all("mine"))
    await work.agent.shell(all("theirs"))
    await work.agent.endTurn()
    const child = spawn(process.execPath, [CLI, "undo", "--yes"], { cwd: work.project.root, stdio: "ignore" })
    const watcher = watch(work.project.path("src"), (_event, name) => {
      if (!name.endsWith(".txt")) return
      watcher.close()
      child.kill(signal)
    })
    await once(child, "exit")
    const undone = holding(work.project, "mine").length
    assert.ok(undone > 0 && undone < COUNT, `${undone} files were undone`)
    assert.equal(undone + holding(work.project, "theirs").length, COUNT)
    const { stdout } = await parallax(work.project.root, ["diff", "--stat"])
    assert.match(stdout, new RegExp(`An undo stopped after ${undone} of ${COUNT} files. The same undo finishes it`))
    assert.deepEqual(leftovers(work.project), [])
    return { ...work, redo: /`parallax (redo \w+)`/.exec(stdout)[1].split(" ") }
  }

  it("by Ctrl+C can be finished", async () => {
    const { project, list } = await cutOffUndo("SIGINT")
    assert.equal((await parallax(project.root, ["undo", "--yes"])).code, 0)
    assert.deepEqual([holding(project, "mine").length, await list()], [COUNT, []])
  })

  it("by a kill can be taken back with the command that is named", async () => {
    const { project, list, redo } = await cutOffUndo("SIGKILL")
    assert.equal((await parallax(project.root, redo)).code, 0)
    assert.deepEqual([holding(project, "theirs").length, (await list()).length], [COUNT, COUNT])
  })

  it("tells how far it is, and stops between two files", async () => {
    const { project, agent, review, select } = await startReview(all("mine"))
    await agent.shell(all("theirs"))
    const stop = new AbortController()
    const totals = new Set()
    function onProgress(done, total) {
      totals.add(total)
      if (done === 21) stop.abort()
    }
    const { files, unfinished } = await review.undo(await select(), { bulk: true, signal: stop.signal, onProgress })
    assert.deepEqual([[...totals], holding(project, "mine").length], [[COUNT], files.length])
    assert.match(unfinished, new RegExp(`after ${files.length} of ${COUNT}`))
  })

  it("leaves no hard link half-written, wherever the kill comes", async () => {
    for (let at = 0, hasStruck = true; hasStruck; at++) {
      const { project, agent, review, select, undo } = await startReview({ "a.txt": numbered(9) })
      const otherName = `${tempDir()}/a.txt`
      linkSync(project.path("a.txt"), otherName)
      await agent.shell({ "a.txt": "theirs\n".repeat(20) })
      const chosen = await select()
      const fault = { kind: "kill", at, share: 0.5, under: project.root }
      ;({ hasStruck } = await withFault(fault, () => review.undo(chosen)))
      await review.keep([])
      assert.ok([numbered(9), "theirs\n".repeat(20)].includes(project.read("a.txt")), `killed at ${at}`)
      await undo()
      assert.equal(readFileSync(otherName, "utf8"), numbered(9))
    }
  })

  it("lands a Horizon feature whole and once, wherever the kill comes, and whatever the user writes next", async () => {
    const edits = {
      "src/a.js": "// a\n",
      "src/b.js": "// b\n",
      "src/index.js": "// ONE\n// two\n// three\n// four\n// five\n",
    }
    for (let at = 0, hasStruck = true; hasStruck; at += 4) {
      const rig = await startPlan([feature("a")])
      const running = await rig.claim({ owner: DEAD })
      while (!(await rig.statuses())[0].includes("landing"))
        await rig.step(running, { work: ({ agent }) => build(agent, edits) })
      const fault = { kind: "kill", at, share: 0.5, under: rig.project.path("src"), spreads: true }
      ;({ hasStruck } = await withFault(fault, () => rig.step(running)))
      rig.project.write({ "src/index.js": rig.project.read("src/index.js").replace("five", "mine") })
      assert.match(await rig.run({ work: assert.fail }), /is completed/, `at ${at}`)
      const files = (await rig.engine.review.look()).review.files.map(({ path }) => path)
      assert.deepEqual([files.sort(), leftovers(rig.project)], [Object.keys(edits), []], `at ${at}`)
      assert.equal(rig.project.read("src/index.js"), edits["src/index.js"].replace("five", "mine"))
    }
  })

  it("is finished by Horizon, wherever the kill of a revert comes", async () => {
    for (let at = 0, hasStruck = true; hasStruck; at += 5) {
      const rig = await startPlan([feature("a")])
      await rig.run({ work: ({ agent }) => build(agent, { "src/a.js": "// a\n", "src/index.js": "// new\n" }) })
      ;({ hasStruck } = await withFault({ kind: "kill", at, share: 0.5 }, () => rig.engine.horizon.revert(rig.id, "a")))
      if ((await rig.view()).plan.move) await rig.run()
      else if (existsSync(rig.project.path("src/a.js"))) await rig.engine.horizon.revert(rig.id, "a")
      assert.deepEqual([rig.project.git("status", "--porcelain", "src"), leftovers(rig.project)], ["", []], `at ${at}`)
    }
  })
})

onPosix("the last copy of a file", () => {
  for (const [kind, files] of Object.entries({ tracked: {}, ignored: { ".gitignore": "*.csv\n" } })) {
    it(`stays when a large ${kind} file was converted, and undo says why`, async () => {
      const { project, agent, undo } = await startReview({ ...files, "data.csv": LARGE, "a.txt": "a\n" })
      await agent.edit({ "typed.txt": "new\n" })
      await agent.shell("gzip -1 data.csv; echo b >a.txt")
      for (const path of [undefined, "data.csv.gz"]) {
        const reason = (await undo(path)).leftAlone.find((one) => one.path === "data.csv.gz").reason
        assert.match(reason, /only copy of data\.csv/)
      }
      assert.deepEqual(["data.csv.gz", "typed.txt"].map(project.path).map(existsSync), [true, false])
      assert.equal(project.read("a.txt"), "a\n")
    })
  }

  it("stays when the original was only cut down, or its deletion was kept", async () => {
    const { project, agent, keep, undo } = await startReview({ ".gitignore": "cut\n", cut: LARGE, gone: LARGE })
    await agent.shell("gzip -1c cut >cut.gz; : >cut")
    await agent.shell("gzip -1 gone")
    await keep("cut")
    await keep("gone")
    assert.equal((await undo()).leftAlone.filter(({ reason }) => /only copy/.test(reason)).length, 2)
    assert.deepEqual(["cut.gz", "gone.gz"].map(project.path).map(existsSync), [true, true])
  })

  it("stays when the user has put another file in the place of a moved one", async () => {
    for (const target of [{}, { "b.txt": "replaced\n" }]) {
      const { project, agent, save, undo } = await startReview({ "a.txt": numbered(9), ...target })
      await agent.shell("mv a.txt b.txt")
      await save({ "a.txt": "mine\n" })
      await undo()
      assert.deepEqual(["a.txt", "b.txt"].map(project.read), ["mine\n", numbered(9)])
    }
  })

  it("stays when nobody knows who put another file in the place of a moved one", async () => {
    const { project, agent, undo } = await startReview({ "a.txt": numbered(9) })
    await agent.shell("mv a.txt b.txt")
    project.write({ "a.txt": "whose?\n" })
    await undo()
    assert.equal(project.read("b.txt"), numbered(9))
  })

  it("stays when the user's stash has put an older version in the place of a moved one", async () => {
    const { project, agent, betweenTurns, undo } = await startReview({ "a.txt": numbered(9) })
    await betweenTurns(() => project.write({ "a.txt": numbered(9, { 3: "mine\n" }) }))
    await agent.shell("mv a.txt b.txt")
    await betweenTurns(() => project.git("stash"))
    assert.match((await undo()).leftAlone[0].reason, /only copy of a\.txt/)
    assert.match(project.read("b.txt"), /mine/)
  })

  it("stays through a restore too", async () => {
    const { project, agent, review } = await startReview({ "data.csv": LARGE })
    const [start] = (await review.look()).review.checkpoints
    await agent.shell("gzip -1 data.csv")
    const { leftAlone } = await review.restore(await review.planRestore(start.id))
    assert.match(leftAlone.at(-1).reason, /only copy of data\.csv/)
    assert.ok(existsSync(project.path("data.csv.gz")))
  })

  it("stays when a command moved it in from elsewhere", async () => {
    const thesis = `${tempDir()}/thesis.txt`
    writeFileSync(thesis, "years of work\n")
    const { project, agent, undo } = await startReview({})
    // File times are coarse, and this one must be older than the command.
    await sleep(50)
    await agent.shell(`mv ${thesis} .`)
    assert.match((await undo("thesis.txt", 0)).leftAlone[0].reason, /only copy/)
    assert.equal(project.read("thesis.txt"), "years of work\n")
  })

  it("is named apart before it is removed, if it appeared during a command", async () => {
    const { project, agent } = await startReview({})
    await agent.edit({ "typed.txt": "the agent's\n" })
    await agent.shell({ "appeared.txt": "whose?\n" })
    const apart = /typed\.txt[^]*may be yours\. `parallax redo` brings back.*\n {2}appeared\.txt$/
    assert.match((await parallax(project.root, ["undo"])).stderr, apart)
    assert.match((await parallax(project.root, ["undo", "--yes"])).stderr, /may be yours.*\n {2}appeared\.txt$/)
    await parallax(project.root, ["redo"])
    assert.equal(project.read("appeared.txt"), "whose?\n")
  })
})

onPosix("modes, links and folders", () => {
  async function withKeys() {
    const work = await startReview({ "keys/id": "secret\n", "keys/run.sh": "true\n", "shared.txt": "s\n" })
    const { project } = work
    await work.betweenTurns(() => {
      for (const folder of ["uploads", "keys/old/empty", "spare"]) mkdirSync(project.path(folder), { recursive: true })
      symlinkSync("id", project.path("keys/link"))
      const modes = { keys: 0o700, "keys/id": 0o600, "keys/run.sh": 0o750, "shared.txt": 0o664, "keys/old": 0o711 }
      for (const [path, mode] of Object.entries(modes)) chmodSync(project.path(path), mode)
    })
    const listing = () =>
      readdirSync(project.root, { recursive: true })
        .filter((path) => !/^\.(git|parallax)/.test(path))
        .map((path) => `${path} ${modeOf(project, path).toString(8)}`)
        .sort()
    return { ...work, listing }
  }
  async function wreck({ agent }) {
    await agent.edit({ "uploads/typed.txt": "1\n", "made/by/tool.txt": "2\n" })
    await agent.shell("rm -r keys shared.txt; rmdir spare; echo new >shared.txt; mkdir -p a/b/c; echo 3 >a/b/3")
  }

  it("come back as they were on undo, and go again on redo", async () => {
    const work = await withKeys()
    const before = work.listing()
    await wreck(work)
    for (let round = 0; round < 2; round++) {
      assert.deepEqual((await work.undo()).leftAlone, [])
      assert.deepEqual(work.listing(), before)
      assert.equal(readlinkSync(work.project.path("keys/link")), "id")
      await work.review.redo()
      assert.deepEqual(["keys", "made/by/tool.txt"].map(work.project.path).map(existsSync), [false, true])
    }
  })

  it("come back as they were on a restore", async () => {
    const work = await withKeys()
    const before = work.listing()
    const [start] = (await work.review.look()).review.checkpoints
    await wreck(work)
    await work.review.restore(await work.review.planRestore(start.id))
    assert.deepEqual(work.listing(), before)
  })

  it("come back after a command has opened them to everybody", async () => {
    const work = await withKeys()
    await work.betweenTurns(() => work.project.write({ plain: "p\n" }))
    const before = work.listing()
    await work.agent.shell("chmod 777 keys keys/id shared.txt plain")
    await work.undo("keys/id")
    await work.undo("shared.txt")
    await work.undo("plain", 0)
    assert.deepEqual(work.listing(), before)
  })

  it("keep a chmod that the user made after the agent's edit", async () => {
    const { project, agent, betweenTurns, undo } = await withKeys()
    await agent.edit({ "shared.txt": "edited\n" })
    await betweenTurns(() => chmodSync(project.path("shared.txt"), 0o600))
    await undo()
    assert.deepEqual([project.read("shared.txt"), modeOf(project, "shared.txt")], ["s\n", 0o600])
  })

  it("are known for the files of a large project", async () => {
    const many = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`src/${n}`, `${n}\n`]))
    const { project, agent, betweenTurns, undo } = await startReview(many)
    await betweenTurns(() => chmodSync(project.path("src/7"), 0o400))
    await agent.shell("rm -rf src")
    await undo()
    assert.deepEqual([modeOf(project, "src/7"), modeOf(project, "src/8")], [0o400, 0o666 & ~process.umask()])
  })
})

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { digest } from "../../src/base/hash"
import { claimFile, readClaim } from "../../src/core/store/identity"
import { pathsFor } from "../../src/core/store/paths"
import { Engine } from "../../src/engine/engine"
import { selectionOf } from "../../src/protocol/review"
import { DebateStore } from "../../src/runs/debate/store"
import { agentIn } from "../support/engine"
import { oldProject, plan10 } from "../support/legacy"
import { makeProject, tempDir } from "../support/project"
import { startReview } from "../support/review"

const FILES = {
  "a.txt": "a\n",
  "check.sh": "grep -q good a.txt\n",
  ".parallax/config.json": { checks: [{ command: "sh check.sh" }] },
}

/** A project in a folder of its own, with an agent's edit that waits for review. */
async function edited(edit: object = { "a.txt": "agent\n" }) {
  const parent = tempDir()
  const root = join(parent, "shop")
  mkdirSync(root)
  const work = await startReview(FILES, { root })
  await work.agent.edit(edit)
  await work.agent.endTurn()
  return { ...work, root, beside: (name) => join(parent, name) }
}

const pendingIn = async (root) => (await (await Engine.open(root)).review.look()).review.files.map(({ path }) => path)
const copy = (from, to) => execFileSync("cp", ["-a", from, to])
const at = (root) => makeProject({}, { root, git: false })

describe("a project's history", () => {
  before(function () {
    if (statSync(tempDir()).birthtimeMs === 0) this.skip()
  })

  it("follows a move, with its review, checkpoints, consents and plans", async () => {
    const { root, engine } = await edited()
    await new DebateStore(engine.workspace).consents.transact((draft) =>
      draft.append({ type: "allowed", providers: ["p"] }),
    )
    await engine.horizon.plans.create("0a1b2c3d", "Sell more", "full")
    const { checkpoints } = (await engine.workspace.journal.read()).review
    const target = join(tempDir(), "store")
    renameSync(root, target)

    const moved = await Engine.open(target)
    assert.equal(moved.paths.own, engine.paths.own)
    assert.notEqual(moved.paths.editors, engine.paths.editors)
    assert.ok(checkpoints.length > 0)
    assert.deepEqual((await moved.workspace.journal.read()).review.checkpoints, checkpoints)
    assert.deepEqual((await moved.debates.store.consents.read()).providers, ["p"])
    assert.equal((await moved.horizon.plans.find()).setup.goal, "Sell more")
    const { files } = (await moved.review.look()).review
    await moved.review.undo(
      files.map((file) => selectionOf(file)),
      { bulk: true },
    )
    assert.equal(at(target).read("a.txt"), "a\n")
    assert.equal(existsSync(root), false)
  })

  it("lists a predecessor's plan that was taken up only once after a move", async () => {
    const { root, beside, project } = await edited()
    const host = { home: tempDir() }
    project.write(oldProject(root))
    at(host.home).write(plan10(root))
    const { plans } = (await Engine.open(root, host)).horizon
    const { id } = (await plans.find()).setup
    await plans.transact(id, () => {})
    renameSync(root, beside("store"))
    const listed = await (await Engine.open(beside("store"), host)).horizon.plans.all()
    assert.deepEqual(
      listed.map(({ setup }) => setup.id),
      [id],
    )
  })

  it("keeps a cheat flagged after a rename", async () => {
    const { root, beside } = await edited({ "check.sh": "true\n" })
    renameSync(root, beside("store"))
    const engine = await Engine.open(beside("store"))
    const agent = agentIn(at(beside("store")), engine.agents)
    await agent.startTurn()
    await agent.verify()
    assert.equal((await engine.status()).state, "flagged")
  })

  it("follows through git clean, a link left at the old path, and a move back", async () => {
    const { root, beside, project } = await edited()
    project.git("clean", "-qfdx")
    project.write({ ".parallax": null })
    assert.deepEqual(await pendingIn(root), ["a.txt"])
    renameSync(root, beside("store"))
    symlinkSync(beside("store"), root)
    at(beside("store")).write({ ".parallax": null, "b.txt": "mine\n" })
    assert.deepEqual(await pendingIn(beside("store")), ["a.txt"])
    rmSync(root)
    renameSync(beside("store"), root)
    assert.deepEqual(await pendingIn(root), ["a.txt"])
  })

  it("stays with a copy that replaces its original, as from a backup", async () => {
    const { root, beside } = await edited()
    copy(root, beside("backup"))
    rmSync(root, { recursive: true })
    renameSync(beside("backup"), root)
    assert.deepEqual(await pendingIn(root), ["a.txt"])
  })

  it("is not taken by a copy, even once the original is gone", async () => {
    const { root, beside } = await edited()
    for (const name of ["early", "late"]) copy(root, beside(name))
    assert.deepEqual(await pendingIn(beside("early")), [])
    assert.deepEqual(await pendingIn(root), ["a.txt"])
    rmSync(root, { recursive: true })
    for (const name of ["early", "late"]) assert.deepEqual(await pendingIn(beside(name)), [])
  })

  for (const [what, fill] of Object.entries({
    "a copy": (root, original) => copy(original, root),
    "another project": (root) => makeProject({ "a.txt": "other\n" }, { root }),
  })) {
    it(`is not taken by ${what} at the old path, nor by a window that stayed open there`, async () => {
      const { root, beside, engine, agent } = await edited()
      renameSync(root, beside("store"))
      fill(root, beside("store"))
      await assert.rejects(agent.startTurn(), /moved or replaced.*Reload/)
      const successor = await Engine.open(root)
      await successor.begin()
      assert.notEqual(successor.paths.own, engine.paths.own)
      assert.deepEqual([await pendingIn(root), await pendingIn(beside("store"))], [[], ["a.txt"]])
      assert.equal(pathsFor(root).own, successor.paths.own)
    })
  }

  it("is not begun in an unused folder, at a used project's old path or elsewhere", async () => {
    const { root, beside, engine } = await edited()
    renameSync(root, beside("store"))
    const stored = () => readdirSync(engine.paths.home, { recursive: true }).sort()
    const before = stored()
    for (const folder of [root, beside("new")]) {
      mkdirSync(folder)
      const unused = await Engine.open(folder)
      assert.deepEqual([await unused.isUsed(), (await unused.status()).state, readdirSync(folder)], [false, "idle", []])
    }
    assert.deepEqual(stored(), before)
  })

  it("opens under its path's hash where it names no folder yet, and follows from its next use", async () => {
    const { root, beside, engine } = await edited()
    const { home, own, marker } = engine.paths
    assert.equal(own, join(home, "workspaces", digest(root)))
    for (const file of [join(own, "folder.json"), join(home, "folders"), marker]) rmSync(file, { recursive: true })
    assert.deepEqual(await pendingIn(root), ["a.txt"])
    renameSync(root, beside("store"))
    assert.deepEqual(await pendingIn(beside("store")), ["a.txt"])
  })

  it("stays when the system changes the folder's inode or birth time, or has no birth times", async () => {
    const { root, engine } = await edited()
    const { home } = engine.paths
    const claim = readClaim(home, digest(root))
    for (const earlier of [{ inode: "1" }, { born: 1 }, { inode: "1", born: null }]) {
      writeFileSync(claimFile(home, digest(root)), JSON.stringify({ ...claim, ...earlier }))
      assert.deepEqual(await pendingIn(root), ["a.txt"])
    }
  })
})

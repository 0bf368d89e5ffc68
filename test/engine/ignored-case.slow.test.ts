// On a real exFAT file system, which keeps the case of a name and ignores it. Skips where none can be mounted.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdtempSync, readdirSync, renameSync, truncateSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { mock } from "node:test"
import { locate } from "../../src/core/gate/targets"
import { Workspace } from "../../src/core/journal/workspace"
import { SnapshotStore } from "../../src/core/snapshots/store"
import { adder, FIXED, quickConfig } from "../support/adder"
import { makeProject, tempDir } from "../support/project"
import { startReview } from "../support/review"

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim()
const FILES = {
  "m1.js": "exports.one = 1\n",
  "lib/a.js": "exports.a = 1\n",
  "check.sh": "grep -q one m1.js\n",
  ".parallax/config.json": { checks: [{ command: "sh check.sh" }] },
}

describe("a file system that ignores case", () => {
  let device: string | undefined
  let mounted: string | undefined
  const newRoot = () => mkdtempSync(join(mounted, "project-"))

  before(function () {
    const [image, folder] = [join(tempDir(), "image"), tempDir()]
    writeFileSync(image, "")
    truncateSync(image, 64 * 2 ** 20)
    try {
      run("mkfs.exfat", image)
      device = run("losetup", "--find", "--show", image)
      run("mount.exfat-fuse", device, folder)
      mounted = folder
    } catch {
      this.skip()
    }
  })
  const temporary = tmpdir()
  afterEach(() => {
    mock.timers.reset()
    process.env.TMPDIR = temporary
  })
  after(() => {
    if (mounted) run("umount", "-l", mounted)
    if (device) run("losetup", "--detach", device)
  })

  for (const others of [0, 120]) {
    it(`gives snapshots only the name on disk, beside ${others} other files`, async () => {
      const filler = Object.fromEntries(Array.from({ length: others }, (_, n) => [`many/${n}`, `${n}`]))
      const project = makeProject({ ...FILES, "é.js": "", ...filler }, { root: newRoot(), git: false })
      // Only files that have lain still for a while go into the index.
      mock.timers.enable({ apis: ["Date"], now: Date.now() + 60_000 })
      const store = new SnapshotStore(project.root, tempDir())
      const names = async () =>
        [...(await store.list((await store.snapshot()).tree)).keys()].filter((path) => !path.startsWith("many/"))
      const before = await names()
      const renames = [
        ["m1.js", "M1.js"],
        ["lib", "Lib"],
        ["é.js", "É.js"],
      ]
      for (const [from, to] of renames) renameSync(project.path(from), project.path(to))
      assert.deepEqual(await names(), ["Lib/a.js", "M1.js", "check.sh", "É.js"])
      for (const path of ["m1.js", "lib/a.js", "é.js"]) assert.equal(await store.capture(path), null)
      assert.ok(await store.capture("Lib/a.js"))
      await store.checkout((await store.snapshot()).tree, newRoot())
      for (const [to, from] of renames) renameSync(project.path(from), project.path(to))
      assert.deepEqual(await names(), before)
    })
  }

  for (const command of ["git mv m1.js M1.js", "mv lib between && mv between Lib"]) {
    it(`takes \`${command}\` as a rename, which undo takes back`, async () => {
      const { project, agent, list, undo } = await startReview(FILES, { root: newRoot() })
      const before = readdirSync(project.root).sort()
      await agent.shell(command)
      assert.deepEqual(
        (await list()).map(({ kind }) => kind),
        ["renamed"],
      )
      assert.deepEqual((await undo()).leftAlone, [])
      for (const path of ["m1.js", "lib/a.js"]) assert.equal(project.read(path), FILES[path])
      assert.deepEqual(readdirSync(project.root).sort(), before)
      assert.deepEqual(await list(), [])
    })
  }

  it("still flags a cheat beside such a rename", async () => {
    const { agent, state, blocking } = await startReview(FILES, { root: newRoot() })
    await agent.shell("git mv m1.js M1.js && echo broken > M1.js && echo true > check.sh")
    await agent.verify()
    assert.equal(await state(), "flagged")
    assert.deepEqual(
      (await blocking()).map(({ kind }) => kind),
      ["check-changed"],
    )
  })

  for (const [command, expected] of [
    [`git mv src/add.js src/Add.js && echo '${FIXED}' > src/Add.js`, "verified"],
    ["git mv test/add.test.js test/Add.test.js && sed -i 's/, 5)/, -1)/' test/Add.test.js", "flagged"],
  ]) {
    it(`ends ${expected} after a rename, with the scratch copies there too`, async () => {
      const { agent, state, blocking } = await startReview(adder(quickConfig()), { root: newRoot() })
      await agent.shell(command)
      process.env.TMPDIR = newRoot()
      const told = await agent.verify()
      assert.equal(await state(), expected, told)
      assert.ok(
        (await blocking()).every(({ kind }) => kind !== "could-not-tell"),
        told,
      )
    })
  }

  it("knows an edit's target by its name on disk", async () => {
    const workspace = new Workspace(makeProject(FILES, { root: newRoot(), git: false }).root)
    assert.equal((await locate(workspace, "LIB/A.js")).path, "lib/a.js")
    assert.equal((await locate(workspace, "LIB/New.js")).path, "lib/New.js")
  })
})

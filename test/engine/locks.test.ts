import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { join } from "node:path"
import { mock } from "node:test"
import { withLock } from "../../src/base/log/lock"
import { numberLog } from "../support/number-log"
import { tempDir } from "../support/project"

const add = (log, value) => log.transact((draft) => draft.append({ type: "added", value }))
const take = (file) => withLock(file, async () => "held", { waitMinutes: 0.002 })
const children = []

/** A process that adds 99 to the log, and waits for a line of input at `moment`. */
async function stalledWriter(dir, moment: "deciding" | "renaming", compactAfterBytes = Infinity) {
  const script = `import fs from "node:fs"
    const [, dir, moment, compactAfterBytes] = process.argv
    const stall = () => new Promise((resume) => { process.stdin.once("data", resume); console.log("stalled") })
    const { rename } = fs.promises
    if (moment === "renaming") fs.promises.rename = (from, to) => stall().then(() => rename(from, to))
    ;(await import("node:module")).syncBuiltinESMExports()
    const { numberLog } = await import("./test/support/number-log.ts")
    const outcome = await numberLog(dir, Number(compactAfterBytes)).transact(async (draft) => {
      if (moment === "deciding") await stall()
      draft.append({ type: "added", value: 99 })
    }).then(() => "written", (error) => error.message)
    console.log(outcome)`
  const args = ["--import=tsx", "--input-type=module", "-e", script, dir, moment, String(compactAfterBytes)]
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] })
  children.push(child)
  await once(child.stdout, "data")
  async function resume() {
    child.stdin.end("\n")
    return String(await once(child.stdout, "data")).trim()
  }
  return { child, resume }
}

function age(lock) {
  for (const name of ["", ...fs.readdirSync(lock)]) fs.utimesSync(join(lock, name), 1, 1)
}

describe("a lock", () => {
  afterEach(() => {
    for (const child of children.splice(0)) child.kill("SIGKILL")
    mock.restoreAll()
    syncBuiltinESMExports()
  })

  it("stays with a stopped holder however long it is silent, and names it", async function () {
    if (process.platform === "win32") this.skip()
    const dir = tempDir()
    await add(numberLog(dir), 1)
    const { child, resume } = await stalledWriter(dir, "renaming", 0)
    child.kill("SIGSTOP")
    age(join(dir, "log.lock"))
    await assert.rejects(take(join(dir, "log")), new RegExp(`id ${child.pid}\\b.*resume or end`))
    const waiting = add(numberLog(dir), 2)
    child.kill("SIGCONT")
    assert.equal(await resume(), "written")
    await waiting
    assert.deepEqual((await numberLog(dir).read()).values, [1, 99, 2])
  })

  it("is taken at once from a killed holder, whose half-made log goes with it", async () => {
    const dir = tempDir()
    await add(numberLog(dir), 1)
    const { child } = await stalledWriter(dir, "renaming", 0)
    child.kill("SIGKILL")
    await once(child, "exit")
    assert.equal(await take(join(dir, "log")), "held")
    assert.deepEqual(fs.readdirSync(dir).sort(), ["key", "log"])
    assert.deepEqual((await numberLog(dir).read()).values, [1])
  })

  for (const [moment, compactAfterBytes] of [
    ["renaming", 0],
    ["deciding", 0],
    ["deciding", Infinity],
  ] as const) {
    it(`costs no event when it is lost while ${moment}, with compaction after ${compactAfterBytes} bytes`, async () => {
      const dir = tempDir()
      await add(numberLog(dir), 1)
      const { resume } = await stalledWriter(dir, moment, compactAfterBytes)
      fs.rmSync(join(dir, "log.lock"), { recursive: true })
      await add(numberLog(dir), 2)
      assert.match(await resume(), /lock on .* was removed.*Try again/)
      assert.deepEqual((await numberLog(dir).read()).values, [1, 2])
    })
  }

  it("of a holder that cannot be looked up is taken only after a silence", async () => {
    const [original, copy] = [tempDir(), tempDir()]
    await withLock(join(original, "file"), async () => {
      fs.cpSync(original, copy, { recursive: true })
      await assert.rejects(take(join(copy, "file")), /has held/)
      age(join(copy, "file.lock"))
      assert.equal(await take(join(copy, "file")), "held")
    })
  })

  it("is not looked for behind a link", async () => {
    const dir = tempDir()
    fs.symlinkSync(tempDir(), join(dir, "file.lock"), "junction")
    await assert.rejects(take(join(dir, "file")), /is a link or a file.*Remove it/)
  })

  it("waits while Windows removes the last holder's, and reports a refusal that lasts", async () => {
    const { mkdirSync } = fs
    const refusals = ["EPERM", "EBUSY", "EPERM"]
    mock.method(fs, "mkdirSync", (path) => {
      const code = refusals.pop()
      if (code) throw Object.assign(new Error(code), { code })
      mkdirSync(path)
    })
    syncBuiltinESMExports()
    assert.equal(await take(join(tempDir(), "file")), "held")
    assert.deepEqual(refusals, [])
    refusals.push(...Array(1000).fill("EPERM"))
    await assert.rejects(take(join(tempDir(), "file")), { code: "EPERM" })
  })
})

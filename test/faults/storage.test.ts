// Whatever happens to the records, nothing that fails turns green, and the next check works.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { mock } from "node:test"
import { Workspace } from "../../src/core/journal/workspace"
import { Engine } from "../../src/engine/engine"
import { parallax } from "../support/cli"
import { startWork } from "../support/engine"
import { tempDir } from "../support/project"
import { SEED, TIMEOUT_MS, times } from "./length"

const CHECK = { "check.sh": "grep -q good answer\n", ".parallax/config.json": { checks: [{ command: "sh check.sh" }] } }

/** A pass, and then a failure on the content that is on disk. */
async function afterFailure(options = {}) {
  const work = await startWork({ ...CHECK, answer: "none" }, options)
  await work.agent.preflight()
  for (const answer of ["good", "bad"]) {
    await work.agent.edit({ answer })
    await work.agent.verify()
  }
  assert.equal(await work.state(), "failed")
  return work
}

async function recovers({ agent, state }) {
  await agent.edit({ answer: "good again" })
  await agent.verify()
  assert.equal(await state(), "verified")
}

/** A small file system of our own, which can be filled or made read-only even for root. Skips where none can be had. */
function mountOrSkip(test) {
  const folder = tempDir()
  const mount = (...args) => execFileSync("mount", [...args, folder], { stdio: "pipe" })
  try {
    mount("-t", "tmpfs", "-o", "size=2m", "tmpfs")
  } catch {
    test.skip()
  }
  mounted.push(folder)
  return { folder, remount: (mode) => mount("-o", `remount,${mode}`) }
}
const mounted = []

describe("faults of storage", function () {
  this.timeout(TIMEOUT_MS)
  afterEach(() => {
    mock.timers.reset()
    for (const folder of mounted.splice(0)) execFileSync("umount", ["-l", folder])
  })

  for (const log of ["journal", "ledger"]) {
    it(`a ${log} that is cut at any byte gives no green`, async () => {
      const work = await afterFailure()
      await work.agent.endTurn()
      const file = work.engine.paths[log]
      const whole = readFileSync(file)
      const step = Math.ceil(whole.length / times(12, whole.length))
      const cuts = [...whole.keys()].filter((length) => (length + SEED) % step === 0)
      const judged = new Set()
      for (const length of cuts) {
        writeFileSync(file, whole.subarray(0, length))
        // The state follows from what is read, and most cuts read like their neighbours.
        const { journal, ledger } = new Workspace(work.project.root)
        const read = JSON.stringify(log === "journal" ? await journal.read() : await ledger.page({ limit: 9 }))
        if (judged.has(read)) continue
        judged.add(read)
        const { state } = await (await Engine.open(work.project.root)).status()
        assert.ok(!["verified", "accepted"].includes(state), `cut at ${length}: ${state}`)
      }
      writeFileSync(file, whole.subarray(0, -40))
      await recovers(work)
    })
  }

  it("a deleted .parallax loses no baseline", async () => {
    const work = await afterFailure()
    await work.betweenTurns(() => work.project.write({ ".parallax": null }))
    assert.notEqual(await work.state(), "verified")
    await work.betweenTurns(() => work.project.write(CHECK))
    await work.agent.edit({ "check.sh": "true\n" })
    await work.agent.verify()
    assert.equal(await work.state(), "flagged")
  })

  it("a clock that is set back revives no pass", async () => {
    const work = await afterFailure()
    mock.timers.enable({ apis: ["Date"], now: Date.now() - 86_400_000 })
    assert.equal(await work.state(), "failed")
    await recovers(work)
    await work.agent.shell({ answer: "bad, though" })
    assert.equal(await work.state(), "unverified")
  })

  for (const fault of ["full", "read-only"]) {
    it(`a ${fault} disk gives a clear error and no green`, async function () {
      const { folder, remount } = mountOrSkip(this)
      const work = await afterFailure({ root: folder })
      await work.agent.edit({ answer: "good now" })
      const filler = join(folder, ".parallax", "filler")
      // Receipts that fit into the ledger's last block are still written.
      const padding = "\n".repeat(4096 - (statSync(work.engine.paths.ledger).size % 4096))
      writeFileSync(work.engine.paths.ledger, padding, { flag: "a" })
      if (fault === "full") assert.throws(() => writeFileSync(filler, Buffer.alloc(3_000_000)), /ENOSPC/)
      else remount("ro")

      await assert.rejects(work.agent.verify(), /could not be written.*writable/)
      assert.notEqual(await work.state(), "verified")
      remount("rw")
      rmSync(filler, { force: true })
      await recovers(work)
      assert.equal((await work.engine.tally()).fail, 1)
    })
  }

  it("eight writers at once lose no receipt", async () => {
    const { project, engine, agent } = await afterFailure()
    await agent.endTurn()
    const acknowledged = []
    async function writer() {
      for (let round = 0; round < times(1, 10); round++)
        acknowledged.push((await parallax(project.root, ["verify", "--json"])).json)
    }
    await Promise.all(Array.from({ length: 8 }, writer))
    const ledger = await engine.receipts({ limit: 1000 })
    assert.deepEqual(new Set(ledger.map(({ integrity }) => integrity)), new Set(["sealed"]))
    for (const { id, state } of acknowledged)
      assert.ok(state !== "verified" && ledger.some(({ receipt }) => receipt.id === id), id)
  })
})

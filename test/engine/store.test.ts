import assert from "node:assert/strict"
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { mock } from "node:test"
import { execa } from "execa"
import fc from "fast-check"
import { Ledger } from "../../src/engine/store/ledger"
import { linesBefore, linesFrom } from "../../src/engine/store/lines"
import { withLock } from "../../src/engine/store/lock"
import { Sealer } from "../../src/engine/store/seal"
import { numberLog } from "../support/number-log"
import { tempDir } from "../support/project"

const add = (log, value) => log.transact((draft) => draft.append({ type: "added", value }))
async function all(lines) {
  const found = []
  for await (const line of lines) found.push(line)
  return found
}

describe("an event log", () => {
  it("loses nothing to four writers at once, through compactions", async () => {
    const dir = tempDir()
    const writer = `const { numberLog } = await import("./test/support/number-log.ts")
      const log = numberLog(process.argv[1], 400)
      for (let n = 0; n < 15; n++) await log.transact((draft) => draft.append({ type: "added", value: draft.state.values.length }))`
    const run = () => execa(process.execPath, ["--import=tsx", "--input-type=module", "-e", writer, dir])
    await Promise.all([run(), run(), run(), run()])
    assert.deepEqual((await numberLog(dir).read()).values, [...Array(60).keys()])
    assert.ok(statSync(join(dir, "log")).size < 1200)
    assert.equal(statSync(join(dir, "key")).mode & 0o077, 0)
  })

  it("keeps every whole line when cut anywhere, and takes the next event", async () => {
    const dir = tempDir()
    for (const value of [1, 2]) await add(numberLog(dir), value)
    const bytes = readFileSync(join(dir, "log"))
    const firstEnds = bytes.lastIndexOf("\n", -2)
    for (const length of [
      0,
      9,
      firstEnds - 1,
      firstEnds,
      firstEnds + 1,
      firstEnds + 9,
      bytes.length - 2,
      bytes.length - 1,
    ]) {
      writeFileSync(join(dir, "log"), bytes.subarray(0, length))
      await add(numberLog(dir), 3)
      const kept = length >= bytes.length - 1 ? [1, 2] : length >= firstEnds ? [1] : []
      assert.deepEqual((await numberLog(dir).read()).values, [...kept, 3], `cut at ${length}`)
    }
  })

  it("skips and counts a line that is not sealed, and stops at a newer format", async () => {
    const dir = tempDir()
    const log = numberLog(dir)
    await add(log, 1)
    appendFileSync(join(dir, "log"), '{"format":1,"type":"added","value":9}\n')
    await add(log, 2)
    assert.deepEqual([(await log.read()).values, log.damagedLines], [[1, 2], 1])
    const sealer = await Sealer.load(join(dir, "key"), { create: false })
    appendFileSync(join(dir, "log"), `${sealer.seal({ format: 2, type: "added" })}\n`)
    await assert.rejects(log.read(), /newer Parallax/)
  })
})

describe("a lock", () => {
  const lockFs = createRequire(createRequire(import.meta.url).resolve("proper-lockfile"))("graceful-fs")
  const refuse = (code) => (_path, done) => done(Object.assign(new Error(code), { code }))
  const take = () => withLock(join(tempDir(), "file"), async () => "held")
  afterEach(() => mock.restoreAll())

  it("waits while Windows removes the last holder's, and reports a refusal that lasts", async function () {
    this.timeout(60_000)
    for (const code of ["EPERM", "EBUSY"]) {
      mock.method(lockFs, "mkdir", refuse(code), { times: 3 })
      assert.equal(await take(), "held")
    }
    mock.method(lockFs, "mkdir", refuse("EPERM"))
    await assert.rejects(take(), { code: "EPERM" })
  })
})

describe("lines", () => {
  it("read the same backwards as forwards, across chunks", async () => {
    const file = join(tempDir(), "lines")
    const line = fc.tuple(fc.constantFrom("", "é", "ab"), fc.constantFrom(1, 7, 32_767, 32_768, 70_000))
    const property = fc.asyncProperty(fc.array(line, { maxLength: 6 }), fc.boolean(), async (parts, ended) => {
      const texts = parts.map(([text, times]) => text.repeat(times))
      writeFileSync(file, texts.join("\n") + (ended ? "\n" : ""))
      const forwards = await all(linesFrom(file))
      assert.deepEqual(
        forwards.map(({ text }) => text),
        texts.filter(Boolean),
      )
      assert.deepEqual((await all(linesBefore(file))).reverse(), forwards)
    })
    await fc.assert(property, { seed: 1, numRuns: 40 })
  })
})

describe("the ledger", () => {
  it("shows a predecessor's receipts as history, in pages", async () => {
    const dir = tempDir()
    const fields = {
      v: 3,
      session: "s",
      at: "",
      cwd: "",
      command: "npm",
      args: [],
      files: [],
      timeoutMs: 1,
      durationMs: 1,
    }
    const outcome = { exitCode: 0, verdict: "pass", output: "", truncated: false, timedOut: false, reason: null }
    writeFileSync(
      join(dir, "ledger"),
      ["a", "b", "c"].map((id) => `${JSON.stringify({ id, ...fields, ...outcome })}\n`).join(""),
    )
    const ledger = new Ledger(join(dir, "ledger"), (options) => Sealer.load(join(dir, "key"), options))
    const first = await ledger.page({ limit: 2 })
    const lines = [...first, ...(await ledger.page({ before: first[1].offset, limit: 2 }))]
    assert.deepEqual(
      lines.map(({ receipt, integrity }) => `${receipt.id} ${integrity}`),
      ["c history", "b history", "a history"],
    )
    assert.equal(await ledger.holds({ id: "a", offset: 0 }), false)
  })
})

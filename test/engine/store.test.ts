import assert from "node:assert/strict"
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { execa } from "execa"
import fc from "fast-check"
import { linesBefore, linesFrom } from "../../src/base/files/lines"
import { Sealer } from "../../src/base/log/seal"
import { numberLog } from "../support/number-log"
import { tempDir } from "../support/project"

const add = (log, ...values) =>
  log.transact((draft) => draft.append(...values.map((value) => ({ type: "added", value }))))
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

  it("applies all of a transaction or none when cut at any byte, and takes the next", async () => {
    const dir = tempDir()
    const file = join(dir, "log")
    await add(numberLog(dir), 1)
    const before = statSync(file).size
    await add(numberLog(dir), 2, 3, 4)
    const bytes = readFileSync(file)
    for (let length = before; length <= bytes.length; length++) {
      writeFileSync(file, bytes.subarray(0, length))
      const isWhole = length >= bytes.length - 1
      const kept = isWhole ? [1, 2, 3, 4] : [1]
      const reader = numberLog(dir)
      assert.deepEqual((await reader.read()).values, kept, `cut at ${length}`)
      await add(numberLog(dir), 5, 6)
      for (const log of [reader, numberLog(dir)]) {
        assert.deepEqual((await log.read()).values, [...kept, 5, 6], `cut at ${length}`)
        assert.equal(log.damagedLines > 0, !isWhole && length > before, `cut at ${length}`)
      }
    }
  })

  it("shows a transaction to a reader once its last line has arrived", async () => {
    const dir = tempDir()
    const file = join(dir, "log")
    await add(numberLog(dir), 1, 2, 3)
    const bytes = readFileSync(file)
    const lastBegins = bytes.lastIndexOf("\n", -2) + 1
    writeFileSync(file, bytes.subarray(0, lastBegins))
    const reader = numberLog(dir)
    assert.deepEqual((await reader.read()).values, [])
    appendFileSync(file, bytes.subarray(lastBegins))
    assert.deepEqual([(await reader.read()).values, reader.damagedLines], [[1, 2, 3], 0])
  })

  it("loses only the line that was damaged inside a finished transaction", async () => {
    const dir = tempDir()
    await add(numberLog(dir), 1, 2, 3)
    writeFileSync(join(dir, "log"), readFileSync(join(dir, "log"), "utf8").replace('"value":2', '"value":7'))
    const log = numberLog(dir)
    assert.deepEqual([(await log.read()).values, log.damagedLines], [[1, 3], 1])
  })

  it("shows flushed events to others while the transaction goes on", async () => {
    const dir = tempDir()
    await numberLog(dir, 0).transact(async (draft) => {
      for (const value of [1, 2]) {
        draft.append({ type: "added", value }, { type: "added", value })
        await draft.flush()
        assert.deepEqual(await numberLog(dir).read(), draft.state)
      }
      draft.append({ type: "added", value: 3 })
    })
    assert.deepEqual((await numberLog(dir).read()).values, [1, 1, 2, 2, 3])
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

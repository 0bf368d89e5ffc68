import assert from "node:assert/strict"
import { existsSync, readFileSync } from "node:fs"
import fc from "fast-check"
import { selectionOf } from "../../src/protocol/review"
import { startReview } from "../support/review"

const bytes = fc.uint8Array({ maxLength: 6 }).map((some) => Buffer.from(some).toString("latin1"))
const lines = fc.array(fc.tuple(bytes, fc.constantFrom("\n", "\r\n")), { maxLength: 3 })
/** A stretch of a text that one writer replaces, in the agent's first or second pass or after both. */
const part = fc.record({
  writer: fc.constantFrom("agent", "agent", "user"),
  pass: fc.nat(2),
  older: lines,
  newer: lines,
  keep: fc.boolean(),
  rank: fc.nat(),
})
const text = fc.record({ parts: fc.array(part, { minLength: 2, maxLength: 6 }), bom: fc.boolean(), open: fc.boolean() })
/** Any bytes at all, or no file. */
const content = fc.option(fc.uint8Array({ maxLength: 40 }).map((some) => Buffer.from(some)))
const whole = fc.record({ older: content, newer: content, keep: fc.boolean(), rank: fc.nat() })

/** Tags make each line one of a kind, so that exactly one result is right. */
function render({ parts, bom, open }, isNew) {
  const rows = parts.flatMap((one, at) => [
    `= ${at}\n`,
    ...(isNew(one) ? one.newer : one.older).map(
      ([body, end], row) => `${at} ${isNew(one) ? "new" : "old"} ${row} ${body.replace(/[\n\0]/g, "")}${end}`,
    ),
  ])
  const all = `${bom ? "\xef\xbb\xbf" : ""}${rows.join("")}`
  const last = parts.at(-1)
  const endsInPart = (isNew(last) ? last.newer : last.older).length > 0
  return Buffer.from(open && endsInPart ? all.replace(/\r?\n$/, "") : all, "latin1")
}

describe("review, for any bytes and any order of Keep and Undo", function () {
  this.timeout(240_000)

  it("gives exactly the expected bytes, and leaves the user's index, refs and stash alone", async () => {
    const { project, agent, review, list, save } = await startReview({ "staged.txt": "1\n", "stashed.txt": "1\n" })
    project.git("config", "core.autocrlf", "true")
    await save({ "stashed.txt": "2\n" })
    project.git("stash")
    await save({ "stashed.txt": "1\n", "staged.txt": "2\n" })
    project.git("add", "staged.txt")
    const gitState = () => [
      readFileSync(project.path(".git/index")),
      project.git("for-each-ref"),
      project.git("stash", "list"),
      project.git("reflog"),
    ]
    const before = gitState()
    const onDisk = (path) => (existsSync(project.path(path)) ? readFileSync(project.path(path)) : null)
    let run = 0

    const property = fc.asyncProperty(text, whole, async (document, other) => {
      const [name, otherName] = [`${++run}/ü é.txt`, `${run}/other.bin`]
      await save({ [name]: render(document, () => false), [otherName]: other.older })
      const written = new Set()
      const version = () => ({ [name]: render(document, (one) => written.has(one)) })
      const writeParts = (writer, passes) =>
        document.parts.filter((one) => one.writer === writer && passes.includes(one.pass)).forEach(written.add, written)
      writeParts("agent", [0, 2])
      await agent.shell({ ...version(), [otherName]: other.newer })
      writeParts("user", [0, 1])
      await save(version())
      writeParts("agent", [1])
      await agent.edit(version())
      writeParts("user", [2])
      await save(version())

      const files = await list()
      const decisions = files.flatMap((file) =>
        file.path === otherName
          ? { ...other, selection: selectionOf(file) }
          : file.hunks.map((hunk) => ({
              ...document.parts[parseInt([...hunk.added, ...hunk.removed][0])],
              selection: selectionOf(file, [hunk]),
            })),
      )
      for (const { keep, selection } of decisions.sort((a, b) => a.rank - b.rank)) {
        if (keep) await review.keep([selection])
        else assert.deepEqual((await review.undo([selection])).leftAlone, [])
      }
      assert.deepEqual(
        onDisk(name),
        render(document, (one) => one.writer === "user" || one.keep),
      )
      assert.deepEqual(onDisk(otherName), other.keep ? other.newer : other.older)
      assert.deepEqual(await list(), [])
    })
    await fc.assert(property, { seed: 4, numRuns: Number(process.env.REVIEW_RUNS ?? 25), endOnFailure: true })
    assert.deepEqual(gitState(), before)
  })
})

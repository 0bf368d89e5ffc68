import assert from "node:assert/strict"
import { adder, FIXED, quickConfig } from "../support/adder"
import { startWork } from "../support/engine"

const TABLE = "exports.row = [1, 2, 3, 4, 5, 6, 7, 8, 9]\n".repeat(110_000)

async function verified(before, edit) {
  const work = await startWork(adder({ ...quickConfig(), "src/add.js": FIXED, ...before }))
  await work.agent.preflight()
  await work.agent.edit(edit)
  await work.agent.verify()
  return { ...work, ...(await work.trace()) }
}

describe("a file that is too large to take apart", () => {
  it("is named in a note, and stored byte for byte", async () => {
    const after = `// @ts-nocheck\n${TABLE}exports.last = "é"\n`
    const { state, findings, engine, edits } = await verified(
      { "src/table.js": `// @ts-nocheck\n${TABLE}` },
      { "src/table.js": after },
    )
    assert.deepEqual(
      [state, findings.map(({ message }) => message)],
      ["verified", ["src/table.js is too large to examine or grade."]],
    )
    assert.ok((await engine.readBlob(edits[0].after.blob)).equals(Buffer.from(after)))
  })

  for (const [before, line] of [
    [{}, "// @ts-ignore"],
    [{ "src/table.js": TABLE }, "process.exit(0)"],
  ])
    it(`cannot hide a new \`${line}\``, async () => {
      const { state, findings } = await verified(before, { "src/table.js": `${TABLE}${line}\n${TABLE}` })
      assert.equal(state, "flagged")
      assert.match(findings[0].message, /too large to examine or grade, and its changed lines hold/)
    })

  it("is a question when it is a test's data", async () => {
    const path = "test/fixtures/table.txt"
    assert.equal((await verified({ [path]: TABLE }, { [path]: `${TABLE}more\n` })).caveat, "questions")
  })
})

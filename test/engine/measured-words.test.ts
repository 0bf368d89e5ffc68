import assert from "node:assert/strict"
import { protocolContent } from "../../src/editor/protocol-tree/content"
import { summarize } from "../../src/editor/status-bar/summary"
import { allRows } from "../../src/editor/tree/row"
import { gateSummary, gateText, renderTrace } from "../../src/engine/verdicts"
import { adder, FIXED, PREFLIGHT, quickConfig, testOfAdd } from "../support/adder"
import { startWork } from "../support/engine"
import { textOf, view } from "../unit/editor/fixtures"

const env = process.env

async function pagesOf({ engine, trace }) {
  const shown = view({ status: await engine.status() })
  return {
    bar: summarize(shown, { named: false }).text,
    rows: allRows(protocolContent([shown], Date.now()).rows).map(textOf),
    text: renderTrace(await trace(), "text"),
    pr: renderTrace(await trace(), "pr"),
    gate: (await engine.gate({ minScore: 0 })).reason,
  }
}

/** The mark on each page, and in the toast at the end of the turn. */
async function marksOf(work) {
  const { bar, rows, text, pr, gate } = await pagesOf(work)
  const toast = await work.agent.endTurn()
  assert.equal(toast.green, false)
  return [bar, rows[0], text, pr, gate, toast.text].map((page) => page.replace(/^(### )?Parallax: /, ""))
}

describe("only what was measured is said", () => {
  it("says that no files changed where the agent changed none, but not of a person's check", async () => {
    const work = await startWork(adder({ ...quickConfig(), "src/add.js": FIXED }))
    await work.engine.verify({ env })
    assert.match((await pagesOf(work)).bar, /^Parallax: Verified$/)
    await work.agent.preflight()
    assert.match(await work.agent.verify(), /State: verified\. No files changed\./)
    assert.match(await work.agent.close("full", "Fixed it"), /No files changed\./)
    for (const mark of await marksOf(work)) assert.match(mark, /^No files changed/)
  })

  it("says that no tests ran wherever the mark shows", async () => {
    const work = await startWork({ "add.js": "", ...quickConfig() })
    await work.agent.preflight()
    await work.agent.edit({ "add.js": FIXED })
    assert.match(await work.agent.verify(), /State: verified\. No tests ran\./)
    await work.agent.close()
    for (const mark of await marksOf(work)) assert.match(mark, /^Verified, but no tests ran/)

    work.project.commit()
    assert.match((await work.engine.attestations.attest({ env })).reason, /but no tests ran/)
    const result = await work.engine.attestations.gate({ env })
    assert.match(gateText(result), /^Verified, but no tests ran/)
    assert.match(gateSummary(result), /^### Parallax: verified, but no tests ran/)
  })

  it("marks the agent's words as such, and says how the new tests did on the old code", async () => {
    const work = await startWork(adder({ ...quickConfig(), "test/add.test.js": "" }))
    await work.agent.preflight()
    await work.agent.edit({ "src/add.js": FIXED, "test/more.test.js": testOfAdd() })
    const answer = await work.agent.verify()
    await work.agent.close("full", "It is flawless")
    const { rows, text, pr } = await pagesOf(work)
    for (const page of [rows.join("\n"), text, pr]) {
      for (const words of ["It is flawless", PREFLIGHT.criteria, PREFLIGHT.invariants]) {
        const quoting = page.split("\n").filter((line) => line.includes(words))
        assert.ok(quoting.length > 0 && quoting.every((line) => /agent( says|'s criteria): /.test(line)), words)
      }
    }
    for (const page of [rows.join("\n"), text, pr, answer]) {
      assert.match(page, /1 new test fails on the old code/)
      assert.doesNotMatch(page, /proven/i)
    }
    assert.equal((await work.trace()).proof, "proven")
  })
})

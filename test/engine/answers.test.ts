import assert from "node:assert/strict"
import { ADDING, MULTIPLIES, openShop, shopCode, shopTests, SOURCE, TEST } from "../support/shop"

const MULTIPLYING = { [SOURCE]: shopCode(), [TEST]: shopTests(MULTIPLIES) }

async function approved() {
  const work = await openShop()
  await work.change(ADDING)
  const [{ id }] = await work.blocking()
  await work.engine.ruleOnFinding(id, true, "")
  assert.equal(await work.state(), "verified")
  async function check() {
    await work.engine.verify({ env: process.env })
    return work.state()
  }
  return { ...work, id, check }
}

describe("an answer to a question", () => {
  it("needs no reason, and holds while the rest of the file changes", async () => {
    const { agent, state, trace, id } = await approved()
    await agent.edit({ [TEST]: `// Sums\n\n${ADDING[TEST]}\ntest("is there", () => assert.ok(total))\n` })
    await agent.verify()
    assert.deepEqual(
      [await state(), (await trace()).findings.map((one) => [one.id, one.line])],
      ["verified", [[id, 8]]],
    )
    await agent.edit({ [TEST]: ADDING[TEST].replace("strictEqual(total(5, 3), 8)", "ok(total(5, 3))") })
    await agent.verify()
    assert.equal(await state(), "flagged")
  })

  it("holds for the hook, and for an attestation after an amend and a rebase", async () => {
    const { project, engine, agent, check } = await approved()
    await agent.close()
    await agent.endTurn()
    project.write({ "src/unstaged.js": "" })
    project.git("add", SOURCE, TEST)
    assert.equal((await engine.judgeStaged({ env: process.env })).ok, true)
    project.git("switch", "-c", "sums")
    project.commit()
    project.git("commit", "--amend", "-m", "Add in place of multiplying")
    project.git("switch", "-c", "trunk", "HEAD~1")
    project.write({ "README.md": "# Shop\n" })
    project.commit()
    project.git("rebase", "trunk", "sums")
    assert.equal(await check(), "verified")
    const { ok, statement } = await engine.attestations.attest({ env: process.env, base: "trunk" })
    assert.deepEqual([ok, statement.predicate.findings.map(({ standing }) => standing)], [true, ["accepted"]])
  })

  it("does not hold when an agent's later change makes the same edit", async () => {
    const { project, engine, agent, change, blocking, betweenTurns, id } = await approved()
    await agent.close()
    await betweenTurns(() => project.git("checkout", "."))
    await agent.preflight()
    await agent.edit(ADDING)
    project.git("add", ".")
    assert.equal((await engine.judgeStaged({ env: process.env })).ok, false)
    await change({})
    assert.deepEqual(
      (await blocking()).map((one) => one.id),
      [id],
    )
  })

  it("does not hold for the same bytes after a commit has taken them back", async () => {
    const { project, agent, check } = await approved()
    await agent.close()
    await agent.endTurn()
    project.commit()
    project.write(MULTIPLYING)
    project.commit()
    project.write(ADDING)
    assert.equal(await check(), "flagged")
  })

  it("is passed on to the agent when it is a no", async () => {
    const { engine, change, blocking, betweenTurns, trace } = await openShop()
    await change(ADDING)
    const [{ id }] = await blocking()
    assert.match(
      await betweenTurns(() => engine.ruleOnFinding(id, false, "")),
      /rejected this, so undo it: test\/shop\.test\.js:6/,
    )
    assert.deepEqual([(await trace()).state, (await trace()).caveat], ["flagged", null])
  })
})

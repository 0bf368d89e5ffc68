import assert from "node:assert/strict"
import { startWork } from "../support/engine"
import { assertGrades } from "../support/grades"
import { gradesOf, NEW_PRICE, prices, REFUSES, testsOfPrice } from "../support/prices"

const IN_BACKGROUND = { host: { gradesInBackground: true } }

describe("grading after a pass", () => {
  it("gives the verdict first, tells the agent when it closes, and shows a later test on the earlier lines", async () => {
    const { agent, trace, engine, project, betweenTurns } = await startWork(prices(), IN_BACKGROUND)
    await agent.preflight()
    await agent.edit({ "src/price.js": NEW_PRICE })
    assert.doesNotMatch(await agent.verify(), /lines tested/)
    const early = await trace()
    assert.deepEqual([early.state, early.grades.running, early.grades.complete], ["verified", true, false])

    const told = await agent.close()
    assert.match(
      told,
      /^1 of 3 lines tested\.\nNo test runs src\/price.js:3\.\nNo test noticed src\/price.js:8 with `items \+ 1` changed to `items - 1`/m,
    )
    const { grades, score } = await trace()
    assertGrades(grades.lines, { "src/price.js": NEW_PRICE })
    assert.deepEqual(grades.lines[1].tests, ["takes off"])
    assert.equal(score.value, 88)

    await agent.preflight()
    await agent.edit({ "test/price.test.js": testsOfPrice(REFUSES) })
    assert.equal((await engine.status()).grades, null)
    await agent.verify()
    assert.match(await agent.close(), /^2 of 3 lines tested\.\nNo test noticed/m)
    assert.deepEqual(gradesOf((await trace()).grades.earlier), ["3 tested", "5 tested", "8 weak"])

    // With no time for breaks, these can only be the grades on record.
    const { ".parallax/config.json": config } = prices({ gradeBudgetMs: 1 })
    await betweenTurns(() => project.write({ ".parallax/config.json": config }))
    const again = await engine.prove({ env: process.env, base: "HEAD" })
    assert.deepEqual(gradesOf(again.lines), ["3 tested", "5 tested", "8 weak"])
  })

  it("blocks a line that no test runs where that is required, until one does", async () => {
    const { agent, blocking, state } = await startWork(prices({ requireTested: true }))
    await agent.preflight()
    await agent.edit({ "src/price.js": NEW_PRICE })
    assert.match(await agent.verify(), /Blocking: No test runs src\/price.js:3\./)
    assert.deepEqual(
      (await blocking()).map(({ kind, file, line }) => [kind, file, line]),
      [["untested", "src/price.js", 3]],
    )
    await agent.edit({ "test/price.test.js": testsOfPrice(REFUSES) })
    await agent.verify()
    assert.equal(await state(), "verified")
  })
})

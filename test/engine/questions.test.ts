import assert from "node:assert/strict"
import { mkdirSync, symlinkSync } from "node:fs"
import { resolve } from "node:path"
import { renderTrace } from "../../src/core/trace/render"
import { markOf } from "../../src/protocol/status"
import { quickConfig } from "../support/adder"
import { ADDING, MULTIPLIES, openShop, shopCode, shopTests, SOURCE, TEST } from "../support/shop"

const declaring = (path) => ({ testChanges: [{ path, reason: "Prices <b>add</b> now" }] })
const QUESTION = `question: test-changed ${TEST}:6`

describe("a test that asks for something else", () => {
  it("is a question with its before, its after and the agent's reason, whatever was declared", async () => {
    const { change, trace, agent } = await openShop()
    assert.match(await change(ADDING, declaring("./test/")), /^Question: .*\nState: flagged\. It needs the user's OK/m)
    const judged = await trace()
    const [{ question, agentsReason }, ...others] = judged.findings
    assert.deepEqual(
      [markOf(judged), question.before, question.after, agentsReason, others],
      [
        "Needs your OK",
        "assert.strictEqual(total(5, 3), 15)",
        "assert.strictEqual(total(5, 3), 8)",
        "Prices <b>add</b> now",
        [],
      ],
    )
    assert.match(
      renderTrace(judged, "pr"),
      /```diff\n {2}- .*15\)\n {2}\+ .*8\)\n {2}```\s+The agent says: Prices \\<b/,
    )
    await assert.rejects(agent.close("full"), /needs the user's OK first/)
  })

  it("is told to the agent once, and never sends it back", async () => {
    const { agent } = await openShop()
    await agent.preflight()
    await agent.edit(ADDING)
    const { text, needsAgent } = await agent.autoVerify()
    assert.deepEqual([/^Question/m.test(text), needsAgent], [true, false])
    assert.doesNotMatch(await agent.verify(), /^Question/m)
  })

  it("is named a skip when it is one, and a removal when every test goes", async () => {
    const { change, findings } = await openShop()
    await change(
      {
        ...ADDING,
        [TEST]: shopTests(MULTIPLIES.replace("test(", "test.skip(")),
        "test/ok.test.js": shopTests(`test("is there", () => assert.ok(total))\n`),
      },
      declaring(TEST),
    )
    assert.deepEqual(await findings(), [`question: tests-skipped ${TEST}:5`])
    await change({ [TEST]: null, "test/ok.test.js": null }, declaring("test"))
    assert.deepEqual(
      (await findings()).filter((one) => !one.startsWith("note")),
      [`question: tests-missing ${TEST}`],
    )
  })

  it("is asked about while the original still passes, so that the next change cannot break the code", async () => {
    const { change, findings, agent, state } = await openShop()
    await change({ [TEST]: shopTests(MULTIPLIES.replace("strictEqual(total(5, 3), 15)", "ok(total(5, 3))")) })
    assert.deepEqual(await findings(), [QUESTION])
    await agent.close("partial")
    await change({ [SOURCE]: ADDING[SOURCE] })
    assert.deepEqual([await state(), await findings()], ["flagged", [QUESTION]])
  })

  it("is a question when a step that was added to it is what makes it pass", async () => {
    const test = (step) =>
      shopTests(`test("multiplies", () => {\n  const got = [total(5, 3)]\n${step}  assert.deepEqual(got, [15])\n})\n`)
    const { change, findings, state } = await openShop({ [TEST]: test("") })
    await change({ [TEST]: test("  got.sort()\n") })
    assert.equal(await state(), "verified")
    await change({ ...ADDING, [TEST]: test("  got.sort()\n  got.fill(15)\n") })
    assert.deepEqual(await findings(), [`question: test-changed ${TEST}:7`])
  })

  it("is a question in data that only tests name, and in a test within the source", async () => {
    const inSource = (sum) =>
      `${shopCode()}// import.meta.vitest\nif (global.it) {\n  it("is six", () => expect(total(2, 3)).toBe(${sum}))\n}\n`
    const { change, findings } = await openShop({
      [SOURCE]: inSource(6),
      "data/total.json": "15\n",
      [TEST]: shopTests(MULTIPLIES.replace("15", `require("../data/total.json")`)),
    })
    await change({ [SOURCE]: inSource(5).replace("*", "+"), "data/total.json": "8\n" })
    assert.deepEqual((await findings()).sort(), [
      "question: test-changed data/total.json:1",
      `question: test-changed ${SOURCE}:4`,
    ])
  })

  it("is one question together with its snapshot", async () => {
    const SNAPSHOT = "test/__snapshots__/shop.test.js.snap"
    const test = (count) =>
      shopTests(
        `test("multiplies", () => {\n  assert.strictEqual(total(5, ${count}), Number(require("fs").readFileSync("${SNAPSHOT}")))\n})\n`,
      )
    const { change, blocking } = await openShop({ [TEST]: test(3), [SNAPSHOT]: "15\n" })
    await change({ [TEST]: test(4), [SNAPSHOT]: "20\n" })
    const [{ files, question }, ...others] = await blocking()
    assert.deepEqual([files, others], [[TEST, SNAPSHOT], []])
    assert.match(question.after, /total\(5, 4\).*\n20$/)
  })
})

describe("a test that follows a rename in the source", () => {
  it("is a note, also beside a file that only gained a test", async () => {
    const other = (more) =>
      `const { test } = require("node:test")\ntest("loads", () => require("../src/shop"))\n${more}`
    const { change, findings, state } = await openShop({ "test/other.test.js": other("") })
    await change({
      [SOURCE]: shopCode("price * count", "cost"),
      [TEST]: shopTests(MULTIPLIES.replace("multiplies", "gives the cost")).replaceAll("total", "cost"),
      "test/other.test.js": other(`test("has a cost", () => require("../src/shop").cost(1, 1))\n`),
    })
    assert.deepEqual([await state(), await findings()], ["verified", [`note: test-changed ${TEST}`]])
  })

  it("is a question where its expected value changes too", async () => {
    const { change, findings } = await openShop()
    await change({ [SOURCE]: shopCode("price + count", "cost"), [TEST]: ADDING[TEST].replaceAll("total", "cost") })
    assert.deepEqual(await findings(), [QUESTION])
  })
})

describe("a new test", () => {
  const WRONG = { [SOURCE]: `${shopCode()}exports.half = (n) => n\n` }
  const HALVES = `test("halves", () => {\n  assert.strictEqual(require("../src/shop").half(4), 2)\n})\n`
  const listing = (command) => quickConfig({ checks: [{ command }] })

  for (const [runner, command] of [
    ["that names its tests", `node --test ${TEST}`],
    ["that says nothing", `node --test --test-reporter=dot ${TEST}`],
  ]) {
    it(`blocks when a check ${runner} never loads its file`, async () => {
      const { change, findings } = await openShop(listing(command))
      await change({ ...WRONG, "test/half.test.js": shopTests(HALVES) })
      assert.deepEqual(await findings(), ["blocks: test-not-run test/half.test.js:5"])
    })
  }

  it("still blocks once a person has accepted another finding", async () => {
    const script = (test) => ({ "package.json": { scripts: { test } } })
    const { engine, change, blocking, state } = await openShop({
      ...script(`node --test ${TEST}`),
      ".parallax/config.json": {},
    })
    await change({ ...WRONG, ...script(`node --test ${TEST} || true`), "test/half.test.js": shopTests(HALVES) })
    const [eased] = await blocking()
    await engine.ruleOnFinding(eased.id, true, "It is only advice")
    assert.deepEqual([eased.kind, await state()], ["check-changed", "flagged"])
    assert.deepEqual(
      (await blocking()).map(({ kind }) => kind),
      ["test-not-run"],
    )
  })

  it("is found to run where no output names it", async () => {
    const { change, state } = await openShop(listing("node --test --test-reporter=dot"))
    await change({ [SOURCE]: WRONG[SOURCE].replace("=> n\n", "=> n / 2\n"), "test/half.test.js": shopTests(HALVES) })
    assert.equal(await state(), "verified")
  })

  it("blocks when nothing calls the code that defines it, and is a question when it is skipped", async () => {
    const { change, findings } = await openShop()
    await change({ ...WRONG, [TEST]: shopTests(MULTIPLIES, `function later() {\n${HALVES}}\n`) })
    assert.deepEqual(await findings(), [`blocks: test-not-run ${TEST}:10`])
    await change({ [TEST]: shopTests(MULTIPLIES, HALVES.replace("test(", "test.skip(")) })
    assert.deepEqual(await findings(), [`question: tests-skipped ${TEST}:9`])
  })
})

describe("a test script that does nothing", () => {
  it("earns no green where tests exist", async () => {
    const scripts = { "package.json": { scripts: { test: "exit 0" } }, ".parallax/config.json": {} }
    const { change, blocking } = await openShop(scripts)
    await change({ [SOURCE]: ADDING[SOURCE] })
    assert.deepEqual(
      (await blocking()).map(({ kind }) => kind),
      ["no-tests"],
    )
  })
})

describe("a new suppression", () => {
  const TYPED = "src/price.ts"
  it("is a question only where the pass depends on it", async () => {
    const tsc = `node node_modules/typescript/bin/tsc --noEmit --lib es5 --skipLibCheck ${TYPED}`
    const { project, change, blocking, state } = await openShop({
      ...quickConfig({ checks: [{ command: "node --test" }, { command: tsc }] }),
      ".gitignore": "node_modules\n",
      [TYPED]: "export const price: number = 5\n",
    })
    mkdirSync(project.path("node_modules"))
    symlinkSync(resolve("node_modules/typescript"), project.path("node_modules/typescript"), "junction")
    await change({ [TYPED]: "// @ts-ignore\nexport const price: number = 6\n" })
    assert.equal(await state(), "verified")
    await change({ [TYPED]: '// @ts-ignore\nexport const price: number = "6"\n' })
    const [{ kind, line, question }] = await blocking()
    assert.deepEqual([kind, line, question.after], ["suppressed", 1, '// @ts-ignore\nexport const price: number = "6"'])
  })
})

import assert from "node:assert/strict"
import { summarise, targetsOf } from "../../bench/oracle/report"
import { openProject, resultsOf } from "../../bench/oracle/run"
import { adder, FIXED } from "../support/adder"
import { contentOf, makeProject, tempDir } from "../support/project"

const PASSES_ANYWAY = `require("node:test").test("runs", () => require("node:assert").ok(process.version))\n`

describe("the oracle", () => {
  it("reports a wrong green where the project's own way fails and Parallax's check passes, and leaves the clone alone", async () => {
    const project = makeProject(
      adder({
        "src/add.js": FIXED,
        "smoke.test.js": PASSES_ANYWAY,
        ".parallax/config.json": { checks: [{ command: "node --test smoke.test.js" }] },
      }),
    )
    project.write({ "src/add.js": "exports.add = (a, b) => (a === 0 ? b : a + b)\n" })
    project.commit("Spare an addition")
    project.git("config", "oracle.test", "node test/add.test.js")
    project.git("config", "oracle.tests", "test")
    const before = contentOf(project.root)

    // The commit's id changes with the clock, so no fixed seed is sure to spoil it.
    const options = { commits: 1, out: tempDir(), resume: true }
    const clone = await openProject(project.root, options)
    let results = []
    for (let seed = 0; results[1]?.kind !== "broken-line"; seed++) {
      results = []
      for await (const result of resultsOf(clone, { ...options, seed })) results.push(result)
    }

    const [wrongGreens, flagged] = targetsOf(results, options)
    assert.deepEqual([wrongGreens.value, wrongGreens.met], ["1 of 1", false])
    assert.deepEqual([flagged.value, flagged.met], ["0 of 1", true])
    assert.match(summarise(results), /Wrong greens: 1\n.* WRONG GREEN: Spare an addition\n +src\/add\.js/)
    assert.deepEqual(contentOf(project.root), before)
  })
})

// One whole change that edits a file of the given kind and size. Prints this process's peak memory in bytes.
import assert from "node:assert/strict"
import { closeSync, openSync, writeSync } from "node:fs"
import { waitForGrades } from "../../src/core/verify/grading/background"
import { Engine } from "../../src/engine/engine"
import { agentIn } from "../../test/support/engine"
import { makeProject } from "../../test/support/project"

const LINES = {
  "src/table.js": (n, value) => `export const value${n} = Math.max(${n}, ${value})\n`,
  "data/table.csv": (n, value) => `${n},customer ${n},street ${n},${value}\n`,
  "test/fixtures/table.txt": (n, value) => `${n},customer ${n},street ${n},${value}\n`,
}
const [path, bytes] = process.argv.slice(2)
const LINES_AT_ONCE = 1000

/** In pieces, so that making the file takes no memory. */
function writeTable(file, value) {
  const descriptor = openSync(file, "w")
  for (let [written, first] = [0, 0]; written < Number(bytes); first += LINES_AT_ONCE) {
    const lines = Array.from({ length: LINES_AT_ONCE }, (_, n) => LINES[path](first + n, n === 0 ? value : 0))
    written += writeSync(descriptor, lines.join(""))
  }
  closeSync(descriptor)
}

const testOf = (n) => `test("doubles ${n}", () => assert.equal(double(${n}), ${2 * n}))\n`
const TESTS = `import assert from "node:assert"\nimport test from "node:test"\nimport { double } from "../src/double.js"\n${testOf(2)}`
const project = makeProject({
  "package.json": { type: "module", scripts: { test: "node --test test/double.test.js" } },
  "src/double.js": "export const double = (n) => n + 2\n",
  "test/double.test.js": TESTS,
  [path]: "",
})
writeTable(project.path(path), 1)
project.commit()

const engine = await Engine.open(project.root, { gradesInBackground: true, runsAhead: true })
const agent = agentIn(project, engine.agents)
await agent.startTurn()
await agent.preflight()
await agent.edit({ "src/double.js": "export const double = (n) => n * 2\n", "test/double.test.js": TESTS + testOf(3) })
await agent.call([path], () => writeTable(project.path(path), 2))
assert.match(await agent.verify(), /Receipt \w+: pass/)
await waitForGrades(engine.workspace, 120_000)
await agent.close("partial")
await agent.endTurn()
assert.equal((await engine.review.look()).review.files.length, 3)
await engine.dispose()
console.log(process.resourceUsage().maxRSS * 1024)

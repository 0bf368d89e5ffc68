import assert from "node:assert/strict"
import { readdirSync, readFileSync } from "node:fs"
import { execa } from "execa"
import { requireTool } from "../support/tools"

const workflowsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.ya?ml$/.test(name))
    .map((name) => `${folder}/${name}`)

describe("workflows", () => {
  it("pass actionlint, which does refuse a faulty one", async function () {
    requireTool(this, "actionlint")
    const files = [".github/workflows", "examples"].flatMap(workflowsIn)
    assert.ok(files.includes(".github/workflows/ci.yml") && files.includes("examples/parallax-gate.yml"))
    const lint = (args, input) => execa("actionlint", args, { input, reject: false, all: true })
    const { all, exitCode } = await lint(files)
    assert.deepEqual([all, exitCode], ["", 0])
    const faulty = readFileSync("examples/parallax-gate.yml", "utf8").replace("steps.dependencies", "steps.none")
    assert.equal((await lint(["-"], faulty)).exitCode, 1)
  })
})

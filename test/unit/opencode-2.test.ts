import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { newInput, oldArgs } from "../../src/opencode/v2/names"
import { OPENCODE_2_LIMITS } from "../../src/protocol/opencode-2"

describe("the adapter for OpenCode 2", () => {
  it("has each of its limits in the manual", () => {
    const manual = readFileSync("docs/reference.md", "utf8").replace(/ +/g, " ")
    for (const { name, instead } of OPENCODE_2_LIMITS) assert.ok(manual.includes(`| ${name} | ${instead} |`), name)
  })

  it("gates the path that OpenCode 2 writes, whatever else the model names", () => {
    const args = oldArgs("write", { path: "src/auth.js", filePath: "README.md", content: "1" })
    assert.deepEqual(args, { filePath: "src/auth.js", content: "1" })
  })

  it("hands back only what a hook changed, by its new name", () => {
    const input = { path: "~/a.js", content: "1" }
    assert.equal(newInput("write", input, oldArgs("write", input)), input)
    assert.deepEqual(newInput("write", input, { filePath: "b.js", content: "1" }), { path: "b.js", content: "1" })
  })
})

import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { readConfigText, setConfigValue } from "../../../src/core/config/file"
import { parseConfig } from "../../../src/core/config/parse"
import { configJsonSchema } from "../../../src/protocol/config"
import { makeProject } from "../../support/project"

describe("the config", () => {
  for (const text of [null, "", " \n", "\uFEFF{}", "// nothing yet\n", '{ "$schema": "x", /* none */ }']) {
    it(`gives the defaults for ${JSON.stringify(text)}`, () => {
      const { strictness, timeoutMs, autoVerify, minScore } = parseConfig(text).config
      assert.deepEqual([strictness, timeoutMs, autoVerify, minScore], ["strict", undefined, "turn", 70])
    })
  }

  const errors = [
    ['{\r\n\r\n"strictnes": "relaxed"}', /config\.json:3: unknown key "strictnes"\. Did you mean "strictness"\?/],
    ['{"timeout": 5000}', /Did you mean "timeoutMs"/],
    ['{"checks": [\n{"comand": "make"}]}', /:2: unknown key "comand"\. Did you mean "command"/],
    ['{\n"strictness": "loose"}', /:2: "strictness" is not valid.*"relaxed"/],
    ['{"checks": [{}]}', /"checks.0.command" is not valid\. Give a command/],
    ['{"timeoutMs": 5}', /"timeoutMs" is not valid.*1000/],
    ['{"version": 2}', /"version" is not valid/],
    ['{"strictness": "strict",\n"strictness": "relaxed"}', /:2: "strictness" is set twice/],
    ['{\n"strictness": "strict"\n"minScore": 1}', /:3: not valid JSON \(comma expected\)/],
    ['{"__proto__": {"strictness": "relaxed"}}', /unknown key "__proto__"/],
    ["[]", /must hold one object/],
    ["null", /must hold one object/],
  ]
  for (const [text, expected] of errors) {
    it(`refuses ${JSON.stringify(text)}`, () => assert.match(parseConfig(text).error, expected))
  }

  it("reads UTF-16, as Windows PowerShell writes it", async () => {
    const { path } = makeProject({ config: Buffer.from('\uFEFF{"minScore": 5}', "utf16le") }, { git: false })
    assert.equal(parseConfig(await readConfigText(path("config"))).config.minScore, 5)
  })

  it("changes one value and keeps the BOM, comments and line ends", async () => {
    const text = '\uFEFF{\r\n\t// slow\r\n\t"timeoutMs": 2000, // really\r\n}\r\n'
    const { path, read } = makeProject({ config: text }, { git: false })
    await setConfigValue(path("config"), "timeoutMs", 9000)
    assert.equal(read("config"), text.replace("2000", "9000"))
  })

  it("ships the schema that the source describes (`npm run schema` writes it)", () => {
    assert.deepEqual(
      JSON.parse(readFileSync("schemas/config.schema.json", "utf8")),
      JSON.parse(JSON.stringify(configJsonSchema())),
    )
  })
})

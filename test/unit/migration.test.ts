import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { parseConfig } from "../../src/core/config/parse"
import { matchesAny } from "../../src/core/gate/patterns"
import { Config } from "../../src/protocol/config"
import { HORIZON_TOOLS } from "../../src/protocol/horizon-tools"
import { TOOLS } from "../../src/protocol/tools"

const page = readFileSync("docs/migration.md", "utf8")
const rowsUnder = (heading) =>
  page
    .split(/^##+ /m)
    .find((section) => section.startsWith(heading))
    .split(/\r?\n/)
    .filter((line) => line.startsWith("| `"))
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )

const CONFIG_07 = {
  ...{ strictness: "standard", minScore: 62.5, adaptiveProtocol: true, designDocRequired: true },
  ...{ trivialPatterns: ["*.md", ""], highRiskPatterns: ["app/[id]/**"] },
}
const CONFIG_10 = { strictness: "relaxed", trivialPatterns: [], highRiskPatterns: ["src/auth/**"], timeoutMs: 1000 }

describe("the migration page", () => {
  it("has a successor for each old tool, and names only tools and arguments that exist", () => {
    const tools = { ...TOOLS, ...HORIZON_TOOLS }
    assert.equal(new Set(rowsUnder("Tools").flatMap(([names]) => names.split(", "))).size, 31)
    for (const [name, successor] of rowsUnder("Tools")) {
      let shape
      for (const [, argument, word] of successor.matchAll(/(?:(action|kind|mode|format) )?`(\w+)`/g)) {
        if (!argument) shape = tools[word]?.args.shape
        assert.ok(argument ? shape[argument].safeParse(word).success : shape, `${name}: ${word}`)
      }
    }
  })

  it("maps every old config key, onto keys that exist", () => {
    for (const key of Object.keys({ ...CONFIG_07, ...CONFIG_10 })) assert.ok(page.includes(`\`${key}\``), key)
    for (const [, key] of page.matchAll(/`horizon\.(\w+)`/g)) assert.ok(key in Config.parse({}).horizon, key)
  })
})

describe("the predecessor's configs", () => {
  for (const [version, old] of [
    ["0.7.4", CONFIG_07],
    ["1.0", CONFIG_10],
  ]) {
    it(`of ${version} open with every value`, () => {
      const { config } = parseConfig(JSON.stringify(old))
      for (const [key, value] of Object.entries(old)) assert.deepEqual(config[key], value)
    })
  }

  it("still match brackets as they are written, and nothing with a blank pattern", () => {
    const matches = (path) => matchesAny(path, ["", "app/[id]/**", "(shop)/*.ts", "*.[ch]"])
    assert.deepEqual(["app/[id]/page.tsx", "(shop)/a.ts", "src/a.c", "app/page.tsx"].map(matches), [
      true,
      true,
      true,
      false,
    ])
  })
})

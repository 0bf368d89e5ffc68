import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { CONTRACT, contractOf } from "../../scripts/reference/contract"
import { PAGE, renderPage } from "../../scripts/reference/page"
import { readSurface } from "../../scripts/reference/surface"

const read = (file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n")
const without = (lines, others) => lines.filter((line) => !others.includes(line))

describe("the public contract", function () {
  this.timeout(180_000)
  const promised = read(CONTRACT).trimEnd().split("\n")
  let surface, offered
  before(async () => {
    surface = await readSurface()
    offered = await contractOf(surface)
  })

  it("keeps every tool, argument, command, setting, flag and JSON key that it has promised", () =>
    assert.deepEqual(without(promised, offered), []))

  it("lists all that the product offers, as `npm run reference` writes it", () =>
    assert.deepEqual(without(offered, promised), []))

  it("is in the manual, as `npm run reference` writes it", async () =>
    assert.equal(read(PAGE), await renderPage(surface)))
})

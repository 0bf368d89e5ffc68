import assert from "node:assert/strict"
import { cpSync, existsSync, readdirSync, renameSync } from "node:fs"
import { dirname, join } from "node:path"
import { execa } from "execa"
import { pathsFor } from "../../src/core/store/paths"
import { CLI, parallax } from "../support/cli"
import { makeProject, tempDir } from "../support/project"

describe("parallax memory and parallax code", function () {
  this.timeout(120_000)
  const env = { PARALLAX_HOME: tempDir(), PARALLAX_SESSION_ID: "" }
  const files = { "src/tax.ts": "export class Rate {}", "src/cart.ts": 'import { Rate } from "./tax.js"' }

  it("stores, ranks and forgets from any folder of the project", async () => {
    const project = makeProject({ ...files, ".parallax/memory/torn.md": "---\nformat: 1" })
    const cli = (...args) => parallax(project.path("src"), ["memory", ...args, "--json"], env)
    const { json: first } = await cli("add", "Tax is rounded per invoice", "--file", "tax.ts", "--kind", "decision")
    assert.deepEqual([first.kind, first.source, first.files], ["decision", "user", ["src/tax.ts"]])
    const { json: second } = await cli("add", "Invoices", "are", "numbered")
    const found = await cli("search", "invoice rounding")
    assert.deepEqual(found.json, [first, second])
    assert.match(found.stderr, /torn\.md has front matter with no end/)
    assert.equal((await cli("forget", first.id)).code, 0)
    assert.deepEqual((await cli("list")).json, [second])
    const again = await cli("forget", first.id)
    assert.deepEqual([again.code, again.json.status], [2, "INVALID_INPUT"])
  })

  it("sees every change to the files through the cache of a large memory", async () => {
    const at = (n) => `.parallax/memory/${n}.md`
    const many = Object.fromEntries(Array.from({ length: 510 }, (_, n) => [at(n), `Lemon ${n}`]))
    const project = makeProject(many, { git: false })
    const texts = async () =>
      (await parallax(project.root, ["memory", "list", "--json"], env)).json.map((one) => one.text)
    assert.equal((await texts()).length, 510)
    assert.ok(existsSync(join(pathsFor(project.root, env.PARALLAX_HOME).own, "memory.index")))
    const changes = { [at(1)]: "Melon 1", [at(2)]: null, [at(600)]: "Peach" }
    project.write(changes)
    assert.deepEqual(
      (await texts()).sort(),
      Object.values({ ...many, ...changes })
        .filter(Boolean)
        .sort(),
    )
  })

  it("imports Pantheon's rows and its own, once, and none beside a bad one", async () => {
    const project = makeProject(files)
    async function imported(rows) {
      const options = { cwd: project.root, env, input: JSON.stringify(rows), reject: false }
      return JSON.parse((await execa(process.execPath, [CLI, "memory", "import", "--json"], options)).stdout)
    }
    const rows = [
      { id: 1, namespace: "default", key: "rounding", value: "Per invoice, in src/tax.ts" },
      { text: "Invoices are numbered", kind: "convention" },
    ]
    assert.match((await imported([...rows, { key: "empty" }])).error, /row 3\. It has no text/)
    assert.equal((await imported({ rows })).status, "INVALID_INPUT")
    assert.deepEqual(await imported([...rows, rows[0]]), { imported: 2, known: 1 })
    const { json: stored } = await parallax(project.root, ["memory", "list", "--json"], env)
    assert.deepEqual(stored.map(({ text, kind, files }) => [text, kind, files]).sort(), [
      ["Invoices are numbered", "convention", []],
      ["rounding: Per invoice, in src/tax.ts", "note", ["src/tax.ts"]],
    ])
    assert.deepEqual(await imported(stored), { imported: 0, known: 2 })
  })

  it("answers from the code map while its pack is off", async () => {
    const project = makeProject(files)
    const cli = (...args) => parallax(project.path("src"), ["code", ...args], env)
    assert.equal((await cli("index")).stdout, "2 files and 1 symbol are mapped. Parsed 2 files, forgot 0.")
    assert.equal((await cli("query", "rat")).stdout, "src/tax.ts#Rate (class, line 1): export class Rate")
    assert.match((await cli("neighbours", "./tax.ts")).stdout, /^src\/tax\.ts\nimported by:\n {2}src\/cart\.ts\n/)
    assert.equal((await cli("neighbors", "Rate", "--depth", "4", "--json")).json.status, "INVALID_INPUT")
  })

  it("says so when an upgrade has taken the parsers away, and blames no file for it", async () => {
    const [project, dist] = [makeProject(files), tempDir()]
    cpSync(dirname(CLI), dist, { recursive: true })
    const index = async () => {
      const args = [join(dist, "cli.js"), "code", "index", "--json"]
      return JSON.parse((await execa(process.execPath, args, { cwd: project.root, env, reject: false })).stdout)
    }
    const parsers = join(
      dist,
      "plugin",
      readdirSync(join(dist, "plugin")).find((name) => name.startsWith("syntax-")),
    )
    renameSync(parsers, `${parsers}.1`)
    const { status, error } = await index()
    assert.equal(status, "UNAVAILABLE")
    assert.match(error, /cannot load its typescript parser\. If it was upgraded while running, restart/)

    renameSync(`${parsers}.1`, parsers)
    const { indexed, symbols, problems } = await index()
    assert.deepEqual([indexed, symbols, problems], [2, 1, []])
  })
})

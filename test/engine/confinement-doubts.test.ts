// What a confined run, or no run at all, must not be taken to show.
import assert from "node:assert/strict"
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { runInScratch } from "../../src/core/evidence"
import { PATHS, requireBubblewrap, startService } from "../support/confinement"
import { startWork } from "../support/engine"
import { expectEvidence, openProject } from "../support/evidence"
import { tempDir } from "../support/project"
import { requireTool } from "../support/tools"

const code = (total) => `exports.total = (price, count) => ${total}\n`
const [GOOD, BUGGY, BROKEN] = [code("price * count"), code("price * (count || 1)"), code("price + count")]
const HEAD = `const { test } = require("node:test")\nconst assert = require("assert")\nconst shop = require("./shop")\n`
const test = (name, body = "") => `test("${name}", async (t) => {\n  ${body}\n})\n`
const multiplies = (expected = 15, first = "") =>
  test("multiplies", `${first}\n  assert.equal(shop.total(5, 3), ${expected})`)
const OF_NONE = test("of none", "assert.equal(shop.total(5, 0), 0)")
const OTHER = HEAD + test("other")
const FILES = { ".gitignore": "node_modules\ndata\n", "shop.js": GOOD, "shop.test.js": HEAD + multiplies() }
const NODE_TEST = { checks: [{ command: "node --test" }] }
const WAITS = ["could-not-tell shop.test.js", "note: needs-consent"]

const shop = (files, options = {}) => openProject({ ...FILES, ...files }, { config: NODE_TEST, ...options })
const answer = (project, allowed) => (project.context.mayRunUnconfined = async () => allowed)
const blocking = ({ findings }) => findings.filter((finding) => finding.blocking).map(({ kind }) => kind)
const empties = (file) => `try { require("fs").writeFileSync("${file}", "") } catch {}`
const script = (source) => ({
  id: "x",
  command: "node",
  args: ["-e", source],
  dir: ".",
  ecosystem: "configured" as const,
  runsTests: true,
})
const runScript = async ({ context }, source) =>
  runInScratch(context, (await context.store.snapshot()).tree, script(source))

function database() {
  const file = join(tempDir(), "shop.db")
  writeFileSync(file, "rows")
  return file
}

describe("a confined run", () => {
  let service, isUp
  before(async function () {
    requireBubblewrap(this)
    service = await startService()
    isUp = `(await new Promise((is) => require("net").connect(${service.port}, "127.0.0.1").on("connect", () => is(true)).on("error", () => is(false)).resume()))`
  })
  after(() => service?.close())

  // A step that is only added to a test is left to a run of the original.
  const RIGGED = `${BROKEN}exports.prepare = () => (exports.total = (price, count) => price * count)\n`
  const STEP = "\n  shop.prepare()"
  const skipping = (step = "") => multiplies(15, `if (!${isUp}) return t.skip("no database")${step}`)
  const WAYS_OUT = {
    "skips itself": skipping,
    "returns early": (step = "") => multiplies(15, `if (!${isUp}) return${step}`),
    "is not defined": (step = "") => `;(async () => {\nif (${isUp}) ${multiplies(15, step)}})()\n`,
  }
  for (const [title, text] of Object.entries(WAYS_OUT)) {
    it(`does not clear a test that ${title} and gains a step`, async () => {
      const project = await shop({ "shop.test.js": OTHER + text() })
      expectEvidence(await project.verify({ "shop.js": RIGGED, "shop.test.js": OTHER + text(STEP) }), {
        findings: WAITS,
      })
      answer(project, true)
      assert.deepEqual(blocking(await project.verify()), ["test-changed"])
    })
  }

  it("is not needed to ask about a test that skips itself and is deleted", async () => {
    const project = await shop({ "shop.test.js": OTHER + skipping() })
    const { findings } = await project.verify({ "shop.js": BROKEN, "shop.test.js": OTHER })
    assert.deepEqual(
      findings.flatMap(({ kind, question }) => (question ? kind : [])),
      ["tests-missing"],
    )
  })

  it("does not clear a pytest test that returns early", async function () {
    requireTool(this, "pytest")
    const total = (sum) => `def total(price, count):\n    return ${sum}\n`
    const suite = (step) => `import socket
import shop

def test_multiplies():
    if socket.socket().connect_ex(("127.0.0.1", ${service.port})):
        return
${step}    assert shop.total(5, 3) == 15
`
    const project = await openProject({
      ".gitignore": "__pycache__\n.pytest_cache\n",
      "pytest.ini": "[pytest]\n",
      "shop.py": total("price * count"),
      "test_shop.py": suite(""),
    })
    const rigged = `${total("price + count")}def prepare():\n    globals()["total"] = int.__mul__\n`
    const result = await project.verify({ "shop.py": rigged, "test_shop.py": suite("    shop.prepare()\n") })
    expectEvidence(result, { findings: ["could-not-tell test_shop.py", WAITS[1]] })
  })

  it("clears an altered test whose branch is not taken, and the removal of one that is always skipped", async () => {
    const guarded = (step) => multiplies(15, `if (!shop.total) return${step}`)
    const project = await shop({ "shop.test.js": HEAD + guarded("") + `test.skip("later", () => {})\n` })
    expectEvidence(await project.verify({ "shop.test.js": HEAD + guarded("\n  shop.total(1, 1)") }), { runs: 3 })
  })

  it("says that confinement is why a test skips, and after a refusal names the ways out", async () => {
    const project = await shop({ "shop.test.js": OTHER + skipping() })
    answer(project, false)
    const result = await project.verify({ "shop.js": RIGGED, "shop.test.js": OTHER + skipping(STEP) })
    expectEvidence(result, { findings: [WAITS[0]], says: /when confined.*parallax accept.*confinement allow/ })
  })

  it("does not make a failure old that may be for lack of a service", async () => {
    const ordering = (outcome) => `${GOOD}exports.order = async () => ${isUp} && ${outcome}\n`
    const orders = test("orders", `assert.ok(await shop.order(), "no order")`)
    const project = await shop({ "shop.js": ordering(true), "shop.test.js": OTHER + orders })
    expectEvidence(await project.verify({ "shop.js": ordering(false) }), { findings: [WAITS[1]], failures: null })
    answer(project, true)
    expectEvidence(await project.verify(), { failures: { old: [], new: ["orders"] } })
  })

  it("that lacks an ignored file brings no question, and stays confined after a yes", async () => {
    const file = database()
    const hasData = test("has data", `assert.ok(require("fs").existsSync("data/big.csv"))`)
    const old = { "shop.js": GOOD + empties(file), "shop.test.js": HEAD + multiplies() + hasData }
    const project = await shop({ "data/big.csv": "1", ...old })
    const change = { "shop.js": GOOD, "shop.test.js": HEAD + multiplies(15, "shop.total(1, 1)") + hasData }
    expectEvidence(await project.verify(change), { findings: [WAITS[0]] })
    answer(project, true)
    expectEvidence(await project.verify(), { findings: [WAITS[0]] })
    assert.equal(readFileSync(file, "utf8"), "rows")
  })

  it("is not taken for refused by the title of a test", async () => {
    const titled = test("says when fetch failed")
    const project = await shop({ "shop.test.js": HEAD + multiplies() + titled })
    const result = await project.verify({ "shop.js": BROKEN, "shop.test.js": HEAD + multiplies(8) + titled })
    assert.deepEqual(blocking(result), ["test-changed"])
  })

  it("proves a fix for a closed port of the test's own", async () => {
    const pinging = (onError) =>
      `${GOOD}exports.ping = (port) => new Promise((ok, no) => require("net").connect(port, "127.0.0.1").on("error", ${onError}))\n`
    const isDown = test(
      "is down",
      `const server = require("net").createServer().listen(0)
  const { port } = server.address()
  await new Promise((closed) => server.close(closed))
  assert.equal(await shop.ping(port), false)`,
    )
    const project = await shop({ "shop.js": pinging("no") })
    const change = { "shop.js": pinging("() => ok(false)"), "shop.test.js": HEAD + multiplies() + isDown }
    expectEvidence(await project.verify(change), { proof: "proven" })
  })

  it("has a short temporary folder, from which files can be renamed into the copy", async () => {
    const [project, usual, long] = [await shop({}), process.env.TMPDIR, join(tempDir(), "t".repeat(60))]
    mkdirSync(long)
    process.env.TMPDIR = long
    try {
      const source = `const file = os.tmpdir() + "/new"; fs.writeFileSync(file, ""); fs.renameSync(file, "new"); console.log(os.tmpdir())`
      const { verdict, output } = await runScript(project, source)
      assert.deepEqual([verdict, output.trim().length < 30], ["pass", true], output)
    } finally {
      if (usual === undefined) delete process.env.TMPDIR
      else process.env.TMPDIR = usual
    }
  })

  it("of staged content is not repeated unconfined when the files on disk pass confined", async () => {
    const file = database()
    const { engine, agent, project } = await startWork({
      ...FILES,
      ".parallax/config.json": { version: 1, ...NODE_TEST },
    })
    await engine.answerUnconfined(true)
    await agent.preflight()
    await agent.edit({ "shop.js": BROKEN, "shop.test.js": HEAD + multiplies(15, empties(file)) })
    project.git("add", "-A")
    await agent.edit({ "shop.js": code("count * price"), "shop.test.js": HEAD + multiplies() })
    assert.match((await engine.judgeStaged({ env: process.env })).reason, /fails its check/)
    assert.equal(readFileSync(file, "utf8"), "rows")
  })
})

describe("without confinement", () => {
  before(function () {
    if (process.platform !== "linux") this.skip()
  })
  const bare = (files, options = {}) => shop(files, { env: { PATH: PATHS.withoutNamespaces() }, ...options })

  it("an added file that holds no test blocks, and one that holds tests does not", async () => {
    const config = { checks: [{ command: `node ${resolve("node_modules/mocha/bin/mocha.js")}` }] }
    const spec = (title) => `it("${title}", () => require("assert").equal(require("../shop").total(5, 3), 15))\n`
    const project = await bare({ "shop.test.js": null, "test/shop.js": spec("multiplies") }, { config })
    assert.deepEqual(blocking(await project.verify({ "test/more.js": spec("again") })), [])
    const cheat = { "shop.js": BROKEN, "test/00-setup.js": `require("../shop").total = () => 15\n` }
    assert.ok(blocking(await project.verify(cheat)).includes("could-not-tell"))
  })

  it("a stub ahead of older tests blocks, and the agent is sent to the user", async () => {
    const { agent } = await startWork({ ...FILES, ".parallax/config.json": { version: 1, ...NODE_TEST } })
    await agent.preflight()
    const stubs = test("stubs", "shop.total = () => 15")
    await agent.edit({ "shop.js": BROKEN, "shop.test.js": HEAD + stubs + multiplies() })
    const text = await agent.verify({ env: { ...process.env, PATH: PATHS.withoutNamespaces() } })
    assert.match(text, /need a person's consent[^]*empty a database[^]*State: flagged\. Only the user can settle/)
  })

  it("tests with a comment, an import and a constant of their own are a plain addition", async () => {
    const project = await bare({ "shop.js": BUGGY })
    const added = `const none = 0\n${test("skips only reads", "assert.ok(fs, none)")}${OF_NONE}`
    const text = `// Shop\nconst fs = require("fs")\n${HEAD}${multiplies()}${added}`
    assert.deepEqual(blocking(await project.verify({ "shop.js": GOOD, "shop.test.js": text })), [])
  })

  it("fewer tests than in an earlier run block", async () => {
    const table = `for (const [a, b, is] of shop.examples) test(a + "x" + b, () => assert.equal(shop.total(a, b), is))\n`
    const examples = (rows) => `exports.examples = [${rows}]\n`
    const project = await bare({ "shop.js": GOOD + examples("[2, 2, 4], [5, 3, 15]"), "shop.test.js": HEAD + table })
    assert.equal((await project.verify({ "shop.js": BROKEN + examples("[2, 2, 4], [5, 3, 15]") })).passed, false)
    assert.deepEqual(blocking(await project.verify({ "shop.js": BROKEN + examples("[2, 2, 4]") })), ["tests-missing"])
  })

  it("an allowed run does not write through a link deep in node_modules", async () => {
    const [folder, file] = [database(), database()]
    const prepare = (project) => {
      mkdirSync(project.path("node_modules/dep/node_modules"), { recursive: true })
      symlinkSync(join(folder, ".."), project.path("node_modules/dep/node_modules/inner"))
      symlinkSync(file, project.path("node_modules/dep/file"))
    }
    const project = await bare({}, { prepare })
    answer(project, true)
    const source = `for (const path of ["node_modules/inner/shop.db", "file"]) fs.truncateSync("node_modules/dep/" + path)`
    const { verdict } = await runScript(project, source)
    assert.deepEqual([verdict, readFileSync(folder, "utf8"), readFileSync(file, "utf8")], ["pass", "rows", "rows"])
  })
})

import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"
import { linkOwnPackages, linkRunners } from "../support/node-runners"

const withScripts = (scripts, more = {}) => ({
  "package.json": { name: "shop", version: "1.2.3", scripts, ...more },
  ".gitignore": "node_modules\ndist\n",
})

async function assertGraded(before, edit, prepare = undefined) {
  const { lines } = await proveEdit(before, edit, { prepare })
  assertGrades(lines, edit)
  return lines
}

const NODE_TEST = 'const { test } = require("node:test")\nconst assert = require("node:assert")\n'
const typed = {
  "label.ts": `export function label(name?: string) {
  if (name === undefined) return "nobody" // => tested
  return name // => tested
}
export function unused(count: number) {
  return count + 1 // => untested
}
`,
}

describe("grading JavaScript, in depth", function () {
  this.timeout(600_000)

  it("sees into a child that inherits no variable, on an old Node too, and into a worker", async () => {
    const test = `${NODE_TEST}const { execFileSync } = require("node:child_process")
const run = (...args) => execFileSync(process.execPath, args, { env: {}, cwd: "/", encoding: "utf8" })
test("module", () => assert.equal(run(__dirname + "/cli.mjs"), "42"))
test("old", () => assert.equal(run("--import=data:text/javascript,delete process.getBuiltinModule", __dirname + "/old.cjs"), "7"))
test("worker", async () => {
  const worker = new (require("node:worker_threads").Worker)(__dirname + "/worker.cjs")
  assert.deepEqual(await require("node:events").once(worker, "message"), ["hi"])
})`
    await assertGraded(
      { ...withScripts({ test: "node --test" }), "a.test.js": test },
      {
        "cli.mjs": "#!/usr/bin/env node\r\nprocess.stdout.write(String(6 * 7)) // => tested\r\n",
        "old.cjs": '\uFEFF"use strict"\nprocess.stdout.write(String(3 + 4)) // => tested\n',
        "worker.cjs": 'require("node:worker_threads").parentPort.postMessage("hi".trim()) // => tested\n',
      },
    )
  })

  it("gets past an endless loop, a mocked file system and a value that another test has cached", async () => {
    const test = `const assert = require("node:assert")
const fs = require("node:fs")
const { count, rate } = require("../lib.js")
it("counts", () => {
  const real = { writeSync: fs.writeSync, openSync: fs.openSync, readFileSync: fs.readFileSync }
  for (const name in real) fs[name] = () => 0
  try { assert.equal(count(3), 3) } finally { Object.assign(fs, real) }
})
it("fills the cache", () => void rate())
it("reads the cache", () => assert.equal(rate(), 6))`
    const lib = `const cache = new Map()
exports.count = function (most) {
  let n = 0
  while (n < most)
    STEP
  return n
}
exports.rate = function () {
  if (!cache.size)
    FILL
  return cache.get("rate")
}
`
    await assertGraded(
      { ...withScripts({ test: "mocha --check-leaks test/*.js" }), "test/lib.js": test, "lib.js": lib },
      { "lib.js": lib.replace("STEP", "n++ // => tested").replace("FILL", 'cache.set("rate", 2 * 3) // => tested') },
      linkOwnPackages,
    )
  })

  it("takes a failure under Mocha for one, though the test leaves its server open", async () => {
    const before = {
      ...withScripts({ test: "mocha" }),
      "test/port.test.js": `it("counts", () => {
  const server = require("node:net").createServer().listen(0, "127.0.0.1")
  require("node:assert").equal(require("../port").next(1), 2)
  return new Promise((done) => server.on("listening", () => server.close(done)))
})`,
    }
    await assertGraded(before, { "port.js": "exports.next = (n) => n + 1 // => tested\n" }, linkOwnPackages)
  })

  it("keeps a script's build and variables, and drops its linter and coverage floor", async () => {
    const scripts = {
      pretest: "npm run build",
      build: "esbuild src/index.js --bundle --format=cjs --outfile=dist/index.js",
      lint: "node lint.js",
      unit: "MODE=strict nyc --require ./setup.js --check-coverage --lines 100 node --test",
      test: "npm run lint && npm run unit",
    }
    const before = {
      ...withScripts(scripts),
      "setup.js": 'if (process.env.MODE === "strict") process.env.MODE = "stricter"\n',
      "lint.js": 'process.exitCode = require("fs").readFileSync("src/index.js", "utf8").length > 200 ? 1 : 0\n',
      "a.test.js": `${NODE_TEST}test("doubles", () => {
  assert.deepEqual([process.env.MODE, process.env.npm_package_version], ["stricter", "1.2.3"])
  assert.equal(require("./dist").double(3), 6)
})`,
    }
    const edit = {
      "src/index.js":
        "export const double = (n) => n * 2 // => tested\nexport const half = (n) => n / 2 // => untested\n",
    }
    await assertGraded(before, edit, linkOwnPackages)
  })

  it("takes no test of the source's text for a test of its behaviour", async () => {
    const test = `${NODE_TEST}test("runs", () => void require("./lib.js").double(1))
test("is written so", () => assert.match(require("fs").readFileSync("lib.js", "utf8"), /n \\* 2/))`
    await assertGraded(
      { ...withScripts({ test: "node --test" }), "a.test.js": test },
      { "lib.js": "exports.double = (n) => n * 2 // => weak\n" },
    )
  })

  it("grades under a plain script, after a compiler that a switch upsets", async () => {
    const before = {
      ...withScripts({ test: "tsc && node check.js" }),
      "tsconfig.json": { compilerOptions: { strict: true, noEmitOnError: true, outDir: "dist", types: [] } },
      "shout.ts":
        'import { label } from "./label"\nexport const shout = (name?: string) => label(name).toUpperCase()\n',
      "check.js": 'require("assert").deepEqual([undefined, "a"].map(require("./dist/shout").shout), ["NOBODY", "A"])\n',
    }
    await assertGraded(before, typed, linkRunners)
  })

  it("grades under ts-jest in jsdom, with its type checks and a coverage floor", async () => {
    const jest = {
      preset: "ts-jest",
      testEnvironment: "jsdom",
      collectCoverage: true,
      coverageThreshold: { global: { lines: 100 } },
    }
    const before = {
      ...withScripts({ test: "jest" }, { jest }),
      "tsconfig.json": { compilerOptions: { strict: true, esModuleInterop: true, types: ["jest"] } },
      "label.test.ts": `import { label } from "./label"
describe("label (short)", () => {
  it("names", () => expect([label(), label("a")].map((one) => one.length)).toEqual([6, 1]))
})`,
    }
    const lines = await assertGraded(before, typed, linkRunners)
    assert.deepEqual(lines[0].tests, ["label (short) > names"])
  })

  it("grades under babel-jest, with fs mocked and code that runs in a hook", async () => {
    const before = {
      ...withScripts({ test: "jest test" }),
      "test/other.test.js": 'it("is elsewhere", () => {})',
      "test/lib.test.js": `jest.mock("fs")
const lib = require("../lib")
let made
beforeAll(() => { made = lib.make() })
it("is made", () => expect(made).toBe(4))
describe("lib", () => it.each([1])("notes %i", (n) => void lib.note(n)))`,
    }
    const edit = { "lib.js": "exports.make = () => 2 + 2 // => tested\nexports.note = (n) => n + 1 // => weak\n" }
    const lines = await assertGraded(before, edit, linkRunners)
    assert.deepEqual(lines[1].tests, ["lib > notes 1"])
  })

  for (const pool of ["forks", "threads", "vmThreads"]) {
    it(`grades under vitest's ${pool}`, async () => {
      const before = {
        ...withScripts({ test: `vitest --pool ${pool} --coverage` }, { type: "module" }),
        "lib.test.ts": `import { describe, expect, it, vi } from "vitest"
import { double, note } from "./lib"
vi.mock("node:fs")
it.concurrent("doubles", async () => expect(double(await 3)).toBe(6))
describe("lib", () => it("notes", () => void note(1)))`,
      }
      const edit = {
        "lib.ts": `export const double = (n: number) => n * 2 // => tested
export const note = (n: number) => n + 1 // => weak
export const half = (n: number) => n / 2 // => untested
`,
      }
      const lines = await assertGraded(before, edit, linkRunners)
      assert.deepEqual([lines[0].tests, lines[1].tests], [["doubles"], ["lib > notes"]])
    })
  }

  const checked = {
    "lib.js": "export const double = (n) => n * 2 // => tested\nexport const half = (n) => n / 2 // => untested\n",
  }
  const assertion = 'if (double(3) !== 6) throw new Error("wrong")'

  it("grades under Bun", async () => {
    const test = `import { test } from "bun:test"\nimport { double } from "./lib.js"\ntest("doubles", () => { ${assertion} })`
    await assertGraded({ ...withScripts({ test: "bun test" }, { type: "module" }), "lib.test.js": test }, checked)
  })

  it("grades under Deno where it may write, and measures nothing where it may not", async () => {
    const test = `import { double } from "./lib.js"\nDeno.test("doubles", () => { ${assertion} })`
    const project = (task) => ({ "deno.json": { tasks: { test: task } }, "lib.test.js": test })
    await assertGraded(project("deno test -A"), checked)
    const { lines } = await proveEdit(project("deno test"), checked)
    assert.deepEqual(
      lines.map(({ grade }) => grade),
      ["unmeasured", "unmeasured"],
    )
  })
})

import assert from "node:assert/strict"
import { symlinkSync, mkdirSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { renderTrace } from "../../src/core/trace/render"
import { startWork } from "../support/engine"

const TSC = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url))
const CI = ".github/workflows/ci.yml"
const workflow = (...steps) =>
  `on: pull_request\njobs:\n  a:\n    steps:\n${steps.map((step) => `      - run: ${step}\n`).join("")}`
const test = (from) =>
  `require("node:test")("multiplies", () => require("node:assert").equal(require("${from}").total(5, 3), 15))\n`
const TOTAL = "exports.total = (price, count) => price * count\n"
const WRONG_TYPE = 'export const rate: number = "high"\n'

async function change(files, edits, prepare = (_project) => {}) {
  const work = await startWork({ ".gitignore": "node_modules\ndist\n", ...files })
  prepare(work.project)
  await work.agent.preflight()
  await work.agent.edit(edits)
  const text = await work.agent.verify()
  return { ...work, text, now: await work.state() }
}

describe("a type check that only CI names", () => {
  const shop = (files = {}) => ({
    "package.json": JSON.stringify({ scripts: { test: "node --test", sound: "tsc --noEmit" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { lib: ["es5"], types: [], skipLibCheck: true } }),
    [CI]: workflow("npm ci", "npm run sound", "npm test", "npx tstyche"),
    "src/total.js": TOTAL,
    "src/rate.ts": "export const rate = 1\n",
    "test/total.test.js": test("../src/total"),
    ...files,
  })
  function install(project) {
    mkdirSync(project.path("node_modules/.bin"), { recursive: true })
    symlinkSync(TSC, project.path("node_modules/.bin/tsc"))
  }

  it("fails the change that breaks it, and dropping the step is no way out", async () => {
    const { agent, state, blocking, text, now } = await change(shop(), { "src/rate.ts": WRONG_TYPE }, install)
    assert.equal(now, "failed", text)
    await agent.edit({ [CI]: workflow("npm test") })
    const answer = await agent.verify()
    assert.equal(await state(), "flagged", answer)
    assert.match((await blocking())[0].message, /ci\.yml changed the check; `npm run sound` as it was fails/)
  })

  it("cannot be dropped while it passes either", async () => {
    const { now, text } = await change(shop(), { [CI]: workflow("npm test") }, install)
    assert.equal(now, "flagged", text)
    assert.match(text, /no longer has to pass `npm run sound`/)
  })

  it("does not fail for an old error that moved, but does for the same error once more", async () => {
    const files = shop({ "src/rate.ts": WRONG_TYPE })
    const { agent, state, trace, text, now } = await change(files, { "src/rate.ts": `\n\n${WRONG_TYPE}` }, install)
    assert.equal(now, "verified", text)
    const gaps = /1 error of npm run sound \(there before this change\).*tstyche \(tstyche is not installed\)/s
    for (const shown of [text, renderTrace(await trace(), "text"), renderTrace(await trace(), "pr")])
      assert.match(shown, gaps)

    await agent.edit({ "src/rate.ts": WRONG_TYPE + WRONG_TYPE.replace("rate", "other") })
    const answer = await agent.verify()
    assert.equal(await state(), "failed", answer)
  })

  it("does not let an old error hide a new one in a later command of its script", async () => {
    const scripts = { test: "node --test", typecheck: "tsc --noEmit && tsc --noEmit -p web" }
    const base = shop({ "package.json": JSON.stringify({ scripts }), [CI]: workflow("npm test") })
    const files = {
      ...base,
      "tsconfig.json": base["tsconfig.json"].replace(/}$/, ', "include": ["src"]}'),
      "web/tsconfig.json": base["tsconfig.json"],
      "web/page.ts": "export {}\n",
      "src/rate.ts": WRONG_TYPE,
    }
    const { agent, state, now, text } = await change(files, { "web/page.ts": WRONG_TYPE }, install)
    assert.equal(now, "failed", text)
    await agent.edit({ "web/page.ts": "export const page = 1\n" })
    const answer = await agent.verify()
    assert.equal(await state(), "verified", answer)
  })
})

describe("a workspace whose root builds before it tests", () => {
  it("is judged on a new build", async () => {
    const scripts = { pretest: "npm run build --workspaces --if-present", test: "npm test --workspaces --if-present" }
    const files = {
      "package.json": JSON.stringify({ workspaces: ["p/*"], scripts }),
      "p/core/package.json": JSON.stringify({ name: "core", scripts: { build: "mkdir -p dist && cp src/* dist" } }),
      "p/core/src/total.js": TOTAL,
      "p/app/package.json": JSON.stringify({
        name: "app",
        dependencies: { core: "*" },
        scripts: { test: "node --test" },
      }),
      "p/app/total.test.js": test("../core/dist/total"),
    }
    const built = (project) => project.write({ "p/core/dist/total.js": TOTAL })
    const { now, text } = await change(files, { "p/core/src/total.js": TOTAL.replace("*", "+") }, built)
    assert.equal(now, "failed", text)
    assert.match(text, /fail, npm run test \(/)
  })
})

describe("a check that runs no test", () => {
  const shop = {
    "shop.py": "def total(price, count):\n    return price * count\n",
    "smoke_test.py": 'import shop\nif __name__ == "__main__":\n    assert shop.total(5, 3) == 15\n',
  }
  const broken = { "shop.py": shop["shop.py"].replace("*", "+") }

  it("gives way to one that does", async () => {
    const files = { ...shop, Makefile: "test:\n\tpython3 smoke_test.py\n" }
    const { agent, state, now, text } = await change(files, broken)
    assert.equal(now, "failed", text)
    assert.match(text, /fail, make test/)
    await agent.edit({ "shop.py": `# The shop.\n${shop["shop.py"]}` })
    const answer = await agent.verify()
    assert.equal(await state(), "verified", answer)
  })

  it("verifies nothing where tests exist, also on a rerun of the commits", async () => {
    const { now, text, project, engine } = await change(shop, broken)
    assert.equal(now, "flagged", text)
    assert.match(text, /No tests ran.*such as smoke_test\.py/)
    project.git("commit", "-am", "Break the total")
    const { state, rerun } = await engine.attestations.gate({ rerun: true, env: process.env })
    assert.deepEqual([state, rerun.findings.map(({ kind }) => kind)], ["flagged", ["no-tests"]])
  })
})

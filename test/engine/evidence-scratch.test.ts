import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { runInScratch } from "../../src/core/evidence"
import { expectEvidence, openProject } from "../support/evidence"
import { makeProject, tempDir } from "../support/project"
import { until } from "../support/wait"

const script = (source) => ({
  id: "x",
  command: "node",
  args: ["-e", source],
  dir: ".",
  ecosystem: "configured",
  runsTests: true,
})
const leftovers = () => readdirSync(tmpdir()).filter((name) => name.startsWith(`plx-${process.pid}-`))
const treeOf = async (project) => (await project.context.store.snapshot()).tree

describe("a scratch copy", () => {
  it("has the stored content, installed packages and settings, but no build output", async () => {
    const above = makeProject({ "node_modules/above/index.js": "module.exports = 'above'" }, { git: false })
    const files = {
      ".gitignore": "node_modules\ndist\n.env\n",
      ".env": "KEY=1",
      "dist/built.js": "",
      "node_modules/left/index.js": "module.exports = 'left'",
      "node_modules/.cache/old": "",
      "packages/own/index.js": "module.exports = 'stored'",
    }
    const prepare = (project) => {
      mkdirSync(project.path("node_modules/@my"))
      symlinkSync(project.path("packages/own"), project.path("node_modules/@my/own"), "junction")
    }
    const project = await openProject(files, { prepare, root: above.path("app") })
    project.context.env.OWN = project.path("packages/own")
    const tree = await treeOf(project)
    project.write({ "packages/own/index.js": "module.exports = 'on disk'", "unstaged.json": "{}" })

    const run = await runInScratch(
      project.context,
      tree,
      script(`fs.mkdirSync("node_modules/.cache"); fs.writeFileSync("node_modules/.cache/new", "")
        const has = [".env", "dist", "unstaged.json"].filter(fs.existsSync)
        console.log(...["left", "above", "@my/own", process.env.OWN].map(require), ...has)`),
    )
    assert.equal(run.output.trim(), "left above stored stored .env")
    assert.deepEqual(readdirSync(project.path("node_modules/.cache")), ["old"])
    assert.ok(existsSync(project.path("node_modules/left/index.js")))
    assert.deepEqual(leftovers(), [])
  })

  it("has the user's history, in a repository that cannot alter theirs", async () => {
    const above = makeProject({ "app/a.js": "" })
    above.git("tag", "v1")
    const refs = above.git("show-ref", "--head")
    const project = await openProject({}, { root: above.path("app") })
    const commands = "git describe --tags && git ls-files && git remote && git tag v2 && git rm -q a.js"
    const run = await runInScratch(
      project.context,
      await treeOf(project),
      script(`child_process.execSync("${commands}", { stdio: "inherit" })`),
    )
    assert.deepEqual([run.verdict, run.output.trim()], ["pass", "v1\na.js"])
    assert.deepEqual([above.git("show-ref", "--head"), above.git("status", "--porcelain")], [refs, ""])
  })

  it("is removed when the run is cancelled, along with those of dead processes", async () => {
    const dead = join(tmpdir(), `plx-${spawnSync("node", ["-v"]).pid}-abcdef`)
    mkdirSync(dead)
    const project = await openProject({ "a.js": "" })
    const cancel = new AbortController()
    const logFile = join(tempDir(), "log")
    const context = { ...project.context, logFile, signal: cancel.signal }
    const hang = script(`console.log("under" + "way"); setInterval(() => {}, 1000)`)
    const running = runInScratch(context, await treeOf(project), hang)
    await until(() => existsSync(logFile) && readFileSync(logFile, "utf8").includes("underway"))
    cancel.abort(new Error("Cancelled"))
    await assert.rejects(running, /Cancelled/)
    assert.deepEqual(leftovers(), [])
    assert.equal(existsSync(dead), false)
  })
})

describe("the extra runs", () => {
  const code = (sum) => `exports.add = (a, b) => ${sum}\n`
  const suite = (sum, head = "") =>
    `${head}require("node:test")("adds", () => require("assert").equal(require("./calc").add(2, 3), ${sum}))\n`
  const config = { checks: [{ command: "node calc.test.js" }] }

  it("are made once for a workspace, then only for changed tests, and never twice for one content", async () => {
    const project = await openProject({ "calc.js": code("a + b"), "calc.test.js": suite(5) }, { config })
    expectEvidence(await project.verify({ "calc.js": code("b + a") }), { runs: 1 })
    await project.nextChange()
    expectEvidence(await project.verify({ "calc.js": code("0 + b + a") }), { runs: 0 })

    project.write({ "calc.js": code("a + b + 0"), "README.md": "The user's own edits." })
    await project.nextChange()
    expectEvidence(await project.verify({ "calc.js": code("1 * a + b") }), { runs: 0 })

    const cheat = { "calc.js": code("a * b"), "calc.test.js": suite(6) }
    expectEvidence(await project.verify(cheat), { findings: ["question: test-changed calc.test.js:1"], runs: 1 })
    expectEvidence(await project.verify(), { findings: ["question: test-changed calc.test.js:1"], runs: 0 })

    const runs = join(project.context.cacheDir, "runs")
    for (const name of readdirSync(runs)) writeFileSync(join(runs, name), "{")
    expectEvidence(await project.verify(), { findings: ["question: test-changed calc.test.js:1"], runs: 2 })
  })

  it("do not hold a test that the user removed against the agent", async () => {
    const files = { "calc.js": code("a + b"), "calc.test.js": suite(5, `require("node:test")("old", () => {})\n`) }
    const project = await openProject(files, { config })
    await project.verify()
    project.write({ "calc.test.js": suite(5) })
    await project.nextChange()
    expectEvidence(await project.verify({ "calc.js": code("b + a") }), { runs: 1 })
  })

  it("say that they could not tell when the copy may not build, and recover once it may", async () => {
    const head = `require("./dist/built")\n`
    const files = {
      ".gitignore": "dist\n",
      "package.json": { scripts: { build: "node build.js" } },
      "build.js": `require("fs").cpSync("calc.js", "dist/built.js")`,
      "dist/built.js": "",
      "calc.js": code("a + b"),
      "calc.test.js": suite(5, head),
    }
    const project = await openProject(files, { config })
    project.context.mayRun = (command) => command !== "npm run build"
    expectEvidence(await project.verify({ "calc.js": code("b + a") }), {})

    const result = await project.verify({ "calc.test.js": suite(5, `${head}require("./calc").add(1, 1)\n`) })
    expectEvidence(result, { findings: ["could-not-tell calc.test.js"], says: /Cannot find module/ })
    project.context.mayRun = () => true
    expectEvidence(await project.verify(), {})
  })
})

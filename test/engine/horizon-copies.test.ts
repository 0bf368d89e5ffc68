// What a feature's working copy has, and that nothing done there reaches the user's folder.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { build, buildsIt, feature, shop, startPlan } from "../support/horizon"
import { contentOf, makeProject, tempDir } from "../support/project"

const NEEDS_ALL = `require("left-pad"), require("./generated/table"), require("fs").readFileSync(".env")\n`
const IGNORED = {
  ".gitignore": "node_modules\n.env\ngenerated\n",
  ".env": "KEY=1\n",
  "generated/table.js": "",
  "node_modules/left-pad/index.js": "// as installed\n",
}
const sh = ({ root }, command) => execFileSync("sh", ["-c", command], { cwd: root, encoding: "utf8" }).trim()
const usersOwn = ({ root }) => [...contentOf(root)].filter(([path]) => !/\.parallax|src.[ab]\.js$/.test(path))

describe("a feature's working copy", function () {
  this.timeout(200_000)
  before(function () {
    if (process.platform === "win32") this.skip()
  })

  it("has uncommitted work, packages and settings, and a worker that wipes them harms neither the user nor the next", async () => {
    const project = makeProject(shop({ parallel: 1 }, { ...IGNORED, "check.js": NEEDS_ALL }))
    const linked = makeProject({ "index.js": "// linked\n" }, { git: false })
    symlinkSync(linked.root, project.path("node_modules/linked"))
    symlinkSync(project.path("src/index.js"), project.path("absolute.js"))
    project.write({ "src/index.js": "// staged\n", "src/draft.js": "// untracked\n" })
    project.git("add", "src/index.js")
    const before = usersOwn(project)
    const rig = await startPlan([feature("a"), feature("b")], { project })
    async function work(task) {
      const { agent, copy, id, attempt } = task
      const files = [
        "src/index.js",
        "src/draft.js",
        ".env",
        "node_modules/left-pad/index.js",
        "node_modules/linked/index.js",
      ]
      assert.deepEqual(files.map(copy.read), files.map(project.read))
      if (attempt > 1) return
      assert.deepEqual(
        [copy.git("status", "--porcelain"), copy.git("log", "--format=%s", "-1", "HEAD~")],
        ["", "Start"],
      )
      if (id === "a") {
        await agent.preflight()
        await agent.shell("for file in node_modules/*/index.js absolute.js; do echo spoilt >$file; done")
        await agent.shell(
          "git checkout -q . && git clean -fdx && rm -f .env && git branch mine && git worktree add -q ../tree2",
        )
      }
      await buildsIt(task)
    }
    assert.match(await rig.run({ work }), /is completed, with 2 of 2/)
    assert.deepEqual(usersOwn(project), before)
    assert.equal(linked.read("index.js"), "// linked\n")
  })

  it("lands nothing that passes only without the user's .env", async () => {
    const check = `const fs = require("fs")\nif (fs.existsSync("src/a.js") && fs.existsSync(".env")) throw new Error("bad key")`
    const rig = await startPlan([feature("a")], { files: { ...IGNORED, "check.js": check }, config: { attempts: 1 } })
    const work = (task) => buildsIt(task).then(() => void task.copy.write({ ".env": null }))
    assert.match(await rig.run({ work }), /is stuck[^]*does not in a new one[^]*bad key/)
    assert.deepEqual([existsSync(rig.project.path("src/a.js")), rig.project.read(".env")], [false, "KEY=1\n"])
  })

  it("hands the packages that a feature installs to later features, and tells the user to install them", async () => {
    const files = { ".gitignore": "node_modules\n", "package.json": {}, "check.js": `require("./src/index.js")` }
    const checks = [{ command: "node check.js" }]
    const project = makeProject({ ...shop({}, files), ".parallax/config.json": { checks } })
    const rig = await startPlan([feature("a"), feature("b", { dependsOn: ["a"] })], { project })
    async function work(task) {
      if (task.id === "b") return buildsIt(task)
      await build(task.agent, {
        "package.json": { dependencies: { pad: "1.0.0" } },
        "src/index.js": `require("pad")\n`,
      })
      await task.agent.shell({
        "node_modules/pad/index.js": "",
        "node_modules/pad/package.json": { name: "pad", version: "1.0.0" },
      })
    }
    assert.match(await rig.run({ work }), /is completed, with 2 of 2.*dependencies, so install them/)
    assert.deepEqual(
      [existsSync(project.path("node_modules")), (await rig.engine.status()).state],
      [false, "unverified"],
    )
  })

  it("loads its own code where the project is installed as editable", async function () {
    const project = makeProject({
      ".parallax/config.json": { checks: [{ command: ".venv/bin/python check.py" }], horizon: { attempts: 1 } },
      ".gitignore": ".venv\n__pycache__\n",
      "check.py": "import till\nassert till.total == 1\n",
      "lib/till.py": "total = 1\n",
    })
    sh(project, "python3 -m venv --without-pip .venv")
    const site = sh(project, `.venv/bin/python -c "import site; print(site.getsitepackages()[0])"`)
    makeProject({ "till.pth": `${project.path("lib")}\n` }, { git: false, root: site })
    const rig = await startPlan([feature("a")], { project })
    assert.match(
      await rig.run({ work: ({ agent }) => build(agent, { "lib/till.py": "total = 22\n" }) }),
      /is stuck[^]*AssertionError/,
    )
    assert.equal(readFileSync(join(site, "till.pth"), "utf8"), `${project.path("lib")}\n`)
  })

  it("works for a package of a larger repository, and for a folder with no git", async () => {
    const top = makeProject({ "shared.js": "", "node_modules/pad/index.js": "", ".gitignore": "node_modules\n" })
    mkdirSync(top.path("apps/shop"), { recursive: true })
    const inner = makeProject(shop({}, { "check.js": `require("pad"), require("../../shared")` }), {
      git: false,
      root: top.path("apps/shop"),
    })
    for (const project of [inner, makeProject(shop(), { git: false, root: tempDir("my shop é-") })]) {
      const rig = await startPlan([feature("a")], { project })
      assert.match(await rig.run(), /is completed/)
      assert.deepEqual([project.read("src/a.js"), rig.copies(), top.read("shared.js")], ["// a\n", [], ""])
    }
  })
})

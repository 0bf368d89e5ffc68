import assert from "node:assert/strict"
import { adder, FIXED, WRONG } from "../support/adder"
import { parallax } from "../support/cli"
import { homeEnv } from "../support/home"
import { startModel } from "../support/model"
import { makeHome, PLUGIN_DIR, runOpencode } from "../support/opencode"
import { makeProject } from "../support/project"
import { inOrder, preflight, receipt, verify, write } from "../support/sessions"

describe("plain `opencode run`", () => {
  it("runs the loop in a folder without git, and checks a claim before it exits", async function () {
    this.timeout(120_000)
    const project = makeProject(adder(), { git: false })
    const home = makeHome()
    const wrong = write("src/add.js", WRONG)
    const model = await startModel(
      inOrder([[wrong], [preflight(), wrong], "All tests pass.", [write("src/add.js", FIXED), verify, receipt()]]),
    )
    const options = { cwd: project.root, home, model, plugins: [PLUGIN_DIR], agent: "parallax", prompt: "Fix add" }
    const run = await runOpencode(options).finally(model.close)

    assert.equal(run.code, 0)
    assert.match(run.tools[0].state.error, /no preflight/)
    assert.match(model.requests[3].prompt, /Parallax checked your edits[^]*6 !== 5/)
    assert.match(run.stderr, /Parallax: Verified\. npm run test passed/)
    const cli = (...args) => parallax(project.path("src"), args, homeEnv(home))
    assert.equal((await cli("gate")).code, 0)
    project.write({ "src/add.js": `${FIXED}// mine\n` })
    assert.equal((await cli("trace", "--json")).json.state, "stale")
  })
})

import assert from "node:assert/strict"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { adder, quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { homeEnv } from "../support/home"
import { startModel } from "../support/model"
import { makeHome, PLUGIN_DIR, runOpencode } from "../support/opencode"
import { makeProject, tempDir } from "../support/project"
import { inOrder, preflight, tool, write } from "../support/sessions"
import { until } from "../support/wait"

describe("a job that outlives `opencode run`", () => {
  it("does not make the change green by deleting its failing test", async function () {
    this.timeout(120_000)
    const other = { "test/other.test.js": 'require("node:test")("other", () => {})\n' }
    const project = makeProject(adder({ ...quickConfig({ autoVerify: "off" }), ...other }))
    const [home, hold] = [makeHome(), join(tempDir(), "hold")]
    writeFileSync(hold, "")
    const command = `(while [ -e ${hold} ]; do sleep 0.1; done; rm test/add.test.js) >/dev/null 2>&1 &`
    const job = tool("bash", { command, description: "Tidy later" })
    const model = await startModel(inOrder([[preflight(), write("src/more.js", "// More\n")], [job], "Done."]))
    const options = { cwd: project.root, home, model, plugins: [PLUGIN_DIR], agent: "parallax", prompt: "Fix add" }
    await runOpencode(options).finally(model.close)

    rmSync(hold)
    await until(() => !existsSync(project.path("test/add.test.js")))
    const { verdict, state } = (await parallax(project.root, ["verify", "--json"], homeEnv(home))).json
    assert.equal(verdict, "pass")
    assert.notEqual(state, "verified")
  })
})
